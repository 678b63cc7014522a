import { describe, expect, test } from "vitest";
import { restrictedBy } from "./facts.ts";
import { originsOf, source, stateOf } from "./inputs.test-helpers.ts";
import { fold } from "./state.ts";

const inForce = ({ context }) => originsOf(context.restrictions);

test("the prompt's budget holds from the start, and stays", () => {
  const state = stateOf([], [source("prompt")]);
  expect(inForce(state)).toEqual(["prompt"]);
  expect(inForce(fold(state, [restrictedBy(source("doc:a"))]))).toEqual(["prompt", "doc:a"]);
});

test("what today's policy says holds beside what was stored", () => {
  const [stored, tighter] = [source("doc:a", ["*"]), source("doc:a")];
  const state = stateOf([{ ...restrictedBy(stored), today: [tighter] }]);
  expect(state.context.restrictions).toEqual([stored, tighter]);
  expect([...state.stored]).toEqual([stored.fact]);
});

test("the budget is the same object until a new restriction comes, and the old one never changes", () => {
  const state = stateOf([source("doc:a")]);
  const { context } = state;
  fold(state, [restrictedBy(source("doc:a")), { is: "seen", id: 1 }]);
  expect(state.context).toBe(context);
  expect([...state.perRule]).toEqual([["doc:a", 1]]);
  fold(state, [restrictedBy(source("doc:b"))]);
  expect([originsOf(context.restrictions), inForce(state)]).toEqual([
    ["doc:a"],
    ["doc:a", "doc:b"],
  ]);
});

test("requests, children and a parent are remembered", () => {
  const state = stateOf([
    { is: "asked", binding: "call", request: "request" },
    { is: "child", conversation: "kid" },
    { is: "sealed" },
  ]);
  expect(state).toMatchObject({
    asked: new Set(["call"]),
    requests: new Set(["request"]),
    children: new Set(["kid"]),
    parent: undefined,
  });
  expect(fold(state, [{ is: "parent", conversation: "elder" }]).parent).toBe("elder");
});

describe("a merged restriction", () => {
  const allowed = ["display", "out:$readers"];
  const under = (origin, fields) => source(origin, allowed, { key: "doc:a/*", ...fields });
  const merged = under("doc:a/*", { marks: { merged: 1 } });

  test("takes the place of the single ones that it stands for, for good", () => {
    const single = under("doc:a/b");
    expect(inForce(stateOf([single, merged]))).toEqual(["doc:a/*"]);
    expect(inForce(stateOf([single, merged, single]))).toEqual(["doc:a/*"]);
  });

  test("takes the place of an earlier one, so that a grant need not name both", () => {
    const earlier = under("doc:a/*", { marks: { merged: 0 } });
    expect(stateOf([earlier, merged]).context.restrictions).toEqual([merged]);
  });

  test.each([
    ["another rule", under("doc:a/b", { key: "doc:*/b" })],
    ["another budget", source("doc:a/b", ["display"], { key: "doc:a/*" })],
    ["an origin outside it", under("doc:b/b")],
    ["a later merge", under("doc:a/*", { marks: { merged: 2 } })],
    [
      "an earlier merge with other readers",
      under("doc:a/*", { marks: { merged: 0 }, readers: ["out:a"] }),
    ],
  ])("leaves %s in force", (_, other) => {
    expect(stateOf([other, merged]).context.restrictions).toEqual([other, merged]);
  });

  test.each([
    [
      "has readers, who may not be those of the others",
      { marks: { merged: 1 }, readers: ["out:a"] },
    ],
    ["was simply read whole", {}],
  ])("is no region that %s", (_, fields) => {
    expect(inForce(stateOf([under("doc:a/b"), under("doc:a/*", fields)]))).toEqual([
      "doc:a/b",
      "doc:a/*",
    ]);
  });
});
