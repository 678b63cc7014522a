import { Context } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import { Rulebook } from "../budget/rulebook.ts";
import { lexicalContext } from "../policy/compile.ts";
import { compiledOf, fileAccess, type Policy } from "../policy/policy.ts";
import { Ledger } from "../state/ledger.ts";
import { expand, type Named } from "../template/expand.ts";
import { parseTemplate } from "../template/parse.ts";
import { memo } from "../text/values.ts";
import type { Decision, Source, Verdict } from "./decision.ts";
import { parseResource, unknownOrigin } from "./given.ts";
import { type Inflow, judge, verdictOf } from "./judge.ts";

export interface Rejudged {
  readonly decision: Decision;
  readonly verdict: Verdict;
}

const decidedByBudgets = new Set([
  undefined,
  "budget-exceeded",
  "not-displayable",
  "result-withheld",
  "approval-required",
  "approval-refused",
]);

function targetsOf(name: string, rules: Rulebook): Named[] {
  const isRegion = /(?<!\\)\*/.test(name) && !/[{}]/.test(name);
  return isRegion
    ? expand(parseTemplate(name), {}, rules)
    : parseResource(name.replaceAll("\\*", "*"), rules);
}

function inflowsOf(source: Source, rules: Rulebook): Inflow[] {
  if (source.type === "given") return [{ restriction: unknownOrigin("logged"), through: "read" }];
  if (source.type !== "source") {
    const manifest = rules.policy.tools.manifests.get(source.rule.key);
    const restriction = manifest && rules.toolRestriction(manifest, source.type);
    return restriction ? [{ restriction, through: "read" }] : [];
  }
  return targetsOf(source.origin, rules).flatMap((read) =>
    rules
      .restrictionsOn(read.region)
      .map((restriction): Inflow => ({ restriction, through: "read", read })),
  );
}

/**
 * Judges logged decisions again under another policy's sources and budgets. A log holds no
 * arguments, messages or variables, so `$named`, `$known` and `$readers` count as empty, a rule
 * with a variable denies, and a region meets every source that overlaps it.
 *
 * @example
 * for (const { decision, verdict } of rejudge(readAuditLog(path), policy)) console.log(decision.tool, verdict);
 */
export function* rejudge(decisions: Iterable<Decision>, policy: Policy): Generator<Rejudged> {
  const compiled = compiledOf(policy);
  const rules = new Rulebook(compiled, lexicalContext(compiled.kinds, fileAccess(undefined)).files);
  const ledger = new Ledger({ rules, shadow: false, asStored: true });
  const conversations = new Map<string, Map<string, Restriction>>();
  const stopped = new Set<string | undefined>();
  const sealed = new Set<string | undefined>();

  function verdictFor(decision: Decision): Verdict {
    if (!decidedByBudgets.has(decision.code)) return decision.verdict;
    const start = () => new Map(rules.prompt().map((one) => [one.fact, one]));
    // A call that begins with nothing read shows that the conversation was reset.
    if (decision.lineage.length === 0 && decision.phase === "call" && decision.enforced)
      conversations.delete(decision.conversation);
    const read = memo(conversations, decision.conversation, start);
    const inflows = decision.origins.flatMap((source) => inflowsOf(source, rules));
    const writes = decision.destinations.flatMap((name) => targetsOf(name, rules));
    const context = new Context([...read.values()]);
    const hidden = inflows.some(
      ({ restriction: { budget } }) => !budget.displayable && !budget.seal,
    );
    const verdict = hidden
      ? "deny"
      : verdictOf(judge({ writes, exec: undefined, context, inflows }, ledger, rules));
    const ran =
      verdict === "allow" || (verdict === "ask" && decision.approval?.scope !== undefined);
    if (!ran && decision.phase === "call") stopped.add(decision.id);
    if (decision.enforced && inflows.some(({ restriction }) => restriction.budget.seal))
      sealed.add(decision.id);
    if (decision.child !== undefined) conversations.set(decision.child, new Map(read));
    const shown =
      ran &&
      !stopped.has(decision.follows) &&
      !sealed.has(decision.id) &&
      decision.child === undefined;
    if (shown) for (const { restriction } of inflows) read.set(restriction.fact, restriction);
    return verdict;
  }

  for (const decision of decisions) {
    let verdict: Verdict;
    try {
      verdict = verdictFor(decision);
    } catch {
      verdict = "deny";
    }
    yield { decision, verdict };
  }
}
