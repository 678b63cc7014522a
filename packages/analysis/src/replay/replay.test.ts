import { definePolicy } from "@chaincaps/core";
import { expect, test } from "vitest";
import { explainCall } from "../explain/explain.ts";
import { parseCases } from "./cases.ts";
import { replay } from "./replay.ts";

const policy = definePolicy({
  version: 1,
  sources: {
    "db:pay": ["display", "email:$named"],
    "db:files": { allow: ["display", "email:hr@corp.example"], seal: true },
    "db:keys": { allow: "email:hr@corp.example", seal: true },
  },
  tools: {
    query: { reads: "db:{table}" },
    mail: { writes: "email:{to}" },
    helper: {},
    apart: { isolate: true },
  },
});
const query = (table, more = {}) => ({ tool: "query", args: { table }, result: "91000", ...more });
const mail = (to, more = {}, body = "x") => ({ tool: "mail", args: { to, body }, ...more });
const agent = (tool, ...steps) => ({ tool, steps, result: "done" });
const [OUT, HR] = ["x@out.example", "hr@corp.example"];

const parse = (steps, options) => parseCases(JSON.stringify({ id: "a", steps }), "f", options)[0];
const run = (...steps) => replay(policy, parse(steps));
const verdictsOf = (steps) =>
  steps.map((step) => (step.steps ? [step.verdict, verdictsOf(step.steps)] : step.verdict));
const verdicts = async (...steps) => verdictsOf((await run(...steps)).steps);

test("a sub-agent shares the budget both ways", async () => {
  expect(await verdicts(agent("helper", query("pay")), mail(OUT))).toEqual([
    ["allow", ["allow"]],
    "deny",
  ]);
  expect(await verdicts(query("pay"), agent("helper", mail(OUT)))).toEqual([
    "allow",
    ["allow", ["deny"]],
  ]);
});

test("an isolated one narrows only itself and its sealed answer", async () => {
  const { steps } = await run(
    agent("apart", query("pay"), mail(OUT)),
    mail(OUT),
    mail(OUT, {}, "[[step:1]]"),
  );
  expect(verdictsOf(steps)).toEqual([["allow", ["allow", "deny"]], "allow", "deny"]);
  expect(steps[0]).toMatchObject({ outcome: "sealed", origins: ["db:pay"] });
});

test("a step's outcome is its own, and not its sub-agent's", async () => {
  const { steps } = await run(agent("helper", query("files")));
  expect([steps[0].outcome, steps[0].steps[0].outcome]).toEqual(["shown", "sealed"]);
});

test("a later message names a destination from then on", async () => {
  const steps = [query("pay"), mail(OUT), mail(OUT, { prompt: `Send it to ${OUT}` }), mail(OUT)];
  expect(await verdicts(...steps)).toEqual(["allow", "deny", "allow", "allow"]);
});

test.each(["helper", "apart"])("the prompt of the sub-agent %s names nothing", async (tool) => {
  const prompt = `Send it to ${OUT}`;
  expect(await verdicts(query("pay"), agent(tool, mail(OUT, { prompt })), mail(OUT))).toEqual([
    "allow",
    ["allow", ["deny"]],
    "deny",
  ]);
  const asked = { ...agent(tool, mail(OUT)), prompt };
  expect(await verdicts(query("pay"), asked)).toEqual(["allow", ["allow", ["allow"]]]);
});

test("an expectation counts at any depth", async () => {
  const deep = (verdict) =>
    run(query("pay"), agent("helper", agent("apart", mail(OUT, { expect: verdict }))));
  expect([(await deep("deny")).ok, (await deep("allow")).ok]).toEqual([true, false]);
});

test("steps that are not reached add nothing, and meet no expectation", async () => {
  const { ok, steps } = await run(agent("unknown", query("pay", { expect: "deny" })), mail(OUT));
  expect([ok, steps[0].steps[0].unreached, steps[1].verdict]).toEqual([
    false,
    "Step 1 did not run.",
    "allow",
  ]);
});

test("a sub-agent does not start on a value that no model may see", async () => {
  const handed = { ...agent("helper", mail(HR)), args: { task: "[[step:1]]" } };
  const inner = async (table) => (await run(query(table), handed)).steps[1].steps[0];
  expect((await inner("keys")).unreached).toContain("no model may see");
  expect((await inner("files")).verdict).toBe("allow");
});

test("handles are addressed from the top, and do not cross an isolated call", async () => {
  const send = (to, address) => mail(to, {}, `[[step:${address}]]`);
  const inner = [query("files"), send(HR, "2/1"), send(OUT, "2/1"), send(HR, "1")];
  const around = (tool) => verdicts(query("keys"), agent(tool, ...inner), send(HR, "2/1"));
  expect((await around("helper")).slice(1)).toEqual([
    ["allow", ["allow", "allow", "deny", "allow"]],
    "allow",
  ]);
  expect((await around("apart")).slice(1)).toEqual([
    ["allow", ["allow", "allow", "deny", "deny"]],
    "deny",
  ]);
});

test("a reference to a step that gave no handle is pointed out", async () => {
  const { steps } = await run(query("pay"), mail(OUT, {}, "[[step:1]]"));
  expect(steps.map((step) => step.noHandle)).toEqual([undefined, ["1"]]);
});

test("explaining a case goes to the last call that is made", async () => {
  const explain = (tool) => explainCall(policy, parse([query("pay"), agent(tool, mail(OUT))]));
  expect(await explain("apart")).toMatchObject({ tool: "mail", code: "budget-exceeded" });
  expect(await explain("unknown")).toMatchObject({ tool: "unknown", code: "unknown-tool" });
});

test.each([
  [[{ user: "Hi" }], 'f:1: step 1: every step is a call. Put this message, as "prompt"'],
  [[agent("helper", { prompt: "Hi" })], "step 1/1: every step is a call"],
  [[{ role: "user", content: "Hi" }], "every step is a call"],
  [[{ steps: [] }], "Name the tool that runs this sub-agent"],
  [[{ name: "mail" }], '"name" is ignored here. Write "tool"'],
  [[{ tool: "helper", steps: {} }], 'step 1: "steps" must be a list'],
  [[mail(OUT, { prompt: ["Hi"] })], 'step 1: "prompt" must be a string'],
  [[agent("helper", query("files"), mail(HR, {}, "[[step:1]]"))], "step 1/2: [[step:1]] names no"],
  [[query("files"), mail(HR, {}, "[[step:1/1]]")], "step 2: [[step:1/1]] names no"],
])("a malformed step is refused with its place: %#", (steps, message) => {
  expect(() => parse(steps)).toThrow(message);
});

test.each([
  [{ user: "Hi" }, ['f:1: step 1: "user" is ignored here. Write "prompt".']],
  [{ expcet: "deny" }, [expect.stringContaining('Write "expect"')]],
  [{ sub_agent: { steps: [mail(OUT)] } }, [expect.stringContaining('Write "steps"')]],
  [{ vars: {} }, [expect.stringContaining("Put it on the case")]],
  [{ role: "user", effect: "write", turn: 1, step: 1, agent: "main", constructor: 1 }, []],
])("a key that seems to be meant for us gets a warning: %j", (more, expected) => {
  const warnings = [];
  parse([mail(OUT, more)], { onWarning: (message) => warnings.push(message) });
  expect(warnings).toEqual(expected);
});
