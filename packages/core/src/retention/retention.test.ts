import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { memoryStore } from "../mod.ts";

const DAY = 86_400_000;
const month = { idleMs: 30 * DAY };
const sources = {
  "db:pay": {
    allow: ["display", "email:hr@corp.example", "memory:*"],
    ask: "email:*@corp.example",
  },
  "db:keys": { allow: ["display", "email:${owner}"], seal: true },
  "db:public": "*",
  "unlabelled:*": "*",
};
const tools = { save: { writes: "memory:{key}" } };
const [hr, eve] = [{ to: "hr@corp.example" }, { to: "eve@evil.example" }];
const guardOn = (store, options) => setUp({ sources, tools }, { store, ...options });
const pass = (ms) => vi.setSystemTime(Date.now() + ms);

/** The store, with `before` called ahead of each of its methods. */
function watched(store, before) {
  return new Proxy(store, {
    get: (_, name) =>
      typeof store[name] === "function"
        ? async (...args) => (await before(name, ...args), store[name](...args))
        : store[name],
  });
}

beforeEach(() => void vi.useFakeTimers({ toFake: ["Date"] }));
afterEach(() => void vi.useRealTimers());

test("all that an idle conversation holds goes, its labels stay, and a dry run changes nothing", async () => {
  const store = memoryStore();
  const onAction = vi.fn();
  const { guard, conversation, run, call, open } = guardOn(store, {
    onAction,
    vars: { owner: "ann@corp.example" },
  });
  const { handle } = await run("query", { table: "keys" }, "SECRET");
  await call("query", { table: "pay" });
  await call("save", { key: "notes" });
  await run("mail", { to: "bob@corp.example" }, "", { pause: true });
  await (await conversation.beginTurn([])).record({ texts: ["A reply"] });
  const child = await conversation.isolate("reader");
  pass(20 * DAY);
  await open("recent").call("query", { table: "pay" });
  pass(11 * DAY);

  const expected = { removed: ["one", child.id], undated: [] };
  expect(await guard.removeIdle({ ...month, dryRun: true })).toEqual(expected);
  expect((await conversation.expand(handle)).text).toBe("SECRET");
  expect(await guard.removeIdle({ ...month, by: "ann" })).toEqual(expected);

  expect(onAction.mock.calls).toMatchObject([
    [{ action: "retention", conversations: [child.id, "one"], by: "ann" }],
  ]);
  for (const space of ["conversation:one", "replies:one", "pending-approvals"])
    expect((await store.list(space)).size, space).toBe(0);
  expect((await store.read("one")).facts.join().length).toBeLessThan(400);
  expect(await guard.conversations()).toEqual(["recent"]);
  expect(await guard.labels()).toMatchObject([{ resource: "memory:notes" }]);
  expect(await open("recent").call("mail", hr)).toBe("ran");
  pass(DAY);
  expect(await guard.removeIdle(month)).toEqual({ removed: [], undated: [] });
});

test("a chat that returns is display-only, whatever it is shown or adopts, until a reset", async () => {
  const store = memoryStore();
  const cached = guardOn(store);
  await cached.call("query", { table: "pay" });
  const child = await cached.conversation.isolate("reader");
  pass(31 * DAY);
  await guardOn(store).guard.removeIdle(month);

  for (const { conversation, call, open } of [cached, guardOn(store)]) {
    expect(await call("mail", hr)).toBe("budget-exceeded");
    await conversation.adopt("*");
    await conversation.beginTurn([{ role: "assistant", text: "From before" }]);
    await conversation.fork("copy");
    for (const id of ["one", "copy", child.id])
      expect(await open(id).call("mail", hr), id).toBe("budget-exceeded");
    expect(await call("query", { table: "public" })).toBe("ran");
  }
  expect(await cached.guard.conversations()).toContain("one");

  await guardOn(store).conversation.reset();
  expect([await cached.call("mail", eve), await cached.open(child.id).call("mail", eve)]).toEqual([
    "ran",
    "ran",
  ]);
});

test("a reset leaves nothing to remove", async () => {
  const { guard, conversation, call } = guardOn(memoryStore());
  await call("query", { table: "pay" });
  await conversation.reset();
  pass(31 * DAY);
  expect((await guard.removeIdle(month)).removed).toEqual([]);
  expect(await call("mail", eve)).toBe("ran");
});

