import { expect, test } from "vitest";
import { loggedGuard, policy } from "./guard.test-helpers.ts";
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

test.each([
  [
    "a denied read in shadow mode",
    { mode: "shadow", policy: { ...policy, sources: { "doc:hr/*": [] } } },
    "not-displayable",
  ],
  ["a call that a person refuses", { approve: () => false }, "budget-exceeded"],
])("%s counts once", async (_, options, code) => {
  const { run, path } = loggedGuard(options);
  await run("one", "read", { name: "hr/pay" });
  await run("one", "send", { to: "a@corp.example" });
  const { rules } = summarizeDecisions(readAuditLog(path));
  expect(rules.map(({ code, ask, deny }) => [code, ask + deny])).toEqual([[code, 1]]);
});
