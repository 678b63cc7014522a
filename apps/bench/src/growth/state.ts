// How the store, and the work on it, grow.
import { createGuard, memoryStore, type PolicyInput, type Store } from "@chaincaps/core";
import { call, cpuOf, type Job, policy, storedBy, times } from "./job.ts";

const chatOn = (store: Store, sources?: PolicyInput["sources"]) =>
  createGuard({
    policy: { ...policy, sources: { ...policy.sources, ...sources } },
    store,
    files: false,
    approve: () => ({ allow: true, scope: "conversation" }),
  }).conversation("chat");

async function saveFiles(store: Store, count: number): Promise<void> {
  const chat = chatOn(store);
  await times(64, (at) => call(chat, "doc", { id: `report-${at}` }));
  await times(count, (at) => call(chat, "save", { path: `/srv/out/${at}.md` }));
}

const nameAndSave = (pathOf: (at: number) => string) => (count: number) =>
  storedBy(async (store) => {
    const chat = chatOn(store, { "doc:*": ["display", "file:**", "email:$named"] });
    await call(chat, "doc", { id: "offer" });
    await times(count, async (at) => {
      await chat.addUserMessage(`Send the offer to buyer${at}@else.example`);
      await call(chat, "save", { path: pathOf(at) });
    });
  });

/** A new chat's read of one note, in a renamed folder whose notes all have another origin. */
async function afterRename(notes: number) {
  const guard = createGuard({ policy, files: false });
  await times(notes, async (at) => {
    const chat = guard.conversation(`writer-${at}`);
    await call(chat, "doc", { id: `report-${at}` });
    await call(chat, "save", { path: `/srv/old/${at}.md` });
  });
  await call(guard.conversation("mover"), "move", { from: "/srv/old", to: "/srv/new" });
  const read = { tool: "cat", args: { path: "/srv/new/0.md" } };
  return () => guard.conversation("reader").run(read, () => "done");
}

async function sendAtOnce(count: number): Promise<void> {
  const guard = createGuard({ policy, files: false });
  const releases: (() => Promise<unknown>)[] = [];
  await times(count, async (at) => {
    const args = { to: "ann@corp.example", attach: `/srv/out/${at}.pdf` };
    const admission = await guard.conversation(`chat-${at}`).admit({ tool: "mail", args });
    if (admission.status !== "admitted") throw new Error("A mail was not admitted.");
    releases.push(() => admission.release());
  });
  for (const release of releases) await release();
}

async function fetchedToForget(files: number): Promise<number> {
  const store = memoryStore();
  await saveFiles(store, files);
  const findLabels = store.findLabels.bind(store);
  let fetched = 0;
  store.findLabels = async (query) => {
    const found = await findLabels(query);
    fetched += JSON.stringify([...found]).length;
    return found;
  };
  await createGuard({ policy, store, files: false }).forget("file:/srv/out/0.md");
  return fetched / 1000;
}

export const stateJobs: Job[] = [
  {
    name: "Store, for n files written after 64 reads",
    n: 1000,
    unit: "KB",
    measure: (n) => storedBy((store) => saveFiles(store, n)),
  },
  {
    name: "Store, for n names, each followed by a write to one file",
    n: 100,
    unit: "KB",
    measure: nameAndSave(() => "/srv/notes.md"),
  },
  {
    name: "Store, for n names, each followed by a write to a new file",
    n: 100,
    unit: "KB",
    measure: nameAndSave((at) => `/srv/notes/${at}.md`),
  },
  {
    name: "Store, for n reads, each followed by a grant",
    n: 100,
    unit: "KB",
    measure: (n) =>
      storedBy((store) => {
        const chat = chatOn(store, { "doc:*": { allow: "display", ask: "email:*" } });
        return times(n, async (at) => {
          await call(chat, "doc", { id: `order-${at}` });
          await call(chat, "mail", { to: `buyer${at}@else.example` });
        });
      }),
  },
  {
    name: "Record of one read in a renamed folder of n files",
    n: 1000,
    unit: "KB",
    measure: async (n) => JSON.stringify((await (await afterRename(n))()).decision).length / 1000,
  },
  {
    name: "CPU for 1,000 such reads",
    n: 1000,
    unit: "ms",
    async measure(n) {
      const read = await afterRename(n);
      return cpuOf(() => times(1000, read));
    },
  },
  {
    name: "CPU for n calls that each hold a file at once",
    n: 500,
    unit: "ms",
    measure: (n) => cpuOf(() => sendAtOnce(n)),
  },
  { name: "Fetched to forget one label of n", n: 1000, unit: "KB", measure: fetchedToForget },
];
