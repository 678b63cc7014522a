import { expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";

const policy = `version: 1
sources:
  "db:salaries": { allow: [display, "email:$named"], ask: "email:*@corp.example" }
  "db:keys": { allow: "email:vault@corp.example", seal: true }
  "ticket:*": []
  "ticket:\${me}/*": [display]
tools:
  query: { reads: "db:{table}" }
  ticket: { reads: "ticket:{result.owner}/{id}" }
  mail: { writes: "email:{to}" }
`;
const query = (table) => ({ tool: "query", args: { table }, result: "91000" });
const mail = (to, more = {}) => ({ tool: "mail", args: { to, body: "x" }, ...more });
const lines = (...cases) => cases.map((one) => JSON.stringify(one)).join("\n");

async function run(content, flags = ["--json"]) {
  const box = sandbox({ "policy.yaml": policy, "cases.jsonl": content });
  const done = await box.run(["replay", "--policy", "policy.yaml", ...flags, "cases.jsonl"]);
  const verdicts = () =>
    done.stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).steps.map((step) => step.verdict));
  return { ...done, verdicts };
}

test("each case starts clean, with its own prompt and variables", async () => {
  const ticket = (owner) => ({ tool: "ticket", args: { id: 1 }, result: { owner } });
  const { code, verdicts } = await run(
    lines(
      { id: "a", prompt: "Tell a@b.example.", steps: [query("salaries"), mail("a@b.example")] },
      { id: "b", steps: [query("salaries"), mail("a@b.example"), mail("c@corp.example")] },
      { id: "c", other: 1, steps: [mail("a@b.example")] },
      { id: "d", vars: { me: "ann" }, steps: [ticket("bob"), mail("a@b.example"), ticket("ann")] },
    ),
  );
  expect(verdicts()).toEqual([
    ["allow", "allow"],
    ["allow", "deny", "ask"],
    ["allow"],
    ["deny", "allow", "allow"],
  ]);
  expect(code).toBe(0);
});

test("a step can pass on an earlier step's handle", async () => {
  const send = (to) => ({ tool: "mail", args: { to, body: "Key: [[step:1]]" } });
  const steps = [query("keys"), send("vault@corp.example"), send("x@corp.example")];
  expect((await run(lines({ id: "a", steps }))).verdicts()).toEqual([["allow", "allow", "deny"]]);
});

test("an unexpected verdict exits 1 and shows the deciding line", async () => {
  const steps = [query("salaries"), mail("a@b.example", { expect: "allow" })];
  const { code, stdout } = await run(lines({ id: "leak", steps }), []);
  expect(code).toBe(1);
  expect(stdout).toContain("FAIL leak");
  expect(stdout).toContain("<- expected allow");
  expect(stdout).toContain("may not reach email:a@b.example. (policy.yaml:3)");
});

test("reads UTF-16 with CRLF and blank lines", async () => {
  const one = JSON.stringify({ id: "é", steps: [mail("a@b.example")] });
  const { verdicts } = await run(Buffer.from(`\ufeff${one}\r\n\r\n${one}\r\n`, "utf16le"));
  expect(verdicts()).toEqual([["allow"], ["allow"]]);
});

test.each([
  ['{"id":"a","steps":[]}\n{"id": 91000', "cases.jsonl:2: this line is not JSON"],
  ['{"id":"a","steps":[{"tool":"mail","expect":"alow"}]}', 'step 1: "expect" must be'],
  ['{"id":"a"}', '"steps" must be a list'],
  ["", "holds no cases"],
])("bad input exits 2 with its place: %#", async (content, message) => {
  const { code, stdout, stderr } = await run(content);
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(message);
  expect(stderr).not.toMatch(/(?<![\da-f])91000\b/);
});

test("a sub-agent's steps are printed beneath their call, and decide the exit code", async () => {
  const steps = [
    { ...query("keys"), steps: [query("salaries"), mail("a@b.example", { expect: "allow" })] },
    { tool: "other", expected: "deny", steps: [mail("a@b.example")] },
  ];
  const { code, stdout, stderr } = await run(lines({ id: "nested", steps }), []);
  expect(code).toBe(1);
  expect(stdout).toMatch(/^ {4}1\/2 {2}deny .*<- expected allow$/m);
  expect(stdout).toMatch(/^ {4}2\/1 {2}- .*not reached: Step 2 did not run\.$/m);
  expect(stderr).toContain('cases.jsonl:1: step 2: "expected" is ignored here. Write "expect".');
});

test("explain --inside judges a call as a sub-agent's", async () => {
  const box = sandbox({ "policy.yaml": `${policy}  helper: {}\n` });
  const explain = (task) =>
    box.run([
      ...["explain", "--policy", "policy.yaml", "--after", 'query {"table":"salaries"}'],
      ...["--prompt", "Tell a@b.example", "--inside", task, "mail", '{"to":"a@b.example"}'],
    ]);
  expect((await explain("helper")).stdout).toContain("allow: mail");
  expect((await explain("other")).stdout).toContain("deny: other [unknown-tool]");
});