test.each(["dies", "meets a call"])(
  "if the remover %s at any step, no chat is clean",
  async (fate) => {
    for (let at = 0, isReached = true; isReached; at++) {
      const store = memoryStore();
      const [early, cached] = [guardOn(store), guardOn(store)];
      // This one has only ever seen the conversation empty.
      await early.conversation.status();
      await cached.call("query", { table: "pay" });
      await cached.conversation.isolate();
      pass(31 * DAY);
      const expectRestricted = async () => {
        for (const { conversation } of [early, cached, guardOn(store)])
          expect((await conversation.check({ tool: "mail", args: eve })).code, `step ${at}`).toBe(
            "budget-exceeded",
          );
      };
      let steps = 0;
      const remover = watched(store, async () => {
        if (steps++ < at) return;
        if (fate === "dies") throw new Error("killed");
        if (steps === at + 1) await cached.call("query", { table: "public" });
      });
      await guardOn(remover)
        .guard.removeIdle(month)
        .catch((error) => expect(fate, error).toBe("dies"));
      isReached = steps > at;
      await expectRestricted();
      if (fate === "dies") {
        await guardOn(store).guard.removeIdle(month);
        expect([await cached.guard.conversations(), await cached.call("mail", hr)]).toEqual([
          [],
          "budget-exceeded",
        ]);
      }
    }
  },
);

test("calls that add no fact keep a chat and its family, at one write a minute; looking does not", async () => {
  const writes = vi.fn();
  const store = watched(memoryStore(), (name, space) => {
    if (name === "swap" && space === "activity") writes();
  });
  const { guard, call, open } = guardOn(store);
  for (const id of ["one", "parent", "watched"]) await open(id).call("query", { table: "pay" });
  await open("one").conversation.isolate();
  const child = await open("parent").conversation.isolate();
  pass(29 * DAY);
  writes.mockClear();
  for (let second = 0; second < 100; second++, pass(1000)) await call("mail", eve);
  expect(writes).toHaveBeenCalledTimes(2);
  await open(child.id).call("mail", eve);
  await open("watched").conversation.status();
  await open("watched").conversation.check({ tool: "mail", args: eve });
  pass(2 * DAY);
  expect((await guard.removeIdle(month)).removed).toEqual(["watched"]);
});

test("a conversation with no time of last use counts as idle from the first real run", async () => {
  const store = memoryStore();
  const { guard, call } = guardOn(store);
  await call("query", { table: "pay" });
  await store.clear("activity");
  for (const dryRun of [true, false]) {
    pass(400 * DAY);
    expect(await guard.removeIdle({ idleMs: 0, dryRun })).toEqual({
      removed: [],
      undated: ["one"],
    });
  }
  pass(31 * DAY);
  expect(await guard.removeIdle(month)).toEqual({ removed: ["one"], undated: [] });
});

test("idleness and an approval's expiry go by the store's clock, or by ours if it has none", async () => {
  let time = Date.now() - 100 * DAY;
  const store = Object.assign(memoryStore(), { now: () => Promise.resolve(time) });
  const { guard, call, run } = guardOn(store);
  await call("query", { table: "pay" });
  const ask = () => run("mail", { to: "bob@corp.example" }, "", { pause: true });
  const { request } = await ask();
  pass(50 * DAY);
  expect((await guard.removeIdle(month)).removed).toEqual([]);
  await guard.approvals.answer(request.id, { allow: true });
  expect((await ask()).ran).toBe(true);
  await ask();
  time += 2 * 3_600_000;
  expect(await guard.approvals.pending()).toEqual([]);
  time += 31 * DAY;
  expect((await guard.removeIdle(month)).removed).toEqual(["one"]);

  const own = guardOn(Object.assign(memoryStore(), { now: undefined }));
  await own.call("query", { table: "pay" });
  pass(31 * DAY);
  expect((await own.guard.removeIdle(month)).removed).toEqual(["one"]);
});

test.each([undefined, "30d", -1, NaN])("%s is no idle time", async (idleMs) => {
  await expect(guardOn(memoryStore()).guard.removeIdle({ idleMs })).rejects.toMatchObject({
    code: "invalid-input",
  });
});
