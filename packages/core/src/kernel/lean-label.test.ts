import { expect, test } from "vitest";
import { judgeCall } from "./call.ts";
import { budget, plannedCall, source, stateOf, write } from "./inputs.test-helpers.ts";

function isKept(data, ...own) {
  const state = stateOf([source("db:a", data)]);
  const storedUnder = own.length > 0 ? own.map(budget) : undefined;
  const call = plannedCall(state, { writes: [write("memory:a")], storedUnder });
  return judgeCall(state, call).label.length > 0;
}

const work = ["display", "memory:*", "email:$named"];

test.each([
  ["the same budget", work, work],
  ["a narrower one", work, ["display", "memory:a"]],
  ["asking where the data may go", work, { allow: ["display"], ask: ["memory:*"] }],
  ["the same exception", ...Array(2).fill({ allow: work, except: ["memory:b"] })],
])("a lean label leaves out what its place implies, by %s", (_, data, own) => {
  expect([isKept(data, own), isKept(data)]).toEqual([false, true]);
});

test.each([
  ["one more destination", work, [...work, "url:a"]],
  ["any address in place of a named one", work, ["display", "email:*"]],
  ["another bound scope", work, ["display", "email:$known"]],
  ["a scope that depends on the origin", ["memory:*", "db:$origin"], ["db:$origin"]],
  ["asking where the data may not go", work, { allow: ["display"], ask: ["url:a"] }],
  ["allowing where the data asks", { allow: ["memory:*"], ask: ["url:a"] }, ["url:a"]],
  ["no such exception", { allow: work, except: ["memory:b"] }, work],
  ["no seal", { allow: work, seal: true }, work],
  ["a handle for what is withheld", ["memory:*"], { allow: ["memory:*"], seal: true }],
])("it keeps a budget if some part of its place has %s", (_, data, own) => {
  expect(isKept(data, ["memory:a"], own)).toBe(true);
});
