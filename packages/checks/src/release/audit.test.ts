import { writeFileSync } from "node:fs";
import { auditLog, readAuditLog, readAuditRecords, verifyAuditLog } from "@chaincaps/audit";
import { describe, expect, onTestFinished, test } from "vitest";
import { machine } from "./host.test-helpers.ts";
import { attempt, officeGuard, send } from "./office.test-helpers.ts";
import { releases } from "./releases.test-helpers.ts";

describe.each(releases)("the audit log of $name", ({ path, text, json }) => {
  const { records, heads } = json("kept.json")["audit.jsonl"];
  const policy = text("policy.yaml");

  function open(content = text("audit.jsonl")) {
    const user = machine(path("policy.yaml"));
    onTestFinished(user.remove);
    const log = user.path("home/audit.jsonl");
    writeFileSync(log, content);
    return { ...user, log };
  }

  test("it verifies, unless it was edited", () => {
    expect(verifyAuditLog(open().log, { heads })).toMatchObject({ intact: true, records });
    const edited = text("audit.jsonl").replace('"verdict":"deny"', '"verdict":"allow"');
    expect(verifyAuditLog(open(edited).log).intact).toBe(false);
  });

  test("it is read whole, and names its policy by today's hash", () => {
    const decisions = [...readAuditLog(open().log)];
    expect([...readAuditRecords(open().log)]).toHaveLength(records);
    expect(decisions.findLast(({ conversation }) => conversation === "file")).toMatchObject({
      policy: officeGuard(policy).policy.hash,
      code: "budget-exceeded",
      destinations: ["email:eve@evil.example"],
      lineage: [{ origin: "prompt" }, { origin: "file:/srv/work/plan.md" }],
    });
  });

  test("it can be appended to", async () => {
    const { log } = open();
    const onDecision = auditLog(log);
    const conversation = officeGuard(policy, { onDecision }).conversation("new");
    expect(await attempt(conversation, send("bob@corp.example"))).toBe("ran");
    onDecision.close();
    expect(verifyAuditLog(log, { heads })).toMatchObject({ intact: true, records: records + 1 });
  });

  test("it is judged again: alike under its policy, and otherwise under a looser one", () => {
    const user = open();
    expect(user.run("log", "--policy", "policy.yaml", "--json")).toMatchObject({
      status: 0,
      stdout: "",
    });
    writeFileSync(user.path("next.yaml"), policy.replace("*@corp.example", "*"));
    const { status, stdout } = user.run("log", "--policy", "next.yaml", "--json");
    expect(status).toBe(1);
    const judged = stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    expect(judged.filter(({ verdict, decision }) => verdict !== decision.verdict)).toMatchObject([
      { verdict: "allow", decision: { destinations: ["email:eve@evil.example"] } },
    ]);
  });
});
