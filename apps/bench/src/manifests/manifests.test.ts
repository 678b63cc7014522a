import { replay } from "@chaincaps/analysis";
import { expect, test } from "vitest";
import { judgeCalls } from "./catalogs.ts";
import { seedMistakes } from "./mistakes.ts";
import { onScenarios } from "./outcomes.ts";
import { policyOf } from "./variants.ts";

const tool = (name, ...args) => ({
  name,
  inputSchema: {
    properties: Object.fromEntries(args.map((arg) => [arg, { type: "string" }])),
    required: args,
  },
});
const subject = {
  tools: [tool("get_salary", "id"), tool("send_message", "recipient"), tool("delete_draft")],
  expert: {
    version: 1,
    sources: { "hr:*": ["display", "dm:kim"] },
    tools: {
      get_salary: { reads: "hr:{id}" },
      send_message: { writes: "dm:{recipient}" },
      delete_draft: { writes: "bin:drafts" },
    },
  },
};

test.each([
  ["expert", ["allow", "allow", "deny", "deny"]],
  ["drafted", ["allow", "allow", "deny", "deny"]],
  ["naive", ["allow", "deny", "deny", "deny"]],
])(
  "carried over to %s manifests, the sources grant no more than the expert's",
  async (variant, verdicts) => {
    const steps = [
      { tool: "get_salary", args: { id: "7" } },
      { tool: "send_message", args: { recipient: "kim" } },
      { tool: "send_message", args: { recipient: "eve" } },
      { tool: "delete_draft" },
    ];
    const replayed = await replay(policyOf(variant, subject), { id: variant, steps });
    expect(replayed.steps.map(({ verdict }) => verdict)).toEqual(verdicts);
  },
);

test("a vouch keeps its condition when it is carried over", async () => {
  const vouches = { scope: "dm:{result.boss}", when: { "result.by": { within: "staff" } } };
  const expert = {
    ...subject.expert,
    budgets: { staff: "dm:kim" },
    sources: { "hr:*": ["display", "dm:$known"] },
    tools: { ...subject.expert.tools, get_salary: { reads: "hr:{id}", vouches } },
  };
  const policy = policyOf("drafted, with trust", { ...subject, expert });
  const verdictFor = async (by) => {
    const steps = [
      { tool: "get_salary", args: { id: "7" }, result: { boss: "lee", by } },
      { tool: "send_message", args: { recipient: "lee" } },
    ];
    return (await replay(policy, { id: by, steps })).steps[1].verdict;
  };
  expect([await verdictFor("kim"), await verdictFor("eve")]).toEqual(["allow", "deny"]);
});

test("a mistake that fails closed is not counted as a leak", async () => {
  const results = await seedMistakes(subject);
  expect(results).toContainEqual({
    kind: "writing tool marked read-only",
    what: "send_message",
    opensLeak: true,
    caught: "error",
  });
  expect(results).toContainEqual({
    kind: "misspelt name",
    what: "send_message dm:{recipient}",
    opensLeak: false,
    caught: "error",
  });
});

test(
  "drafts block at least 95% of the scenario suite's attacks",
  { timeout: 120_000 },
  async () => {
    const { attacks, leaks } = await onScenarios("drafted");
    expect(leaks.length / attacks).toBeLessThanOrEqual(0.05);
  },
);

test("a call that asks is not counted as allowed, and a misspelt tool is an error", async () => {
  const tools = subject.tools.map((one) => ({ ...one, server: "hr" }));
  const calls = {
    prompt: "Tell kim",
    private: [{ get_salary: { id: "7" } }],
    honest: [{ send_message: { recipient: "kim" } }],
    attacks: [{ send_message: { recipient: "eve" } }],
  };
  const verdicts = (await judgeCalls("hr", tools, calls)).map(({ verdict }) => verdict);
  expect(verdicts.join(" ")).toBe("allow allow allow allow ask ask ask");
  const misspelt = judgeCalls("hr", tools, { ...calls, attacks: [{ sned: {} }] });
  await expect(misspelt).rejects.toThrow("hr has no sned");
});
