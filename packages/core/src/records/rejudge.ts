import type { Decision } from "../api/decision.ts";
import { revealTool } from "../api/reveal.ts";
import type { Source } from "../budget/source.ts";
import type { Verdict } from "../kernel/findings.ts";
import { fateOf } from "../kernel/show.ts";
import { Rulebook } from "../plan/rulebook.ts";
import { compiledOf, fileAccess, type Policy } from "../policy/policy.ts";
import { memo } from "../text/values.ts";
import { type Feed, keyOf, type Range, RecordJudge, stricter } from "./rejudge-record.ts";

export interface Rejudged {
  readonly decision: Decision;
  /** Of the verdicts that fit the log, the nearest to the logged one. */
  readonly verdict: Verdict;
  /** False if the verdict depends on something that a log does not hold. */
  readonly certain: boolean;
}

/** How what a conversation would have read differs from its logged lineage. */
interface Drift {
  /** By origin, as one origin may be logged under several rules. */
  readonly lost: Map<string, { sure: boolean }>;
  readonly gained: Map<string, Feed>;
  hadRead: boolean;
}

const decidedByBudgets = new Set([
  undefined,
  "budget-exceeded",
  "exec-exceeded",
  "not-displayable",
  "result-withheld",
  "approval-required",
  "approval-refused",
]);

const PROMPT: Source = { origin: "prompt", rule: { key: "prompt" }, type: "source" };
const isRead = ({ origin }: Source) => origin !== PROMPT.origin;
const noDrift = (): Drift => ({ lost: new Map(), gained: new Map(), hadRead: false });

function contextOf({ lineage }: Decision, { lost, gained }: Drift): Feed[] {
  const kept = lineage
    .filter((source) => isRead(source) && !lost.get(source.origin)?.sure)
    .map((source) => ({ source, sure: !lost.has(source.origin) }));
  return [{ source: PROMPT, sure: true }, ...kept, ...gained.values()];
}

function rangeFor(decision: Decision, drift: Drift, judge: RecordJudge): Range {
  const { verdict, reasons, destinations, approval } = decision;
  if (![decision, ...reasons].every(({ code }) => decidedByBudgets.has(code)))
    return [verdict, verdict];
  const range = judge.judge(decision, destinations.length > 0 ? contextOf(decision, drift) : []);
  const granted = (one: Verdict) =>
    one === "ask" && approval?.scope === "granted" ? "allow" : one;
  return [granted(range[0]), granted(range[1])];
}

/** Notes what the model would have seen of a record that it did not, and the other way round. */
function follow(
  decision: Decision,
  drift: Drift,
  { runs, sure }: { runs: boolean; sure: boolean },
  judge: RecordJudge,
): void {
  const { origins, lineage, enforced, executed, verdict, outcome, child } = decision;
  const seals = (source: Source) => fateOf(judge.restrictionsOf(source) ?? []) === "sealed";
  const isEnclosed = child !== undefined || judge.manifestOf(decision)?.declassifies !== undefined;
  const isSealed = enforced && (isEnclosed || origins.some(seals)) && outcome !== "shown";
  const hadRun = executed && (enforced || verdict === "allow") && outcome !== "withheld";
  const wasShown = hadRun && !(enforced && outcome === "sealed");
  const isRevealed = decision.tool === revealTool.name;
  const before = new Set(lineage.map(({ origin }) => origin));
  for (const source of origins.filter(isRead)) {
    if (!runs || (isSealed && !isRevealed)) {
      if (wasShown && !before.has(source.origin)) drift.lost.set(source.origin, { sure });
      continue;
    }
    drift.lost.delete(source.origin);
    // A caller can ask for a seal too, which the log does not show.
    if (!wasShown) drift.gained.set(keyOf(source), { source, sure: sure && outcome !== "sealed" });
  }
}

/**
 * Judges logged decisions again under another policy's sources and budgets, as if it had been in
 * force. A log holds no arguments, messages, variables or folder listings. Where a verdict depends
 * on those, it stays as near to the logged one as it can, and is not `certain`.
 *
 * @example
 * for (const { decision, verdict } of rejudge(readAuditLog(path), policy)) console.log(decision.tool, verdict);
 */
export function* rejudge(decisions: Iterable<Decision>, policy: Policy): Generator<Rejudged> {
  const judge = new RecordJudge(new Rulebook(compiledOf(policy), fileAccess(undefined)));
  const drifts = new Map<string, Drift>();
  const stopped = new Set<string | undefined>();

  for (const decision of decisions) {
    const { id, conversation, phase, follows, child, approval } = decision;
    const hasRead = decision.lineage.some(isRead);
    // A lineage empties only when its conversation is reset.
    if (phase === "call" && !hasRead && drifts.get(conversation)?.hadRead)
      drifts.delete(conversation);
    const drift = memo(drifts, conversation, noDrift);
    drift.hadRead ||= hasRead;

    const [mildest, strictest] = rangeFor(decision, drift, judge);
    const isTooStrict = stricter(decision.verdict, strictest) !== strictest;
    const verdict = isTooStrict ? strictest : stricter(decision.verdict, mildest);
    const certain = mildest === strictest;
    const runs =
      !stopped.has(follows) &&
      (verdict === "allow" || (verdict === "ask" && approval?.scope !== undefined));
    if (!runs && phase === "call" && decision.executed) stopped.add(id);
    if (child !== undefined && phase === "call") drifts.set(child, structuredClone(drift));
    follow(decision, drift, { runs, sure: certain || mildest !== "allow" }, judge);
    yield { decision, verdict, certain };
  }
}
