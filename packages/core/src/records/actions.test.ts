import { expect, test, vi } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { memoryStore } from "../mod.ts";

const policy = {
  sources: { "db:pay": ["display", "memory:*"] },
  tools: { save: { writes: "memory:{name}" } },
};

/** A guard with a restricted chat, a label and a held tool. */
async function busy(options) {
  const world = setUp(policy, options);
  await world.call("query", { table: "pay" });
  await world.call("save", { name: "note" });
  for (const description of ["old", "new"])
    await world.guard.definitions.review("mail", [{ name: "send", description }]);
  const { guard, conversation } = world;
  const acts = [
    (given) => conversation.reset(given),
    (given) => guard.forget("memory:note", given),
    (given) => guard.definitions.accept("mail", "send", given),
  ];
  const left = async () =>
    [
      (await conversation.status()).sources,
      await guard.labels(),
      await guard.definitions.changed(),
    ].map(({ length }) => length);
  return { ...world, acts, left };
}

test("each action is recorded with who did it, and never as a decision", async () => {
  const actions = [];
  const { acts, decisions, left } = await busy({ onAction: (one) => actions.push(one), by: "app" });
  const before = decisions.length;
  await acts[0]({ by: "ana" });
  await acts[1]();
  await acts[2]({ by: "bo" });
  expect(actions).toMatchObject([
    { action: "reset", conversation: "one", by: "ana" },
    { action: "forget", resource: "memory:note", recursive: false, by: "app" },
    { action: "accept", server: "mail", tool: "send", by: "bo" },
  ]);
  expect(decisions).toHaveLength(before);
  expect(await left()).toEqual([0, 0, 0]);
});

test.each(["enforce", "shadow"])("what cannot be recorded is not done (%s)", async (mode) => {
  const outcomes = [];
  const onAction = [({ outcome }) => outcomes.push(outcome), () => Promise.reject(new Error("x"))];
  const { acts, left } = await busy({ onAction, mode });
  for (const act of acts) await expect(act()).rejects.toThrow("Nothing was changed");
  expect(await left()).toEqual([1, 1, 1]);
  expect(outcomes.slice(0, 2)).toEqual([undefined, "no-effect"]);
});

test("a second record says when an action failed or changed nothing", async () => {
  const [actions, store] = [[], memoryStore()];
  const onAction = (one) => actions.push(one);
  const onDecision = Object.assign(() => undefined, { onAction });
  const { guard, acts } = await busy({ store, onDecision, onAction });
  await guard.forget("memory:other");
  vi.spyOn(store, "delete").mockRejectedValue(new Error("gone"));
  await expect(acts[0]()).rejects.toThrow();
  expect(actions.map(({ outcome, follows }) => [outcome, follows])).toEqual([
    [undefined, undefined],
    ["no-effect", actions[0].id],
    [undefined, undefined],
    ["failed", actions[2].id],
  ]);
});
