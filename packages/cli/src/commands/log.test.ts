import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readAuditLog } from "@chaincaps/audit";
import { expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { recordFilter } from "../log/filter.ts";
import { policy, runningGuard } from "../state.test-helpers.ts";

async function shadowLog() {
  const box = runningGuard({ mode: "shadow" });
  await box.ran("read", { name: "hr/pay" }, "a");
  await box.ran("send", { to: "eve@out.example" }, "a");
  await box.ran("send", { to: "ann@corp.example" }, "a");
  await box.ran("send", { to: "eve@out.example" }, "b");
  return { ...box, path: join(box.home, "audit.jsonl") };
}

test("it prints decisions with their reasons, or as whole records", async () => {
  const { run, json, write } = await shadowLog();
  const { code, stdout } = await run(["log", "--verdict", "deny"]);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^\S+Z {2}deny {3}\[a\] send to email:eve@out\.example .*not enforced/);
  expect(stdout).toContain("doc:hr/** (policy.yaml:3)");

  const records = await json("log", "--conversation", "a", "--last", "1");
  expect(records).toMatchObject([{ verdict: "ask" }]);
  expect(JSON.stringify(records[0].lineage)).toContain("doc:hr/pay");
  write("part.jsonl", JSON.stringify(records[0]));
  expect(await json("log", "part.jsonl")).toEqual(records);
});

test("filters", async () => {
  const decisions = [...readAuditLog((await shadowLog()).path)];
  const select = (values) => {
    const selects = recordFilter({ tool: [], verdict: [], code: [], ...values });
    return decisions.flatMap((decision, index) => (selects(decision) ? [index] : []));
  };
  expect(select({ tool: ["send"], conversation: "a" })).toEqual([1, 2]);
  expect(select({ verdict: ["ask,DENY"] })).toEqual([1, 2]);
  expect(select({ code: ["budget-exceeded"], verdict: ["deny"] })).toEqual([1]);
  expect(select({ origin: "HR/pay" })).toEqual([0, 1, 2]);
  expect(select({ destination: "@out.example" })).toEqual([1, 3]);
  expect(select({ since: "1h" })).toEqual([0, 1, 2, 3]);
  expect(select({ until: "1h" })).toEqual([]);
  expect(select({ since: "2999-01-01 10:00" })).toEqual([]);
  for (const since of ["01/02/2026", "2026-02-30", "5"]) {
    expect(() => select({ since })).toThrow("--since takes a time");
  }
  expect(() => select({ verdict: ["blocked"] })).toThrow("allow, ask or deny");
});

test("--summary counts by rule", async () => {
  const { stdout } = await (await shadowLog()).run(["log", "--summary"]);
  expect(stdout).toContain("4 calls: 2 allow, 1 ask, 1 deny.");
  expect(stdout).toContain("doc:hr/** (policy.yaml:3): budget-exceeded");
});

test("--policy shows the verdicts that would change", async () => {
  const { run, json, write } = await shadowLog();
  write("wider.yaml", policy.replace("display,", 'display, "email:*@corp.example",'));
  expect(await run(["log", "--policy", "policy.yaml"])).toMatchObject({
    code: 0,
    stdout: "0 of 4 verdicts would change.\n",
  });
  const { code, stdout } = await run(["log", "--policy", "wider.yaml"]);
  expect(code).toBe(1);
  expect(stdout).toMatch(/ask +-> allow +\[a\] send to email:ann@corp\.example\n1 of 4/);
  expect(await json("log", "--policy", "wider.yaml", "--tool", "send")).toMatchObject([
    { verdict: "allow", decision: { verdict: "ask" } },
  ]);
});

test("--policy counts apart the verdicts that a log cannot decide", async () => {
  const { run, json, write } = await shadowLog();
  write("named.yaml", policy.replace("display,", 'display, "email:$named",'));
  const { code, stdout } = await run(["log", "--policy", "named.yaml"]);
  expect([code, stdout]).toEqual([0, expect.stringMatching(/^0 of 4 .*\n2 more may/)]);
  expect(await json("log", "--policy", "named.yaml")).toMatchObject([
    { verdict: "deny", certain: false },
    { verdict: "ask", certain: false },
  ]);
});

test("--verify finds an edit, and with --head a cut", async () => {
  const { run, json, path } = await shadowLog();
  const [{ intact, logs }] = await json("log", "--verify");
  expect(intact).toBe(true);
  const text = readFileSync(path, "utf8");

  writeFileSync(path, text.replace('"deny"', '"allow"'));
  const edited = await run(["log", "--verify"]);
  expect([edited.code, edited.stdout]).toEqual([1, expect.stringContaining("audit.jsonl:2: ")]);
  writeFileSync(path, text.replace(/.*\n$/, ""));
  const cut = await run(["log", "--verify", "--head", logs[0].chains[0].head]);
  expect([cut.code, cut.stdout]).toEqual([1, expect.stringContaining("cut off")]);
});

test("a damaged line is named, and the others are still shown", async () => {
  const { run, path } = await shadowLog();
  writeFileSync(path, `{"vers\n${readFileSync(path, "utf8")}`);
  const { code, stdout, stderr } = await run(["log", "--json"]);
  expect([code, stdout.trim().split("\n").length]).toEqual([1, 4]);
  expect(stderr).toContain("audit.jsonl:1: ");
});

test.each([
  ["log", "does not exist"],
  ["log --verify --tool send", "leave out --tool"],
  ["log --summary --verify", "exclude each other"],
])("`%s` exits with 2", async (line, reason) => {
  const { code, stderr } = await sandbox().run(line.split(" "));
  expect([code, stderr]).toEqual([2, expect.stringContaining(reason)]);
});
