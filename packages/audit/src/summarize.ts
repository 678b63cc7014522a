import type { Decision, DenialCode, Reason, RuleLocation, Verdict } from "@chaincaps/core";

/** What one rule stopped, or in shadow mode would have stopped. */
export interface RuleSummary {
  readonly code: DenialCode;
  /** The source's rule, or else the tool's manifest. An unknown tool has neither. */
  readonly rule?: RuleLocation;
  readonly ask: number;
  readonly deny: number;
  readonly conversations: number;
  readonly tools: readonly string[];
  readonly destinations: readonly string[];
}

export interface AuditSummary {
  /** The number of calls by verdict. */
  readonly calls: Readonly<Record<Verdict, number>>;
  /** The rule that stopped most comes first. A call that two rules stop counts for both. */
  readonly rules: readonly RuleSummary[];
}

function emptyTally(code: DenialCode, rule: RuleLocation | undefined) {
  const set = () => new Set<string>();
  return { code, rule, ask: 0, deny: 0, conversations: set(), tools: set(), destinations: set() };
}

function reasonsOf({ reasons, code }: Decision): readonly Omit<Reason, "message" | "askable">[] {
  // A person's refusal is no second rule.
  const rules = reasons.filter((reason) => reason.code !== "approval-refused");
  return rules.length === 0 && code ? [{ code }] : rules;
}

/**
 * Counts decisions by the rule that stood in their way: the list to work through before a policy
 * leaves shadow mode.
 *
 * @example
 * const { rules } = summarizeDecisions(readAuditLog("logs/audit.jsonl"));
 * for (const { rule, code, deny } of rules) console.log(rule?.key ?? code, deny);
 */
export function summarizeDecisions(decisions: Iterable<Decision>): AuditSummary {
  const calls = { allow: 0, ask: 0, deny: 0 };
  const tallies = new Map<string, ReturnType<typeof emptyTally>>();

  const shadowed = new Set<string>();

  for (const decision of decisions) {
    const { verdict, server, tool } = decision;
    if (decision.phase === "call") calls[verdict]++;
    if (verdict === "allow") continue;
    // In shadow mode a denied call runs, and its result is denied again.
    if (decision.follows !== undefined && shadowed.delete(decision.follows)) continue;
    if (!decision.enforced && decision.phase === "call") shadowed.add(decision.id);
    const counted = new Set<string>();
    for (const { code, source, destination } of reasonsOf(decision)) {
      const rule = source?.rule ?? decision.manifest;
      // Not by line, which moves as the policy is edited.
      const key = JSON.stringify([code, rule?.key, rule?.file]);
      const tally = tallies.get(key) ?? emptyTally(code, rule);
      tallies.set(key, tally);
      if (!counted.has(key)) tally[verdict]++;
      counted.add(key);
      tally.rule = rule;
      tally.conversations.add(decision.conversation);
      tally.tools.add(server ? `${server}/${tool}` : tool);
      if (destination) tally.destinations.add(destination);
    }
  }

  const rules = [...tallies.values()].map((tally) => ({
    ...tally,
    conversations: tally.conversations.size,
    tools: [...tally.tools].sort(),
    destinations: [...tally.destinations].sort(),
  }));
  return { calls, rules: rules.sort((a, b) => b.ask + b.deny - (a.ask + a.deny)) };
}
