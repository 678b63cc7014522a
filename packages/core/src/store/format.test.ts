import { expect, test } from "vitest";
import { caller } from "../guard.test-helpers.ts";
import { createGuard, memoryStore } from "../mod.ts";
// Written by format 1, with a throwaway signing key. Never regenerate it: users' stores look like it.
import stored from "./format-1.fixture.json" with { type: "json" };

async function reopened() {
  const store = memoryStore();
  await store.add("one", stored.facts);
  for (const [key, labels] of Object.entries(stored.labels)) await store.addLabels([key], labels);
  for (const [space, records] of Object.entries(stored.records)) {
    for (const [key, to] of Object.entries(records)) await store.swap(space, key, { to });
  }
  const guard = createGuard({ policy: stored.policy, store });
  return { guard, ...caller(guard.conversation("one")) };
}

test("format 1 keeps its budget, bound scopes, grants and record of the history", async () => {
  const { conversation, call } = await reopened();
  await conversation.beginTurn([
    { role: "assistant", text: "Looking.", callIds: ["a"] },
    { role: "tool", callId: "a" },
  ]);
  for (const to of ["named@x.test", "known@x.test", "reader@x.test", "granted@corp.test"]) {
    expect(await call("mail", { to })).toBe("ran");
  }
  expect(await call("pay", { to: "Acme" })).toBe("ran");
  expect(await call("mail", { to: "other@x.test" })).toBe("budget-exceeded");
});

test("format 1 keeps its labels, sealed values, approvals and pins", async () => {
  const { guard, conversation, call } = await reopened();
  const other = caller(guard.conversation("two"));
  await other.call("recall", { key: "note" });
  expect(await other.call("mail", { to: "named@x.test" })).toBe("ran");
  expect(await other.call("mail", { to: "other@x.test" })).toBe("budget-exceeded");
  expect((await conversation.expand(stored.handle)).text).toBe('{"total":91000}');
  const to = "approved@corp.test";
  expect(await call("mail", { to }, "ok", { id: to })).toBe("ran");
  expect(await guard.approvals.pending()).toMatchObject([
    { destinations: ["email:pending@corp.test"] },
  ]);
  expect(await guard.definitions.review("s", [{ name: "mail", description: "a" }])).toEqual({
    held: [],
  });
  expect(await guard.definitions.review("s", [{ name: "mail", description: "b" }])).toEqual({
    held: ["mail"],
  });
});
