import { describe, expect, test } from "vitest";
import { limits } from "../limits.ts";
import { restrictedBy } from "./facts.ts";
import { budget, originsOf, region, source, stateOf } from "./inputs.test-helpers.ts";
import { letIn, narrow, toKeep } from "./narrow.ts";

const CAP = limits.namedOriginsPerRule;

function underOneRule(count, fields) {
  const one = source("doc:any", ["display"], { key: "doc:*", ...fields });
  return Array.from({ length: count }, (_, at) => one.with({ origin: region(`doc:${at}`) }));
}

describe("past the cap on one rule's origins", () => {
  const all = underOneRule(CAP + 2);
  const [within, beyond] = [all.slice(0, CAP), all.slice(CAP)];

  test("the origins of one result are no longer listed", () => {
    const kept = (some) =>
      toKeep(stateOf(), some).map((one) => [one.among.length, one.marks.merged]);
    expect(kept(within)).toEqual([[CAP, undefined]]);
    expect(kept(all)).toEqual([[0, 0]]);
  });

  test("origins that are stored already count, once", () => {
    const state = stateOf(all.slice(0, CAP - 1));
    expect(originsOf(toKeep(state, all.slice(-5)))).toEqual([
      ...originsOf(within.slice(-3)),
      "doc:*",
    ]);
  });

  test("another rule has a count of its own", () => {
    expect(originsOf(toKeep(stateOf(within), [source("db:a")]))).toEqual(["db:a"]);
  });

  test("what no source gave is never merged", () => {
    expect(toKeep(stateOf(), underOneRule(CAP + 2, { type: "given" }))).toHaveLength(CAP + 2);
  });

  test("a read after a request for approval is a new restriction, so no grant covers it", () => {
    const asked = { is: "asked", binding: "call", request: "first" };
    const idAfter = (facts, one) => toKeep(stateOf([...within, ...facts]), [one])[0].id;
    expect(idAfter([], beyond[0])).toBe(idAfter([], beyond[1]));
    expect(idAfter([asked], beyond[1])).not.toBe(idAfter([], beyond[0]));
  });
});

describe("origins that are read again", () => {
  const all = underOneRule(101);
  const [before, last] = [all.slice(0, -1), all[100]];
  const batchOf = (some) => toKeep(stateOf(), some)[0];
  const batch = batchOf(before);

  test("come as the batch that lists them, so they neither count twice nor end a grant", () => {
    const state = stateOf([batch]);
    for (const again of [[all[5]], before.slice(10), [batchOf(before.slice(10))]])
      expect(toKeep(state, again)).toEqual([batch]);
    for (const more of [all, [batchOf(all)]])
      expect(toKeep(state, more).map(({ fact }) => fact)).toEqual([batch.fact, last.fact]);
  });

  test("are not batched anew if they were stored one by one", () => {
    expect(toKeep(stateOf(before), all)).toEqual(all);
  });

  test("are new under another budget", () => {
    const stricter = all[5].with({ budget: budget([]) });
    expect(toKeep(stateOf([batch]), [stricter])).toEqual([stricter]);
  });

  test("stay in their batch if $origin could tell them apart", () => {
    const bound = all.map((one) => one.with({ budget: budget(["doc:$origin"]) }));
    expect(toKeep(stateOf([bound[0]]), [batchOf(bound)])).toEqual([batchOf(bound)]);
  });
});

test("a conversation holds so many restrictions, and no more", () => {
  const [first, last, extra] = ["a", "b", "c"].map((name) => source(`doc:${name}`));
  const state = stateOf([first]);
  while (state.stored.size < limits.restrictions - 1) state.stored.add(`${state.stored.size}`);
  expect(toKeep(state, [first, last, last])).toEqual([first, last]);
  expect(() => toKeep(state, [last, extra])).toThrow(
    expect.objectContaining({
      code: "limit-exceeded",
      message: `The conversation would hold more than ${limits.restrictions} restrictions.`,
    }),
  );
});

test("the prompt's budget is stored until it is there, and any other every time", () => {
  const [prompt, read] = [source("prompt"), source("doc:a")];
  expect(narrow(stateOf([], [prompt]), [read])).toEqual([prompt, read].map(restrictedBy));
  expect(narrow(stateOf([prompt, read], [prompt]), [read])).toEqual([restrictedBy(read)]);
});

test("what shadow mode lets in is marked, and the prompt is not", () => {
  const facts = letIn(stateOf([], [source("prompt")]), [source("doc:a")]);
  expect(facts.map(({ restriction }) => restriction.marks)).toEqual([{}, { shadow: true }]);
});
