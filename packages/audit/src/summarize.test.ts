import { expect, test } from "vitest";
import { loggedGuard } from "./guard.test-helpers.ts";
import { readAuditLog, summarizeDecisions } from "./mod.ts";

test("a shadow log is counted by rule, each call once for a rule", async () => {
  const { run, path } = loggedGuard({ mode: "shadow" });
  for (const id of ["a", "b"]) {
    await run(id, "read", { name: "hr/pay" });
    await run(id, "read", { name: "hr/leave" });
    await run(id, "send", { to: ["x@out.example", "y@out.example"] });
  }
  await run("c", "unheard_of", {});
  const { calls, rules } = summarizeDecisions(readAuditLog(path));
  expect(calls).toEqual({ allow: 4, ask: 0, deny: 3 });
  expect(rules).toMatchObject([
    {
      code: "budget-exceeded",
      rule: { key: "doc:hr/*" },
      deny: 2,
      conversations: 2,
      tools: ["send"],
      destinations: ["email:x@out.example", "email:y@out.example"],
    },
    { code: "unknown-tool", deny: 1, tools: ["unheard_of"] },
  ]);
});
