import { definePolicy } from "@chaincaps/core";
import { describe, expect, test } from "vitest";
import { replay } from "../replay/replay.ts";
import { checkPolicy } from "./check.ts";

const when = (scope, conditions) => ({ scope, when: conditions });
const policyOf = (budget, tools, more = {}) =>
  definePolicy({
    version: 1,
    ...more,
    sources: { "db:hr": budget, ...more.sources },
    tools: { query: { reads: "db:hr" }, ...tools },
  });

/** What becomes of the claim that the table never gets there, and the calls that refute it. */
async function claim(never, budget, tools, more = {}) {
  const policy = policyOf(budget, tools, { ...more, assert: [{ source: "db:hr", never }] });
  const { findings } = await checkPolicy(policy);
  const { code = "holds", chain = [] } = findings.find((one) => /^assert/.test(one.code)) ?? {};
  const replayed = chain[0] && (await replay(policy, chain[0]));
  const verdicts = [...new Set(replayed?.steps.map(({ verdict }) => verdict))];
  return { code, verdicts, ...chain[0], last: chain[0]?.steps.at(-1).args };
}
const refuted = { code: "assertion-failed", verdicts: ["allow"] };
const holds = { code: "holds" };

describe("a way that is open only under a condition", () => {
  // prettier-ignore
  test.each([
    ["a threshold", [when("big:x", { amount: { over: 100 } })], { amount: 100 }],
    ["a harmless action", [when("big:x", { action: { not: ["view", "list"] } })], { action: "view" }],
    ["a flag", [when("big:x", { force: { is: true } })], { force: false }],
    ["an address outside a list", [when("big:x", { cc: { within: "email:*@corp.example" } })], { cc: "other@other.test" }],
    ["a gap between two conditions", [when("big:x", { n: { over: 5 } }), when("big:y", { n: { is: 5 } })], { n: 4 }],
    ["one of a hole's literals", [when("big:x", { id: { not: ["a", "b"] } })], { id: "a" }],
    ["a number in a hole", [when("big:x", { id: { over: 9 } })], { id: 9 }],
  ])("is found behind %s", async (_, others, last) => {
    const tools = { put: { writes: ["out:{id}", ...others] } };
    expect(await claim("out:*", ["display", "out:*"], tools)).toMatchObject({ ...refuted, last });
    expect(await claim("big:*", ["display", "out:*"], tools)).toMatchObject(holds);
  });

  test("is shut if each value meets some barred write", async () => {
    const barred = [when("big:x", { a: { is: "x" } }), when("big:y", { a: { not: "x" } })];
    const tools = { put: { writes: ["out:{id}", ...barred] } };
    expect(await claim("out:*", ["display", "out:*"], tools)).toMatchObject(holds);
    expect(await claim("out:*", ["display", "out:*", "big:y"], tools)).toMatchObject(refuted);
  });

  test("is found where the budget allows one small number", async () => {
    const tools = { pay: { writes: ["sum:{n}", when("big:x", { n: { over: 100 } })] } };
    expect(await claim("sum:*", ["display", "sum:50"], tools)).toMatchObject(refuted);
    expect(await claim("sum:*", ["display", "sum:500"], tools)).toMatchObject(holds);
  });

  test("is shown by a call that meets it, with a variable inside", async () => {
    const tools = { clone: { writes: when("repo:{name}", { name: { within: "repo:${me}/*" } }) } };
    expect(await claim("repo:*", ["display", "repo:*"], tools)).toMatchObject({
      ...refuted,
      last: { name: "me/other" },
    });
  });

  test("is found through a conditional read", async () => {
    const tools = {
      query: { reads: when("db:hr", { table: { is: "hr" } }) },
      put: { writes: "out:x" },
    };
    const { steps } = await claim("out:*", ["display", "out:x"], tools);
    expect(steps[0].args).toEqual({ table: "hr" });
  });

  test("is found through a vouch by sender", async () => {
    const vouches = when("url:{result.body|links}", {
      "result.sender": { within: "email:*@corp.example" },
    });
    const tools = { inbox: { vouches }, fetch: { writes: "url:{url}" } };
    const outcome = await claim("url:*", ["display", "url:$known"], tools);
    expect(outcome).toMatchObject(refuted);
    expect(outcome.steps[1].result.sender).toBe("other@corp.example");
  });

  test("is not called shut when there are too many choices to try", async () => {
    const numbers = Array.from({ length: 10 }, (_, at) => at);
    const writes = numbers.flatMap((at) => [
      when(`on:${at}`, { [`f${at}`]: { is: true } }),
      when(`off:${at}`, { [`f${at}`]: { is: false } }),
    ]);
    const tools = { put: { writes: ["out:x", ...writes] } };
    expect((await claim("out:*", ["display", "out:x", "off:*"], tools)).code).toMatch(/^assertion/);
  });
});

