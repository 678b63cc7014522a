import { describe, expect, test } from "vitest";
import { Context } from "../budget/context.ts";
import { limits } from "../limits.ts";
import { judgeCall, staysPut } from "./call.ts";
import { grantsFor } from "./facts.ts";
import { deciding } from "./findings.ts";
import {
  budget,
  originsOf,
  plannedCall,
  read,
  region,
  source,
  stateOf,
  write,
} from "./inputs.test-helpers.ts";
import { fold } from "./state.ts";

const judge = (state, fields) => judgeCall(state, plannedCall(state, fields));
const reading = (origin, allowed, fields) => read(origin, [source(origin, allowed)], fields);
const many = (length, make) => Array.from({ length }, (_, at) => make(at));
const told = ({ findings }) =>
  findings.map(({ code, restriction, through }) => [code, restriction?.origin.text, through]);
const ASKS = { allow: ["display"], ask: ["*"] };

describe("writes", () => {
  test("each source that forbids one is named, with the way by which it came", () => {
    const state = stateOf([source("doc:seen"), source("doc:free", ["display", "out:*"])]);
    const judged = judge(state, {
      writes: [write("out:a")],
      reads: [reading("doc:read")],
      carried: [source("doc:held")],
      exec: budget(["out:b"]),
    });
    expect(judged.verdict).toBe("deny");
    expect(told(judged)).toEqual([
      ["exec-exceeded", undefined, undefined],
      ["budget-exceeded", "doc:seen", "conversation"],
      ["budget-exceeded", "doc:read", "read"],
      ["budget-exceeded", "doc:held", "sealed"],
    ]);
  });

  test("are judged by what the model had seen when it emitted the call", () => {
    const state = stateOf([source("doc:later")]);
    const writes = [write("out:a")];
    expect(judge(state, { writes, context: new Context([]) }).verdict).toBe("allow");
    expect(judge(state, { writes }).verdict).toBe("deny");
  });

  test("`exec` may use $named, but has no origin or readers", () => {
    const state = stateOf([{ is: "said", text: "Use a." }]);
    const verdict = (allowed) =>
      judge(state, { writes: [write("out:a")], exec: budget([allowed]) }).verdict;
    expect(["out:$named", "$origin", "out:$readers"].map(verdict)).toEqual([
      "allow",
      "deny",
      "deny",
    ]);
  });

  test("a call's own server is beyond `exec` and its own reads, but gets nothing else for free", () => {
    const call = {
      writes: [write("server:crm", { isOwnServer: true })],
      reads: [reading("doc:a")],
      exec: budget([]),
    };
    expect(judge(stateOf(), call).verdict).toBe("allow");
    expect(judge(stateOf([source("doc:b")]), call).verdict).toBe("deny");
    expect(judge(stateOf(), { ...call, carried: [source("doc:b")] }).verdict).toBe("deny");
  });

  test.each([
    ["doc:a", "doc:a", true],
    ["doc:a", "doc:b", false],
    ["doc:*", "doc:a", false],
    ["doc:a", "doc:*", false],
    ["doc:*", "doc:*", false],
  ])("data read from %s and written to %s stays put: %s", (from, to, stays) => {
    expect(staysPut({ region: region(from) }, write(to))).toBe(stays);
  });

  test("an obstacle decides beside the budgets", () => {
    const verdict = (askable) =>
      judge(stateOf(), { obstacle: { code: "protected-path", askable } }).verdict;
    expect([verdict(true), verdict(false)]).toEqual(["ask", "deny"]);
  });
});

describe("approvals", () => {
  test("a grant covers the destinations and sources that were asked about, and no others", () => {
    const state = stateOf([source("doc:a", ASKS)]);
    const to = (name) => judge(state, { writes: [write(name)] });
    fold(state, grantsFor(to("out:a").findings, "first"));
    expect(to("out:a")).toMatchObject({ verdict: "allow", findings: [{ grantedBy: "first" }] });
    expect(to("out:b").verdict).toBe("ask");

    fold(state, [{ is: "restriction", restriction: source("doc:b", ASKS) }]);
    const again = to("out:a");
    expect(again.verdict).toBe("ask");
    fold(state, grantsFor(again.findings, "second"));
    expect(to("out:a").findings.map(({ grantedBy }) => grantedBy)).toEqual(["first", "second"]);
  });

  test("what `exec` or an obstacle asks for is never granted", () => {
    const { verdict, findings } = judge(stateOf(), {
      writes: [write("out:a")],
      exec: budget({ ask: ["out:*"] }),
      obstacle: { code: "protected-path", askable: true },
    });
    expect(verdict).toBe("ask");
    expect(grantsFor(findings, "request")).toEqual([]);
  });

  test("a firm finding decides, wherever it stands among askable ones", () => {
    const state = stateOf([source("doc:a", ASKS), source("doc:b")]);
    const { verdict, findings } = judge(state, { writes: [write("out:a")] });
    expect(verdict).toBe("deny");
    expect(originsOf(deciding(findings).map(({ restriction }) => restriction))).toEqual(["doc:b"]);
  });
});

