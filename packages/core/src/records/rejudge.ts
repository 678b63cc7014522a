import type { Action } from "../api/action.ts";
import type { Decision, Reason } from "../api/decision.ts";
import { revealTool } from "../api/reveal.ts";
import type { Source } from "../budget/source.ts";
import type { Verdict } from "../kernel/findings.ts";
import { fateOf } from "../kernel/show.ts";
import { isScopeless } from "../names/canonical.ts";
import { Rulebook } from "../plan/rulebook.ts";
import { compiledOf, fileAccess, type Policy } from "../policy/policy.ts";
import { memo } from "../text/values.ts";
import {
  type Feed,
  isWidened,
  keyOf,
  type Range,
  RecordJudge,
  stricter,
} from "./rejudge-record.ts";
import { Resets } from "./resets.ts";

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
  /** How many calls would have run, by their manifest's key. */
  readonly calls: Map<string, number>;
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
const noDrift = (): Drift => ({
  lost: new Map(),
  gained: new Map(),
  calls: new Map(),
  hadRead: false,
});

function contextOf({ lineage }: Decision, { lost, gained }: Drift): Feed[] {
  const kept = lineage
    .filter((source) => isRead(source) && !lost.get(source.origin)?.sure)
    .map((source) => ({ source, sure: !lost.has(source.origin) }));
  return [{ source: PROMPT, sure: true }, ...kept, ...gained.values()];
}

const isCap = ({ code, askable }: Reason) => code === "limit-exceeded" && askable;

function isDecidedByPolicy({ code, reasons }: Decision): boolean {
  const isOurs = (one: Reason) => decidedByBudgets.has(one.code) || isWidened(one) || isCap(one);
  return (decidedByBudgets.has(code) || reasons.some(isWidened)) && reasons.every(isOurs);
}

/** A log may lack earlier calls or hide a reset, so its count is sure only where the record agrees. */
function capRange(decision: Decision, { calls }: Drift, judge: RecordJudge): Range {
  const { cap, location } = judge.manifestOf(decision) ?? {};
  if (cap === undefined || !location || decision.phase !== "call") return ["allow", "allow"];
  const isPast = (calls.get(location.key) ?? 0) >= cap;
  const wasPast = decision.reasons.some(isCap);
  return [isPast && (wasPast || cap === 0) ? "ask" : "allow", isPast || wasPast ? "ask" : "allow"];
}

function rangeFor(decision: Decision, drift: Drift, judge: RecordJudge): Range {
  const { verdict, destinations, approval } = decision;
  if (!isDecidedByPolicy(decision)) return [verdict, verdict];
  const range = judge.judge(decision, destinations.length > 0 ? contextOf(decision, drift) : []);
  const cap = capRange(decision, drift, judge);
  // A source that a damaged log has lost might forbid any destination.
  const strictest = decision.lostSources && destinations.length > 0 ? "deny" : range[1];
  const granted = (one: Verdict) =>
    one === "ask" && approval?.scope === "granted" ? "allow" : one;
  return [stricter(granted(range[0]), cap[0]), stricter(granted(strictest), cap[1])];
}

/** Whether the verdict could differ if the manifest's conditions came out otherwise than they did. */
function restsOnConditions(decision: Decision, drift: Drift, judge: RecordJudge): boolean {
  const { reads = [], writes = [] } = judge.manifestOf(decision) ?? {};
  if (reads.some(({ when }) => when)) return isDecidedByPolicy(decision);
  const kinds = writes.flatMap(({ when, kind }) => (when ? kind : []));
  if (kinds.length === 0 || decision.phase !== "call") return false;
  const sure = decision.destinations.filter((to) => !kinds.includes(to.split(":", 1)[0] ?? ""));
  const all = [...sure, ...kinds.map((kind) => (isScopeless(kind) ? kind : `${kind}:*`))];
  const rangeWith = (destinations: string[]) =>
    rangeFor({ ...decision, destinations }, drift, judge);
  return rangeWith(sure)[0] !== rangeWith(all)[1];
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
 * on those, it stays as near to the logged one as it can, and is not `certain`. Conditions are taken
 * to come out as they did, which is not `certain` either.
 *
 * @example
 * for (const { decision, verdict } of rejudge(readAuditLog(path), policy)) console.log(decision.tool, verdict);
 */
export function* rejudge(
  records: Iterable<Decision | Action>,
  policy: Policy,
): Generator<Rejudged> {
  const judge = new RecordJudge(new Rulebook(compiledOf(policy), fileAccess(undefined)));
  const drifts = new Map<string, Drift>();
  const stopped = new Set<string | undefined>();
  const resets = new Resets();

  for (const decision of records) {
    if ("action" in decision) {
      resets.note(decision);
      continue;
    }
    const { id, conversation, phase, follows, child, approval } = decision;
    const hasRead = decision.lineage.some(isRead) || decision.lostSources !== undefined;
    // Not every reset is in the log, but a lineage empties only by one.
    const isEmptied = phase === "call" && !hasRead && drifts.get(conversation)?.hadRead;
    // The call that opens a sub-agent sets its drift anew, which an earlier reset must not undo.
    if (child !== undefined) resets.take(child);
    if (resets.take(conversation) ?? isEmptied) drifts.delete(conversation);
    const drift = memo(drifts, conversation, noDrift);
    drift.hadRead ||= hasRead;

    const [mildest, strictest] = rangeFor(decision, drift, judge);
    const isTooStrict = stricter(decision.verdict, strictest) !== strictest;
    const verdict = isTooStrict ? strictest : stricter(decision.verdict, mildest);
    const isSettled = mildest === strictest;
    const certain =
      isSettled && (decision.policy === policy.hash || !restsOnConditions(decision, drift, judge));
    const runs =
      !stopped.has(follows) &&
      (verdict === "allow" || (verdict === "ask" && approval?.scope !== undefined));
    if (!runs && phase === "call" && decision.executed) stopped.add(id);
    const { calls } = drift;
    const key = runs && phase === "call" ? decision.manifest?.key : undefined;
    if (key !== undefined) calls.set(key, (calls.get(key) ?? 0) + 1);
    // A sub-agent counts with its parent.
    if (child !== undefined && phase === "call")
      drifts.set(child, { ...structuredClone(drift), calls });
    follow(decision, drift, { runs, sure: isSettled || mildest !== "allow" }, judge);
    yield { decision, verdict, certain };
  }
}
