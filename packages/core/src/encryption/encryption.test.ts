import { expect, onTestFinished, test, vi } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { memoryStore } from "../mod.ts";

const [old, next, wrong] = ["a", "b", "c"].map((letter) => letter.repeat(32));
const policy = {
  sources: {
    "db:pay": { allow: ["display", "pay:$named"], ask: "email:*" },
    "db:keys": { allow: "display", seal: true },
  },
  tools: { pay: { writes: "pay:{to}" } },
};
const guardOn = (store, encryptionKeys, options) =>
  setUp(policy, { store, encryptionKeys, ...options });
const bob = { to: "bob@corp.example" };
const failure = (code) => expect.objectContaining({ code });

async function fill({ conversation, call, run }, secret = "SECRET 🦊") {
  await conversation.addUserMessage("Pay Acme, QUIETLY");
  await call("query", { table: "pay" });
  const { handle } = await run("query", { table: "keys" }, secret);
  const { request } = await run("mail", bob, "", { pause: true });
  return { handle, request, secret };
}

async function expectWhole({ guard, conversation, call }, { handle, request, secret }) {
  expect((await conversation.expand(handle)).text === secret).toBe(true);
  expect(await guard.approvals.pending()).toEqual([request]);
  expect([await call("pay", { to: "Acme" }), await call("pay", { to: "Evil" })]).toEqual([
    "ran",
    "budget-exceeded",
  ]);
}

test("what one guard encrypts, another with the key opens, also in a fork and at a large size", async () => {
  const store = memoryStore();
  const kept = await fill(guardOn(store, [old]), "é".repeat(1_000_000));
  const other = guardOn(store, [new TextEncoder().encode(wrong), `${old}\r\n`]);
  await expectWhole(other, kept);
  await other.conversation.fork("copy");
  await expectWhole({ ...other, ...other.open("copy") }, kept);
});

test("the same facts are stored once, and one approval runs its call once", async () => {
  const store = memoryStore();
  const one = guardOn(store, [old]);
  const { request } = await fill(one);
  const { facts } = await store.read("one");
  await one.conversation.addUserMessage("Pay Acme, QUIETLY");
  expect((await store.read("one")).facts).toEqual(facts);
  await one.guard.approvals.answer(request.id, { allow: true });
  const callers = [one, guardOn(store, [next, old]), guardOn(store, [old, next])];
  const outcomes = await Promise.all(callers.map(({ call }) => call("mail", bob)));
  expect(outcomes.filter((outcome) => outcome === "ran")).toHaveLength(1);
});

test("a grant holds, and does not show the destination, which may be a sealed value", async () => {
  const store = memoryStore();
  const approve = () => ({ allow: true, scope: "conversation" });
  const { call } = guardOn(store, [old], { approve });
  await call("query", { table: "pay" });
  expect([await call("mail", bob), await guardOn(store, [old]).call("mail", bob)]).toEqual([
    "ran",
    "ran",
  ]);
  expect((await store.read("one")).facts.join()).not.toContain(bob.to);
});

test.each([[undefined], [[wrong]]])(
  "with the keys %j, all is denied, in a new chat too",
  async (keys) => {
    const store = memoryStore();
    const kept = await fill(guardOn(store, [old]));
    const { guard, conversation, run, open } = guardOn(store, keys);
    expect((await run("mail", bob)).message).toMatch(/\[store-key\][^]*was not given that key/);
    expect(await open("new").call("query", { table: "keys" })).toBe("store-key");
    await expect(conversation.expand(kept.handle)).rejects.toEqual(failure("store-key"));
    await expect(guard.approvals.pending()).rejects.toEqual(failure("store-key"));
    await expect(guard.rotateKeys()).rejects.toEqual(failure(keys ? "store-key" : "invalid-input"));
    await expectWhole(guardOn(store, [old]), kept);
  },
);

test("a running guard with no key stops within a minute of the first key's use", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => vi.useRealTimers());
  const store = memoryStore();
  const { call } = guardOn(store).open("other");
  await guardOn(store, [old]).conversation.status();
  expect(await call("mail", bob)).toBe("ran");
  await fill(guardOn(store, [old]));
  vi.setSystemTime(Date.now() + 60_000);
  expect(await call("mail", bob)).toBe("store-key");
});