describe("what the model may not see", () => {
  const [secret, open] = [source("doc:secret", []), source("doc:open")];
  const guess = (...restrictions) => read("doc:*", restrictions, { isGuess: true });
  const declassifies = { from: [region("db:*"), region("doc:*")], to: source("tool:count") };

  test.each([
    ["a read", { reads: [read("doc:secret", [open, secret])] }, "read"],
    ["a guess with no other outcome", { reads: [guess(secret)] }, "read"],
    [
      "a guess beside a read that may be shown",
      { reads: [guess(secret), read("doc:open", [open])] },
      "read",
    ],
    ["a tool's `pass`", { pass: secret }, "read"],
    ["revealing it", { carried: [open, secret], reveals: true }, "sealed"],
    ["handing it to a sub-agent", { carried: [secret], isolate: true }, "sealed"],
  ])("denies %s", (_, call, through) => {
    const judged = judge(stateOf(), call);
    expect(judged.verdict).toBe("deny");
    expect(told(judged)).toEqual([["not-displayable", "doc:secret", through]]);
  });

  test.each([
    ["a guess that may turn out well", { reads: [guess(open, secret)] }],
    ["a sealed source", { reads: [reading("doc:a", { seal: true })] }],
    ["a read that the caller seals", { reads: [read("doc:secret", [secret])], seal: true }],
    ["a declassifier's read", { reads: [read("doc:secret", [secret])], declassifies }],
    ["handing it to a tool", { carried: [secret] }],
    ["handing the prompt to a sub-agent", { carried: [source("prompt", [])], isolate: true }],
  ])("allows %s", (_, call) => {
    expect(judge(stateOf(), call)).toMatchObject({ verdict: "allow", findings: [] });
  });
});

describe("storage", () => {
  const open = ["display", "memory:*", "out:*"];
  const state = () => stateOf([source("doc:seen", open)]);
  const effects = (reads, writes, more) => {
    const judged = judge(state(), { reads, writes: writes.map((to) => write(to)), ...more });
    const names = (targets) => targets.map((target) => target.region.text);
    const { label, labelled, moved, bringsMore } = judged;
    return { label: originsOf(label), labelled: names(labelled), moved: names(moved), bringsMore };
  };

  test("a call that writes none has no label", () => {
    expect(effects([reading("memory:a", open)], ["out:a"])).toEqual({
      label: [],
      labelled: [],
      moved: ["memory:a"],
      bringsMore: false,
    });
  });

  test("an edit in place moves nothing, and is labelled with the conversation alone", () => {
    expect(effects([reading("memory:a", open)], ["memory:a"])).toEqual({
      label: ["doc:seen"],
      labelled: ["memory:a"],
      moved: [],
      bringsMore: false,
    });
  });

  test("a move takes its origin's restrictions along", () => {
    const reads = [reading("memory:a", open), reading("doc:free", ["*"])];
    expect(effects(reads, ["memory:a", "memory:b", "out:a"])).toEqual({
      label: ["doc:seen", "memory:a", "doc:free"],
      labelled: ["memory:a", "memory:b"],
      moved: ["memory:a"],
      bringsMore: true,
    });
  });

  test("a sealed value brings more than the conversation only if it is restricted", () => {
    const brings = (allowed) => effects([], ["memory:a"], { carried: [source("doc:a", allowed)] });
    expect(brings(open)).toMatchObject({ label: ["doc:seen", "doc:a"], bringsMore: true });
    expect(brings(["*"]).bringsMore).toBe(false);
  });
});

test.each([
  [{}, undefined],
  [{ isolate: true }, ["doc:seen"]],
  [{ carried: [source("doc:held")] }, ["doc:seen", "doc:held"]],
  [{ carried: [source("doc:held")], reveals: true }, undefined],
])("a child's budget, case %#", (call, origins) => {
  const { child } = judge(stateOf([source("doc:seen")]), call);
  expect(child && originsOf(child)).toEqual(origins);
});

describe("size", () => {
  const writes = (count) => many(count, (at) => write(`out:${at}`));
  const sources = (count, allowed) => {
    const one = source("doc:any", allowed);
    return many(count, (at) => one.with({ origin: region(`doc:${at}`), rule: { key: `${at}` } }));
  };
  const tooLarge = (message) =>
    expect.objectContaining({ code: "limit-exceeded", message: expect.stringContaining(message) });

  test("a denial stops at 32 findings", () => {
    const denied = judge(stateOf([source("doc:a")]), { writes: writes(40) });
    const hidden = judge(stateOf(), { reads: [read("doc:*", sources(40, []))] });
    expect([denied.findings.length, hidden.findings.length]).toEqual([32, 32]);
  });

  test("a firm finding is remembered while askable ones follow", () => {
    const state = stateOf([source("doc:firm"), ...sources(40, ASKS)]);
    const { verdict, findings } = judge(state, { writes: writes(1) });
    expect([verdict, findings.length]).toEqual(["deny", 32]);
  });

  test("a person is asked about every pair, and a firm finding after them still denies", () => {
    const state = stateOf([source("doc:a", { ask: ["out:*"] })]);
    const asked = judge(state, { writes: writes(40) });
    expect([asked.verdict, asked.findings.length]).toEqual(["ask", 40]);
    expect(judge(state, { writes: [...writes(40), write("db:a")] }).verdict).toBe("deny");
  });

  test("a call may join only so many of its own sources and destinations", () => {
    const carried = sources(limits.pairs / 100, ["*"]);
    expect(judge(stateOf(), { carried, writes: writes(100) }).verdict).toBe("allow");
    expect(() => judge(stateOf(), { carried, writes: writes(101) })).toThrow(
      tooLarge(`${limits.pairs} pairs`),
    );
  });

  test("a call may need approval for only so many pairs", () => {
    const state = stateOf(sources(limits.pairs / 1000, ASKS));
    expect(() => judge(state, { writes: writes(1001) })).toThrow(tooLarge(`${limits.pairs} pairs`));
  });

  test("a tool does not run if its result's label could not be stored", () => {
    const reads = [read("doc:*", sources(limits.restrictions + 1))];
    expect(() => judge(stateOf(), { reads })).toThrow(tooLarge("restrictions"));
  });
});
