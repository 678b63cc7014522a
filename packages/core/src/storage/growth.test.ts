import { symlinkSync, unlinkSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { folder, setUp } from "../guard.test-helpers.ts";
import { memoryStore } from "../mod.ts";

const [RAN, DENIED] = ["ran", "budget-exceeded"];
const outsider = { to: "x@evil.test" };
const tools = {
  save: { writes: "memory:{key}" },
  recall: { reads: "memory:{key}" },
  rename: { reads: "memory:{from}/**", writes: "memory:{to}" },
};
const open = { "memory:*": "*", "file:*": "*" };
const policy = { sources: { ...open, "db:*": ["display", "memory:*", "file:*"] }, tools };
const naming = { sources: { ...open, "db:*": ["display", "memory:*", "email:$named"] }, tools };

async function times(count, step) {
  for (let n = 0; n < count; n++) await step(n);
}

async function bytesIn(store) {
  const labels = [...(await store.findLabels({ keys: [], prefixes: [""] }))];
  const facts = await Promise.all((await store.conversations()).map((id) => store.read(id)));
  return JSON.stringify([labels, facts]).length;
}

async function nameAndSave({ call, conversation }, count, keyOf) {
  await call("query", { table: "offer" });
  await times(count, async (n) => {
    await conversation.addUserMessage(`Write to buyer${n}@else.test`);
    await call("save", { key: keyOf(n) });
  });
}

describe("ten times the work stores about ten times as much", () => {
  test.each([
    [
      "files with one lineage",
      policy,
      async ({ call }, size) => {
        await times(size * 2, (n) => call("query", { table: `t${n}` }));
        await times(size * 2, (n) => call("save", { key: `k${n}` }));
      },
    ],
    ["one file, after each new name", naming, (chat, size) => nameAndSave(chat, size, () => "k")],
    ["a file for each new name", naming, (chat, size) => nameAndSave(chat, size, (n) => `k${n}`)],
  ])("%s", async (_, rules, work) => {
    async function stored(size) {
      const store = memoryStore();
      const chat = setUp(rules, { store });
      await work(chat, size);
      const reader = chat.open("reader");
      for (const key of ["k", "k0"]) await reader.call("recall", { key });
      expect(await reader.call("mail", outsider)).toBe(DENIED);
      return bytesIn(store);
    }
    expect((await stored(300)) / (await stored(30))).toBeLessThan(20);
  });
});

test("a label lets its data go to those who were named when each part was written", async () => {
  const chat = setUp(naming);
  await nameAndSave(chat, 40, (n) => (n < 30 ? `k${n}` : "k"));
  async function reach(key, buyers) {
    const { call } = chat.open(key);
    await call("recall", { key });
    return Promise.all(buyers.map((n) => call("mail", { to: `buyer${n}@else.test` })));
  }
  expect(await reach("k20", [0, 20, 21])).toEqual([RAN, RAN, DENIED]);
  expect(await reach("k", [30, 31])).toEqual([RAN, DENIED]);
});

test("a chat's own label does not freeze it, even once that origin is batched", async () => {
  const { call, conversation } = setUp(naming);
  await call("query", { table: "first" });
  await call("save", { key: "notes" });
  await times(70, (n) => call("query", { table: `t${n}` }));
  await call("recall", { key: "notes" });
  await conversation.addUserMessage("Write to late@else.test");
  expect(await call("mail", { to: "late@else.test" })).toBe(RAN);
});

test("a renamed folder has a short label, which still knows each origin", async () => {
  const store = memoryStore();
  const { open: chat, call } = setUp(policy, { store });
  await times(200, async (n) => {
    await chat(`chat ${n}`).call("query", { table: `t${n}` });
    await chat(`chat ${n}`).call("save", { key: `old/${n}` });
  });
  await call("rename", { from: "old", to: "new" });
  const { decision } = await chat("reader").run("recall", { key: "new/0" });
  expect(decision.origins.map(({ origin }) => origin)).toEqual([
    "memory:new/0",
    "memory:old/**",
    "db:*",
  ]);
  const readUnder = (table) =>
    setUp({ ...policy, sources: { ...policy.sources, [`db:${table}`]: [] } }, { store })
      .open(table)
      .call("recall", { key: "new/0" });
  expect([await readUnder("t150"), await readUnder("t200")]).toEqual(["not-displayable", RAN]);
});

test.each([
  ["is gone", () => undefined],
  ["was edited", (text) => text.replace("display", "email")],
])("a label whose lineage %s denies", async (_, damage) => {
  const store = memoryStore();
  const { call } = setUp(policy, { store });
  await call("query", { table: "pay" });
  await call("save", { key: "k" });
  for (const [key, [text]] of await store.findLabels({ keys: [], prefixes: ["#"] })) {
    await store.deleteLabels(key);
    await store.addLabels([key], [damage(text)].filter(Boolean));
  }
  const { open: chat } = setUp(policy, { store });
  expect(await chat("two").call("recall", { key: "k" })).toBe("store-corrupt");
});

test.each([false, true])(
  "forget fetches no other label, and follows a link as it was (recursive: %s)",
  async (recursive) => {
    const root = folder({ "real/a": "", "other/a": "", link: "-> real" });
    const store = memoryStore();
    const { guard, call, open: chat } = setUp(policy, { store });
    await call("query", { table: "pay" });
    for (const path of ["link/a", "kept"]) await call("write", { path: `${root}/${path}` });
    unlinkSync(`${root}/link`);
    symlinkSync("other", `${root}/link`);
    const find = vi.spyOn(store, "findLabels");
    expect(await guard.forget(`file:${root}/real/a`, { recursive })).toBe(true);
    const fetched = await Promise.all(find.mock.results.map(({ value }) => value));
    expect(fetched.flatMap((found) => [...found.keys()]).join()).not.toContain("kept");
    expect(await chat("two").call("mail", { ...outsider, attach: `${root}/link/a` })).toBe(RAN);
    expect(await guard.labels()).toMatchObject([{ resource: `file:${root}/kept` }]);
  },
);
