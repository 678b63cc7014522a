import { definePolicy } from "@chaincaps/core";
import { expect, test } from "vitest";
import { tool } from "../office.test-helpers.ts";
import { checkPolicy } from "./check.ts";

async function findingsOf(policy, ...tools) {
  const { findings } = await checkPolicy(definePolicy({ version: 1, ...policy }), { tools });
  return findings.map(({ severity, code, message }) => `${severity} ${code}: ${message}`);
}

const properties = {
  id: { type: "string" },
  amount: { type: "integer" },
  action: { type: "string", enum: ["view", "delete"] },
};
const record = { name: "update_record", inputSchema: { properties, required: ["id"] } };
const testing = (when) => [
  {
    sources: { "record:*": "display" },
    tools: { update_record: { reads: "record:{id}", writes: { scope: "record:{id}", when } } },
  },
  record,
];
const adding = (folder) => [
  {
    sources: { "file:**": "display" },
    tools: { stage: { reads: `file:{files|in:${folder}}`, writes: `file:{files|in:${folder}}` } },
  },
  tool("stage", "repo_path, files[]"),
];
const releasing = (output) => [
  {
    sources: { "db:pay": { allow: "display", seal: true } },
    tools: {
      query: { reads: "db:pay" },
      mean: { declassifies: { from: "db:pay", to: "display", output } },
    },
  },
];
const naming = (password, budget = ["display", "password:$named"]) => [
  {
    kinds: { password },
    sources: { prompt: budget },
    tools: { set: { writes: "password:{to}" } },
  },
];
const browsing = (manifest, kinds = {}) => [
  {
    kinds,
    sources: { "url:*": ["display", "url:$named", "url:$linked"] },
    tools: { fetch_url: { reads: "url:{url}", writes: "url:{url}", ...manifest } },
  },
  tool("fetch_url", "url, max_length?"),
];
const writing = (kind) => [
  { sources: { "db:*": ["display", "repo:*"] }, tools: { put: { writes: `${kind}:{name}` } } },
];
const vouching = [
  {
    sources: { "mail:*": ["display", "url:$known"] },
    tools: { inbox: { reads: "mail:inbox", vouches: "url:{result.body|links}" } },
  },
];

test.each([
  ["a threshold", testing({ amount: { over: 100 } })],
  ["a tool whose only write is conditional", testing({ action: { not: "view" } })],
  ["a path in a folder", adding("repo_path")],
  ["a declassifier with an output", releasing("number")],
  ["a secret that follows given words", naming({ digest: true, after: "password to '" })],
  ["a secret that asks", naming({ digest: true }, { allow: "display", ask: "password:$named" })],
  ["a vouch from any sender", vouching],
])("nothing is said of %s", async (_, given) => {
  expect(await findingsOf(...given)).toEqual([]);
});

// prettier-ignore
test.each([
  [/^error unknown-argument: The condition .*"amont"/, testing({ amont: { over: 100 } })],
  [/^error unknown-argument: .*"folder"/, adding("folder")],
  [/^warning dead-condition: .*"id" is of type string/, testing({ id: { over: 100 } })],
  [/^warning dead-condition: .*"amount" is of type integer/, testing({ amount: { is: "5" } })],
  [/^error dead-condition: .*never "delte"/, testing({ action: { is: "delte" } })],
  [/^warning dead-condition: .*never "list"/, testing({ action: { not: ["view", "list"] } })],
  [/^warning misspelled-kind: put .*"rpeo"/, writing("rpeo")],
  [/^warning unbounded-release: .*"output"/, releasing(undefined)],
  [/^warning named-secret: .*any word/, naming({ digest: true })],
  [/^warning unusable-link: .*serves no tool/, browsing({})],
  [/^warning unusable-link: .*"max_length"/, browsing({ cap: 9 })],
  [/^warning unknown-argument: "unsent" .*"raw"/, browsing({ cap: 9, unsent: "raw" })],
  [/^warning linked-pages: .*"linkedFromKnown"/, browsing({ cap: 9 }, { url: { linkedFromKnown: true } })],
])("%s", async (expected, given) => {
  expect(await findingsOf(...given)).toContainEqual(expect.stringMatching(expected));
});

test("a kind that only looks a little like another is no misspelling", async () => {
  expect((await findingsOf(...writing("memo"))).join()).not.toContain("misspelled-kind");
});

test("$linked that works is named once, with what it gives away", async () => {
  expect(await findingsOf(...browsing({ cap: 9, unsent: "max_length" }))).toEqual([
    expect.stringMatching(/^warning linked-pages: .*which links are followed.*\(fetch_url: 9\)/),
  ]);
});
