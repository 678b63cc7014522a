import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createGuard, loadPolicy } from "@chaincaps/core";
import { afterAll, expect, test } from "vitest";
import { explainCall, explainDecision } from "./explain.ts";

const folder = mkdtempSync(join(tmpdir(), "chaincaps-notes-"));
afterAll(() => rmSync(folder, { recursive: true }));
writeFileSync(
  join(folder, "policy.yaml"),
  `version: 1
sources:
  prompt: { allow: "*", except: "large:*" }
  "url:*": [display, "url:$named", "url:$linked"]
  "db:*": { allow: "*", seal: true }
tools:
  refund: { writes: ["refund:{id}", { scope: "large:{id}", when: { amount: { over: 100 } } }] }
  inbox: { reads: { scope: "mail:private", when: { result.private: { is: true } } } }
  files: { writes: { scope: "large:x", when: { action: { not: view } } } }
  query: { reads: "db:x" }
  fetch: { reads: "url:{url}", writes: "url:{url}", cap: 2, unsent: raw }
  post: { writes: "url:{url}" }
  cache: { reads: "url:{url}" }
`,
);
const policy = loadPolicy(join(folder, "policy.yaml"));

const prompt = "Read https://docs.example/start";
const explain = (...steps) => explainCall(policy, { id: "why", prompt, steps });
const call = (tool, args, result?) => ({ tool, args, result });
const start = call("fetch", { url: "https://docs.example/start" }, "https://docs.example/next");
const url = "https://docs.example/next";
const doubtful = "https://git.example/a%2Fb";

// prettier-ignore
test.each([
  ["deny", /write "large:{id}" applies, as "amount is over 100" holds/, call("refund", { id: 1, amount: 777 })],
  ["deny", /"amount is over 100" is undecided/, call("refund", { id: 1, amount: "777" })],
  ["allow", /does not apply/, call("refund", { id: 1, amount: 77 })],
  ["allow", /read "mail:private" applies, as "result.private is true" holds/, call("inbox", {}, [{ private: false }, { private: true }])],
  ["deny", /is undecided/, call("query"), call("files", { action: "[[step:1]]" })],
  ["ask", /used up .*"cap: 2"/, start, start, start],
  ["deny", /the tool has no "cap"/, start, call("post", { url })],
  ["deny", /it gives "form", which "unsent"/, start, call("fetch", { url, raw: true, form: "777" })],
  ["deny", /no page .* links to exactly this URL/, start, call("fetch", { url: `${url}?777` })],
  ["allow", /counts as a write of url:https:\/\/git.example\/\*\*/, call("post", { url: doubtful })],
])("%s: %s", async (verdict, note, ...steps) => {
  const explanation = await explain(...steps);
  expect(explanation.verdict).toBe(verdict);
  expect(explanation.notes.map(({ message }) => message)).toContainEqual(expect.stringMatching(note));
  expect(JSON.stringify(explanation)).not.toMatch(/\b777\b/);
});

test("a plain call has no note", async () => {
  expect(await explain(start, call("fetch", { url, raw: true }))).toMatchObject({
    verdict: "allow",
    notes: [],
  });
});

test("an argument in doubt gets no edit that opens its whole host", async () => {
  const { code, edit, notes } = await explain(start, call("post", { url: doubtful }));
  expect([code, edit]).toEqual(["ambiguous-argument", undefined]);
  expect(notes[0].message).toContain("No edit is offered");
});

test("an edit for an earlier read in doubt says how much it covers", async () => {
  const { edit, notes } = await explain(
    call("cache", { url: doubtful }),
    call("refund", { id: 1, amount: 1 }),
  );
  expect(Object.keys(edit.sources)).toEqual(["url:*"]);
  expect(notes.at(-1).message).toMatch(/^The edit covers .*argument in doubt/);
});

test("a record alone cannot tell whether a condition held", async () => {
  const refund = { tool: "refund", args: { id: 1, amount: 777 } };
  const decision = await createGuard({ policy }).conversation("live").check(refund);
  expect(explainDecision(policy, decision).notes[0].message).toContain("holds or is undecided");
  expect(explainDecision(policy, decision, {}, refund).notes[0].message).toMatch(/holds\.$/);
});
