import { describe, expect, test } from "vitest";
import { Context } from "../budget/context.ts";
import { restrictedBy, seen, seenId } from "./facts.ts";
import {
  originsOf,
  plannedCall,
  plannedResult,
  read,
  region,
  source,
  stateOf,
} from "./inputs.test-helpers.ts";
import { judgeResult } from "./result.ts";
import { fateOf, mayShow, willSeal } from "./show.ts";

const SEALED = { allow: ["display"], seal: true };
const [open, secret, sealed] = [
  source("doc:open"),
  source("doc:secret", []),
  source("doc:sealed", SEALED),
];
const answer = seen(seenId.result("call"));

function judge(call, result, state = stateOf()) {
  return judgeResult(state, plannedResult(plannedCall(state, call), { callId: "call", ...result }));
}

function outcome(...inputs) {
  const { fate, restrictions } = judge(...inputs);
  return [fate, ...originsOf(restrictions)];
}

describe("what is stored", () => {
  const vouched = [region("out:a")];

  test("a result that is shown narrows the budget, and vouches", () => {
    expect(judge({}, { origins: [open, open], vouched })).toEqual({
      fate: "shown",
      findings: [],
      restrictions: [open],
      facts: [restrictedBy(open), { is: "known", destination: vouched[0] }, answer],
    });
  });

  test("a sealed result does neither, but the prompt's budget is kept with it", () => {
    const prompt = source("prompt");
    expect(judge({}, { origins: [open, sealed], vouched }, stateOf([], [prompt]))).toEqual({
      fate: "sealed",
      findings: [],
      restrictions: [open, sealed],
      facts: [restrictedBy(prompt), answer, { is: "sealed" }],
    });
  });

  test("a withheld result is only recorded as answered", () => {
    expect(judge({}, { origins: [open, secret], vouched })).toEqual({
      fate: "withheld",
      findings: [{ code: "result-withheld", askable: false, restriction: secret, through: "read" }],
      restrictions: [open, secret],
      facts: [answer],
    });
  });

  test("a call without an id leaves no record", () => {
    expect(judge({}, { callId: undefined }).facts).toEqual([]);
  });

  test("origins that only a sealed result names are marked as unseen", () => {
    const marks = (origins, namesOrigins) =>
      judge({}, { origins, namesOrigins }).restrictions[0].marks;
    expect(marks([sealed], true)).toEqual({ unseen: true });
    expect([marks([sealed], false), marks([open], true)]).toEqual([{}, {}]);
  });
});

describe("the label", () => {
  test("holds the origins, `pass` and the ceiling", () => {
    const result = { origins: [open], ceiling: [source("doc:server")] };
    expect(outcome({ pass: source("tool:t") }, result)).toEqual([
      "shown",
      "doc:open",
      "tool:t",
      "doc:server",
    ]);
  });

  test.each([
    ["a sealed argument", { carried: [] }, {}],
    ["isolation", { isolate: true }, {}],
    ["the caller", { seal: true }, {}],
    ["work in a child", {}, { child: new Context([]) }],
  ])("is sealed by %s", (_, call, result) => {
    expect(outcome(call, result)).toEqual(["sealed"]);
  });

  test("of a child's answer holds what the child read and its parent had not", () => {
    const child = new Context([open, source("doc:new")]);
    const { restrictions } = judge({ isolate: true }, { child }, stateOf([open]));
    expect(restrictions.map(({ origin, marks }) => [origin.text, marks])).toEqual([
      ["doc:new", { unseen: true }],
    ]);
  });

  test("of a revealed value is shown, though its source seals", () => {
    expect(outcome({ carried: [sealed], reveals: true })).toEqual(["shown", "doc:sealed"]);
  });
});

describe("a declassifier", () => {
  const declassifies = { from: [region("doc:*")], to: source("tool:count") };
  const [other, free] = [source("db:other"), source("db:free", ["*"])];
  const fitting = (call, result) =>
    outcome({ declassifies, ...call }, { fitsOutput: true, ...result });

  test("replaces what it covers, and keeps the rest", () => {
    expect(fitting({}, { origins: [secret, other] })).toEqual(["shown", "db:other", "tool:count"]);
    expect(fitting({}, { origins: [other] })).toEqual(["shown", "db:other"]);
  });

  test("releases nothing of a result that does not fit", () => {
    expect(outcome({ declassifies }, { origins: [open, other] })).toEqual([
      "sealed",
      "doc:open",
      "db:other",
    ]);
    expect(outcome({ declassifies }, { origins: [other] })).toEqual(["shown", "db:other"]);
  });

  test("unseals a result only if it covers every restricted value that went in unseen", () => {
    expect(fitting({ carried: [sealed, free] })).toEqual(["shown", "db:free", "tool:count"]);
    expect(fitting({ carried: [sealed, other] })).toEqual(["sealed", "db:other", "tool:count"]);
  });

  test("lifts neither a ceiling nor a budget that the application gave", () => {
    const given = source("doc:given", [], { type: "given" });
    expect(fitting({}, { ceiling: [secret] })).toEqual(["withheld", "doc:secret"]);
    expect(fitting({}, { origins: [given] })).toEqual(["withheld", "doc:given"]);
  });

  test("does not undo a seal that the caller asked for", () => {
    expect(fitting({ seal: true }, { origins: [secret] })).toEqual(["sealed", "tool:count"]);
  });
});

test.each([
  ["a plain read", { reads: [read("doc:open", [open])] }, false],
  ["a sealed source", { reads: [read("doc:*", [open, sealed])] }, true],
  ["a guess at a sealed source", { reads: [read("doc:*", [sealed], { isGuess: true })] }, false],
  ["a `pass` that seals", { pass: sealed }, true],
  ["a sealed argument", { carried: [open] }, true],
  ["a declassifier", { declassifies: { from: [], to: open } }, true],
  ["a reveal", { carried: [sealed], reveals: true }, false],
])("side channels are closed in advance for %s, case %#", (_, call, seals) => {
  expect(willSeal(plannedCall(stateOf(), call))).toBe(seals);
});

test("budgets alone show a result only if all of them do, and a seal comes before withholding", () => {
  expect([[], [open], [open, secret], [secret, sealed]].map(fateOf)).toEqual([
    "shown",
    "shown",
    "withheld",
    "sealed",
  ]);
});

test("a prompt without `display` reaches the model, but not the screen", () => {
  const shown = (one) => [mayShow(one, "model"), mayShow(one, "screen")];
  expect(shown(source("prompt", []))).toEqual([true, false]);
  expect(shown(secret)).toEqual([false, false]);
  expect(shown(open)).toEqual([true, true]);
  expect(outcome({}, { origins: [source("prompt", [])] })).toEqual(["shown", "prompt"]);
});