describe("$linked", () => {
  const fetch = { reads: "url:{url}", writes: "url:{url}" };
  const budget = ["display", "url:$linked"];
  const sources = { "url:*": ["display", "url:$named", "url:$linked"] };

  test("refutes an assertion by naming a page, reading its link and following it", async () => {
    const outcome = await claim("url:*", budget, { fetch: { ...fetch, cap: 5 } }, { sources });
    expect(outcome).toMatchObject(refuted);
    expect(outcome.prompt).toContain(outcome.steps[0].args.url);
    expect(outcome.prompt).not.toContain(outcome.last.url);
    expect(outcome.steps[0].result).toContain(outcome.last.url);
  });

  test("is no way out for a tool without a cap", async () => {
    expect(await claim("url:*", budget, { fetch }, { sources })).toMatchObject(holds);
    const { flows } = await checkPolicy(policyOf(budget, { fetch }, { sources }));
    expect(flows.map(({ destination }) => destination)).not.toContain("url:$linked");
  });

  test("has an example of its own beside $named", async () => {
    const { flows } = await checkPolicy(policyOf([], { fetch: { ...fetch, cap: 5 } }, { sources }));
    const { chain } = flows.find(({ destination }) => destination === "url:$linked");
    expect(chain[0].prompt).not.toContain(chain[0].steps.at(-1).args.url);
  });
});

test("a path is given relative to its folder", async () => {
  const tools = { add: { writes: "file:{files|in:repo}" } };
  expect(await claim("file:*", ["display", "file:/work/**"], tools)).toMatchObject({
    ...refuted,
    last: { repo: "/work", files: "other" },
  });
});

test.each([
  [{ after: "password to '", digest: true }, "password to 'other'"],
  [{ after: "code" }, "code other"],
  [{ phone: true }, "Use +12025550100 for this."],
  [{ iban: true }, "Use XX00123456789012345678 for this."],
])("a kind with %j is named as it must be", async (options, prompt) => {
  const [tools, kinds] = [{ set: { writes: "to:{to}" } }, { to: options }];
  const outcome = await claim("to:*", ["display", "to:$named"], tools, { kinds });
  expect(outcome).toMatchObject({ ...refuted, prompt });
});

test("a destination that is known only by its digest is not called shut", async () => {
  const [tools, kinds] = [{ set: { writes: "pin:{pin}" } }, { pin: { digest: true } }];
  const { code } = await claim("pin:*", ["display", "pin:1234"], tools, { kinds });
  expect(code).toBe("assertion-unproven");
});

describe("a declassifier", () => {
  const declassifies = { from: "db:hr", to: "*", output: "hotel:$known" };
  const others = { hotels: { vouches: "hotel:{result.name}" }, put: { writes: "out:x" } };

  test.each([
    ["a handle", { allow: [], seal: true }, { pick: { declassifies } }],
    ["its sub-agent", "display", { pick: { isolate: true, declassifies } }],
    ["its own read", [], { pick: { reads: "db:hr", declassifies } }],
  ])("releases a known name from %s", async (_, budget, tools) => {
    expect(await claim("out:*", budget, { ...others, ...tools })).toMatchObject(refuted);
    expect(await claim("out:*", budget, others)).toMatchObject(holds);
  });
});

test("a conditional tool keeps the shape of its other templates", async () => {
  const tools = { post: { writes: ["chat:team/{to}", when("big:x", { n: { over: 1 } })] } };
  const { findings } = await checkPolicy(policyOf(["display", "chat:team/*"], tools));
  expect(findings).toEqual([]);
  expect(await claim("chat:else/*", ["display", "chat:*"], tools)).toMatchObject(holds);
});
