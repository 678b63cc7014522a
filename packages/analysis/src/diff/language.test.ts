import { definePolicy } from "@chaincaps/core";
import { expect, test } from "vitest";
import { replay } from "../replay/replay.ts";
import { diffPolicies } from "./diff.ts";

const policyOf = ({ budget = [], sources, tools, ...more }) =>
  definePolicy({
    version: 1,
    ...more,
    sources: { "db:hr": ["display", ...budget], ...sources },
    tools: { query: { reads: "db:hr" }, ...tools },
  });

const refund = (when) => ({
  budget: ["refund:*"],
  tools: { refund: { writes: ["refund:{id}", { scope: "large:{id}", when }] } },
});
const trusting = (role, trusted) => ({
  budgets: { trusted },
  budget: ["url:$known", "url:$readers"],
  tools: {
    query: {
      reads: "db:hr",
      [role]: { scope: "url:{result.link}", when: { "result.by": { within: "trusted" } } },
    },
    fetch: { writes: "url:{url}" },
  },
});
const browse = (manifest, { linked = ["url:$linked"], url = {} } = {}) => ({
  kinds: { url },
  sources: { "url:*": ["display", "url:$named", "url:$known", ...linked] },
  tools: {
    fetch: { reads: "url:{url}", writes: "url:{url}", ...manifest },
    bookmarks: { vouches: "url:{result.url}" },
  },
});
const writing = (writes, more = {}) => ({ ...more, tools: { put: { writes } } });
const issue = (filter) =>
  writing(["repo:{name}", `url:{text|${filter}}`], { budget: ["repo:$named"] });
const capped = (cap) => ({ tools: { ping: { cap }, put: { writes: "out:{id}", cap } } });
const releasing = (output) => ({
  sources: { "db:hr": { allow: [], seal: true } },
  tools: {
    mean: { declassifies: { from: "db:hr", to: ["display", "out:*"], output } },
    hotels: { vouches: "hotel:{result.name}" },
    put: { writes: "out:x" },
  },
});
const kind = (to, ...budget) => writing("to:{to}", { kinds: { to }, budget });
const barring = (to) =>
  writing("to:{to}", { kinds: { to }, sources: { prompt: { allow: "*", except: "to:+1900*" } } });
const [ann, bob] = ["email:ann@corp.example", "email:bob@corp.example"];
const based = { kinds: { file: { base: "/work" } }, budget: ["file:/work/**"] };

// prettier-ignore
const widenings = [
  ["a higher threshold", refund({ n: { over: 100 } }), refund({ n: { over: 100.5 } })],
  ["one more harmless action", refund({ a: { not: "view" } }), refund({ a: { not: ["view", "list"] } })],
  ["one less harmful action", refund({ a: { is: ["cut", "burn"] } }), refund({ a: { is: "cut" } })],
  ["a second condition", refund({ n: { over: 1 } }), refund({ n: { over: 1 }, a: { is: "x" } })],
  ["a condition on a write", writing("out:x"), writing({ scope: "out:x", when: { a: { is: 1 } } })],
  ["one less word", refund({ a: { has: ["cut", "burn"] } }), refund({ a: { has: "cut" } })],
  ["one text in place of all", writing(["url:{text?|links}", "url:{*|values|links}"]), writing("url:{text?|links}")],
  ["a narrower within", refund({ by: { within: [ann, bob] } }), refund({ by: { within: ann } })],
  ["a condition on a read", writing("out:x"), { tools: { ...writing("out:x").tools, query: { reads: { scope: "db:hr", when: { a: { is: 1 } } } } } }],
  ["one more sender who vouches", trusting("vouches", [ann]), trusting("vouches", [ann, bob])],
  ["one more author whose readers count", trusting("readers", [ann]), trusting("readers", [ann, bob])],
  ["a raised cap", capped(3), capped(5)],
  ["a removed cap", capped(0), capped(undefined)],
  ["a raised cap on a tool that restricts itself", browse({ cap: 20 }), browse({ cap: 21 })],
  ["$linked", browse({ cap: 9 }, { linked: [] }), browse({ cap: 9 })],
  ["unsent", browse({ cap: 9 }), browse({ cap: 9, unsent: "raw" })],
  ["linkedFromKnown", browse({ cap: 9 }), browse({ cap: 9 }, { url: { linkedFromKnown: true } })],
  ["a renderer", writing("url:{text|links}"), writing("url:{text|links:github}")],
  ["a renderer beside a write that must be named", issue("links"), issue("links:github")],
  ["a wider output", releasing("number"), releasing(undefined)],
  ["one more answer", releasing(["a"]), releasing(["a", "b"])],
  ["any text for a known name", releasing("hotel:$known"), releasing(undefined)],
  ["folded case", kind({}, "to:a"), kind({ case: "fold" }, "to:a")],
  ["phone", kind({}, "to:+12025550100"), kind({ phone: true }, "to:+12025550100")],
  ["iban", kind({}, "to:$named"), kind({ iban: true }, "to:$named")],
  ["uuid", kind({}, "to:$named"), kind({ uuid: true }, "to:$named")],
  ["an exception that spacing escapes", barring({ phone: true }), barring({})],
  ["no after", kind({ after: "to '" }, "to:$named"), kind({}, "to:$named")],
  ["one more after", kind({ after: "to '" }, "to:$named"), kind({ after: ["to '", "as"] }, "to:$named")],
  ["a base", writing("file:{path}", { budget: based.budget }), writing("file:{path}", based)],
  ["a folder where there is no base", writing("file:{path}"), writing("file:{path|in:dir}")],
];

async function outcomeOf(policy, [example]) {
  const { verdict, outcome } = (await replay(policy, example)).steps.at(-1);
  return { verdict, outcome };
}

test.each(widenings)("%s opens a flow, and undoing it only closes", async (_, older, newer) => {
  const [before, after] = [policyOf(older), policyOf(newer)];
  const { opened, closed, unshown } = await diffPolicies(before, after);
  expect(opened).not.toEqual([]);
  expect({ closed, unshown }).toEqual({ closed: [], unshown: undefined });
  for (const change of opened) {
    const now = await outcomeOf(after, change.chain);
    expect(now.verdict).toBe(change.after);
    expect(await outcomeOf(before, change.chain)).not.toEqual(now);
  }
  expect((await diffPolicies(after, before)).closed.length).toBe(opened.length);
});

const diff = (older, newer) => diffPolicies(policyOf(older), policyOf(newer));

test("a dropped folder lets a path pass for one beneath the base", async () => {
  const { opened } = await diff(writing("file:{p|in:dir}", based), writing("file:{p}", based));
  expect(opened[0].chain[0].steps.at(-1).args).toEqual({ p: "other", dir: "/" });
});

test("a new cap closes further calls, and opens $linked", async () => {
  expect(await diff(browse({}), browse({ cap: 9 }))).toMatchObject({
    opened: [{ destination: "url:$linked", before: "deny", after: "allow" }],
    closed: [{ tool: "fetch", cap: 9, before: "allow", after: "ask" }],
  });
});

test("a high cap is described, for each tool", async () => {
  const { opened } = await diff(capped(1e6), capped(2e6));
  expect(opened.map(({ tool, cap, chain }) => [tool, cap, chain[0].steps.length])).toEqual([
    ["ping", 1e6, 2],
    ["put", 1e6, 2],
  ]);
});

test("a change that moves no flow is still named", async () => {
  expect(await diff(kind({}, "to:*"), kind({ digest: true }, "to:*"))).toEqual({
    opened: [],
    closed: [],
    unshown: ["kinds.to"],
  });
});
