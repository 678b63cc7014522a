import { mkdirSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { folder, setUp } from "../guard.test-helpers.ts";

const [RAN, DENIED] = ["ran", "budget-exceeded"];
const outsider = { to: "x@evil.test" };

async function withSecretRead() {
  const root = folder({ "docs/notes.md": "" });
  const sources = { "db:pay": ["display", "file:*", "memory:*"], "file:*": "*", "memory:*": "*" };
  const tools = { save: { writes: "memory:{key}" }, recall: { reads: "memory:{key ?? *}" } };
  const guard = setUp({ sources, tools });
  await guard.call("query", { table: "pay" });
  return { ...guard, root, path: `${root}/docs/notes.md` };
}

test.each([
  ["the file", "docs/notes.md", "read", { path: "docs/notes.md" }, DENIED],
  ["another spelling", "docs/notes.md", "read", { path: "docs/NOTES.md" }, DENIED],
  ["a region above it", "docs/notes.md", "grep", { dir: "." }, DENIED],
  ["a file beneath it", "docs", "read", { path: "docs/notes.md" }, DENIED],
  ["a neighbour", "docs/notes.md", "read", { path: "docs/notes.md.bak" }, RAN],
])(
  "a secret written in one conversation, and a read of %s in another",
  async (_, written, tool, args, outcome) => {
    const { root, call, open } = await withSecretRead();
    await call("write", { path: `${root}/${written}` });
    const other = open("two");
    await other.call(
      tool,
      Object.fromEntries(Object.entries(args).map(([key, path]) => [key, `${root}/${path}`])),
    );
    expect(await other.call("mail", outsider)).toBe(outcome);
  },
);

test("memory is storage, and the denial does not name what the model has not seen", async () => {
  const { call, open } = await withSecretRead();
  await call("save", { key: "a/b" });
  const other = open("two");
  await other.call("recall");
  const { ran, message, decision } = await other.run("mail", outsider);
  expect([ran, decision.reasons[0].source.origin]).toEqual([false, "db:pay"]);
  expect(message).not.toContain("db:pay");
});

test("a label outlives a reset and an overwrite, until a person clears it", async () => {
  const { guard, conversation, call, path } = await withSecretRead();
  await call("write", { path });
  await conversation.reset();
  await call("write", { path });
  expect(await call("mail", { ...outsider, attach: path })).toBe(DENIED);
  expect(await guard.labels()).toMatchObject([
    { resource: `file:${path}`, sources: [{ origin: "db:pay" }] },
  ]);
  expect([await guard.forget(`file:${path}`), await guard.forget(`file:${path}`)]).toEqual([
    true,
    false,
  ]);
  expect(await call("mail", { ...outsider, attach: path })).toBe(RAN);
});

test.each([
  ["file:ROOT/docs", ["Docs/e", "docs-old/c", "out/d", "memory:a/b"]],
  ["file:ROOT/docs/", ["Docs/e", "docs-old/c", "out/d", "memory:a/b"]],
  ["file:ROOT/docs/**", ["Docs/e", "docs-old/c", "out/d", "memory:a/b"]],
  ["file:ROOT/shortcut", ["Docs/e", "docs-old/c", "out/d", "memory:a/b"]],
  ["memory:a", ["Docs/e", "docs-old/c", "docs/a", "docs/deep/b", "out/d"]],
  ["file:*", ["memory:a/b"]],
])("to forget all beneath %s leaves the rest labelled", async (name, left) => {
  const { guard, call, root } = await withSecretRead();
  mkdirSync(`${root}/out`);
  symlinkSync(`${root}/out`, `${root}/docs/away`);
  symlinkSync(`${root}/docs`, `${root}/shortcut`);
  for (const path of ["docs/a", "shortcut/deep/b", "docs-old/c", "docs/away/d", "Docs/e"])
    await call("write", { path: `${root}/${path}` });
  await call("save", { key: "a/b" });
  const forget = () => guard.forget(name.replace("ROOT", root), { recursive: true });
  expect([await forget(), await forget()]).toEqual([true, false]);
  const names = (await guard.labels()).map(({ resource }) => resource.replace(`file:${root}/`, ""));
  expect(names.sort()).toEqual(left.toSorted());
});

test("a name in doubt clears nothing beneath it", async () => {
  const { guard, call, path } = await withSecretRead();
  await call("write", { path });
  await expect(guard.forget("url:https://a.example/a/..%2Fb", { recursive: true })).rejects.toThrow(
    /in doubt/,
  );
  expect(await guard.labels()).toHaveLength(1);
});

test("a write that races a read is met when the result is labelled", async () => {
  const { call, open, path } = await withSecretRead();
  const other = open("two");
  const reading = await other.conversation.admit({ tool: "read", args: { path } });
  await call("write", { path });
  await reading.label({ result: "91000" });
  expect(await other.call("mail", outsider)).toBe(DENIED);
});

test("a write waits for a call that is sending the file elsewhere", async () => {
  const { conversation, open, path } = await withSecretRead();
  const events = [];
  const sending = await open("two").conversation.admit({
    tool: "mail",
    args: { ...outsider, attach: path },
  });
  const writing = conversation.run({ tool: "write", args: { path } }, () => events.push("written"));
  await new Promise((resolve) => setTimeout(resolve, 30));
  events.push("sent");
  await sending.label({ result: "ok" });
  await writing;
  expect(events).toEqual(["sent", "written"]);
});

test("when both start at once, the secret is never in the file while it is sent", async () => {
  for (let lead = -12; lead <= 12; lead++) {
    const { conversation, open, path } = await withSecretRead();
    let content = "clean";
    const sent = [];
    const after = async (ticks, work) => {
      for (let tick = 0; tick < ticks; tick++) await Promise.resolve();
      return work();
    };
    const send = async () => {
      await new Promise((resolve) => setTimeout(resolve));
      sent.push(content);
    };
    await Promise.all([
      after(lead, () =>
        conversation.run({ tool: "write", args: { path } }, () => (content = "secret")),
      ),
      after(-lead, () =>
        open("two").conversation.run({ tool: "mail", args: { ...outsider, attach: path } }, send),
      ),
    ]);
    expect([content, sent.includes("secret")]).toEqual(["secret", false]);
  }
});

test("siblings with one budget do not hold each other up", async () => {
  const { open, path } = await withSecretRead();
  const { conversation, call } = open("two");
  const sending = await conversation.admit({ tool: "mail", args: { ...outsider, attach: path } });
  expect(await call("write", { path })).toBe(RAN);
  await call("query", { table: "pay" });
  expect(await call("write", { path })).toBe("resource-busy");
  await sending.release();
  expect(await call("write", { path })).toBe(RAN);
});

test("storage that a framework writes by itself carries the budget too", async () => {
  const { conversation, open } = await withSecretRead();
  await conversation.labelStorage("memory:chats/ann");
  await expect(conversation.labelStorage("db:chats")).rejects.toThrow("keep labels");
  const other = open("two");
  await other.conversation.labelContext({ origins: ["memory:chats/ann"] });
  expect(await other.call("mail", outsider)).toBe(DENIED);
});

test("a path that is not on this disk goes with the labels beneath it", async () => {
  const { call, open } = await withSecretRead();
  await call("write", { path: "/remote/docs/a.md" });
  expect(await open("two").call("mail", { ...outsider, attach: "/remote/docs" })).toBe(DENIED);
});

test("a label on a page is met under its other scheme", async () => {
  const { call, open } = setUp({
    kinds: { url: { storage: true } },
    sources: { "db:pay": ["display", "url:*"], "url:*": "*" },
  });
  await call("query", { table: "pay" });
  await call("fetch", { url: "https://wiki.test/a" });
  const other = open("two");
  await other.call("fetch", { url: "http://wiki.test/a" });
  expect(await other.call("mail", outsider)).toBe(DENIED);
});