test("an entry that is moved or changed does not open", async () => {
  const store = memoryStore();
  const { conversation, open, ...rest } = guardOn(store, [old]);
  const { handle } = await fill({ conversation, ...rest });
  const [key, text] = [...(await store.list("conversation:one"))][0];
  const elsewhere = `sealed:${"0".repeat(32)}`;
  await store.swap("conversation:two", key, { to: text });
  await store.swap("conversation:one", elsewhere, { to: text });
  await store.swap("conversation:one", key, { from: text, to: text.replace('a":"', 'a":"AAAA') });
  await store.add("three", (await store.read("one")).facts);
  for (const [id, named] of [
    ["two", handle],
    ["one", handle.replace(/[\da-f]{32}/, "0".repeat(32))],
    ["one", handle],
  ])
    await expect(open(id).conversation.expand(named)).rejects.toEqual(failure("store-corrupt"));
  expect(await open("three").call("mail", bob)).toBe("store-corrupt");
});

test("after a rotation the old key is not needed, and opens nothing", async () => {
  const store = memoryStore();
  const kept = await fill(guardOn(store, [old]));
  const onAction = vi.fn();
  const both = guardOn(store, [next, old], { onAction });
  const { keyId, ...done } = await both.guard.rotateKeys({ by: "ann" });
  expect(done).toEqual({ records: 5, conversations: 0, unencrypted: [] });
  expect(onAction.mock.calls).toMatchObject([[{ action: "rotate-key", keyId, by: "ann" }]]);
  await expectWhole(guardOn(store, [next]), kept);
  expect(await guardOn(store, [old]).call("mail", bob)).toBe("store-key");
  expect(await both.guard.rotateKeys()).toMatchObject({ records: 0 });
  expect(await both.guard.rotateKeys({ offline: true })).toMatchObject({ conversations: 1 });
  expect([...(await store.list("data-keys")).keys()].sort()).toEqual([keyId, "names"]);
  await expectWhole(guardOn(store, [next]), kept);
});

test("a change to a record is not lost to a rotation that gets in between", async () => {
  const store = memoryStore();
  const { request } = await fill(guardOn(store, [old]));
  const { guard, call } = guardOn(store, [next, old]);
  const swap = store.swap.bind(store);
  store.swap = async (space, ...rest) => {
    if (space === "conversation:one") {
      store.swap = swap;
      await guard.rotateKeys();
    }
    return swap(space, ...rest);
  };
  await guard.approvals.answer(request.id, { allow: true });
  expect(await call("mail", bob)).toBe("ran");
});

test("facts from before the key are named, and an offline run that dies at any write loses none", async () => {
  for (let at = 0, died = true; died; at++) {
    const store = memoryStore();
    const kept = await fill(guardOn(store));
    const { guard } = guardOn(store, [old]);
    expect(await guard.rotateKeys()).toMatchObject({ unencrypted: ["one"] });
    let writes = 0;
    const spies = ["add", "delete", "swap"].map((name) => {
      const real = store[name].bind(store);
      return vi
        .spyOn(store, name)
        .mockImplementation((...args) => (writes++ < at ? real(...args) : Promise.reject(Error())));
    });
    died = await guard.rotateKeys({ offline: true }).then(
      () => false,
      () => true,
    );
    for (const spy of spies) spy.mockRestore();
    expect(await guardOn(store, [old]).call("pay", { to: "Evil" })).toBe("budget-exceeded");
    expect(await guard.rotateKeys({ offline: true })).toMatchObject({ unencrypted: [] });
    expect((await store.read("one")).facts.join()).not.toContain("QUIETLY");
    await expectWhole(guardOn(store, [old]), kept);
  }
});

test("guards with the same store and keys are one store to a sub-agent", async () => {
  const store = memoryStore();
  const [parent, child] = [guardOn(store, [old]), guardOn(store, [old])];
  const { result } = await parent.conversation.run(
    { tool: "query", args: { table: "pay" } },
    () => child.guard.current().id,
  );
  expect(result).toBe("one");
  const kept = await fill(parent);
  for (const keys of [undefined, [old]]) await expectWhole(guardOn(parent.guard.store, keys), kept);
});

test.each([[[]], [old], [[undefined]], [[old, "SHORT"]], [null]])("%j are no keys", (keys) => {
  expect(() => guardOn(memoryStore(), keys)).toThrow(
    expect.objectContaining({ code: "invalid-input", message: expect.not.stringMatching(/SHORT/) }),
  );
});
