// A call runs if Req ⊆ Exec, and Req ⊆ Bctx ∩ B(x) for each x in D.
import type { Budget } from "../budget/budget.ts";
import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import type { Target } from "../scope/target.ts";
import { flatMap } from "../text/values.ts";
import { boundsOf, freeze } from "./bound.ts";
import { type Finding, type Inflow, type Verdict, verdictOf } from "./findings.ts";
import { toKeep } from "./narrow.ts";
import type { PlannedCall, Read, Write } from "./planned.ts";
import { fateOf, mayRelease, mayShow, sureOrigins } from "./show.ts";
import type { State } from "./state.ts";

export interface CallJudgement {
  readonly verdict: Verdict;
  readonly findings: readonly Finding[];
  /** `D`: all that feeds the writes besides the conversation. */
  readonly inflows: readonly Inflow[];
  /** The storage that the call writes, and the label that must be on it before the call runs. */
  readonly labelled: readonly Write[];
  readonly label: readonly Restriction[];
  /** Whether that label restricts more than the conversation's budget does. */
  readonly bringsMore: boolean;
  /** Storage that it reads while it writes somewhere else. Its labels must not change meanwhile. */
  readonly moved: readonly Target[];
  /** The budget of the isolated conversation in which the tool's work must go on, if there is one. */
  readonly child: readonly Restriction[] | undefined;
}

/** Once a call is denied, more findings than this tell nobody anything. */
const ENOUGH = 32;

/** Whether a write takes a read's data nowhere new: back to its resource, or to the server reading it. */
export function staysPut(
  read: Pick<Target, "region"> | undefined,
  { region, isOwnServer }: Pick<Write, "region" | "isOwnServer">,
): boolean {
  if (read === undefined) return false;
  if (isOwnServer) return true;
  return read.region.isSingle && region.isSingle && read.region.containsWithQuery(region);
}

function inflowsOf({ place: read, restrictions }: Read): Inflow[] {
  return restrictions.map((restriction) => ({ restriction, through: "read", read }));
}

function sealedInflows({ carried }: PlannedCall): Inflow[] {
  return carried.map((restriction) => ({ restriction, through: "sealed" }));
}

/** A tool does not run if its result is sure to be withheld. */
function unshowableReads({ reads, pass, declassifies, seal }: PlannedCall): Inflow[] {
  if (seal) return [];
  const isBarred = ({ restriction }: Inflow) =>
    fateOf([restriction]) === "withheld" && !mayRelease(declassifies, restriction);
  const sure = flatMap(reads, (read) => (read.isGuess ? [] : inflowsOf(read)));
  if (pass) sure.push({ restriction: pass, through: "read" });
  const guessed = flatMap(reads, (read) => (read.isGuess ? inflowsOf(read) : []));
  return [...sure.filter(isBarred), ...(guessed.every(isBarred) ? guessed : [])];
}

function showFindings(call: PlannedCall): Finding[] {
  // A sub-agent is a model too.
  const handed = call.reveals || call.isolate ? sealedInflows(call) : [];
  const unshowable = handed.filter(({ restriction }) => !mayShow(restriction, "model"));
  return [...unshowableReads(call), ...unshowable]
    .slice(0, ENOUGH)
    .map((inflow) => ({ code: "not-displayable", askable: false, ...inflow }));
}

function capFindings({ cap }: PlannedCall): Finding[] {
  if (!cap || cap.made < cap.limit) return [];
  const message = `This tool has a cap of ${cap.limit} calls in a conversation. Each further one needs approval.`;
  return [{ code: "limit-exceeded", askable: true, message }];
}

function execFindings(state: State, write: Write, exec: Budget | undefined): Finding[] {
  const bounds = boundsOf(state, write);
  if (!exec || write.isOwnServer || exec.allows(write, bounds)) return [];
  return [{ code: "exec-exceeded", askable: exec.asks(write, bounds), write }];
}

function budgetFinding(state: State, write: Write, inflow: Inflow): Finding | undefined {
  const { restriction, read } = inflow;
  const bounds = boundsOf(state, write, restriction);
  if (staysPut(read, write) || restriction.budget.allows(write, bounds)) return undefined;
  const askable = restriction.budget.asks(write, bounds);
  const grantedBy = state.grants.get(write.region.text)?.get(restriction.id);
  return { code: "budget-exceeded", askable, write, grantedBy, ...inflow };
}

/** A budget that allows a write by itself allows it for every origin that has that budget. */
function conversationInflows(state: State, write: Write, { context }: PlannedCall): Inflow[] {
  const bounds = boundsOf(state, write);
  const inflows: Inflow[] = [];
  for (const { budget, members } of context.groups) {
    if (budget.allows(write, bounds)) continue;
    for (const restriction of members) inflows.push({ restriction, through: "conversation" });
  }
  return inflows;
}

function requireFewPairs(pairs: number): void {
  if (pairs <= limits.pairs) return;
  const message = `The call joins more than ${limits.pairs} pairs of an origin and a destination.`;
  throw new ChainCapsError("limit-exceeded", message);
}

function writeFindings(state: State, call: PlannedCall, inflows: readonly Inflow[]): Finding[] {
  requireFewPairs(call.writes.length * inflows.length);
  const findings: Finding[] = [];
  let isDenied = false;
  for (const write of call.writes) {
    findings.push(...execFindings(state, write, call.exec));
    for (const inflow of [...conversationInflows(state, write, call), ...inflows]) {
      const finding = budgetFinding(state, write, inflow);
      if (finding === undefined) continue;
      requireFewPairs(findings.push(finding));
      isDenied ||= !finding.askable;
      if (isDenied && findings.length >= ENOUGH) return findings;
    }
  }
  return findings;
}

/** A lean label leaves out what every reader is sure to meet anyway, through the place's own sources. */
function toLabel({ context, storedUnder }: PlannedCall, brought: readonly Restriction[]) {
  const isImplied = ({ budget }: Restriction) => storedUnder?.every((own) => own.isWithin(budget));
  return [...context.restrictions, ...brought].filter((one) => !isImplied(one));
}

/** The first phase of a call. Throws `limit-exceeded` if it is too large to judge or to record. */
export function judgeCall(state: State, call: PlannedCall): CallJudgement {
  const { context, writes, reads, carried, obstacle } = call;
  const inflows = [...flatMap(reads, inflowsOf), ...sealedInflows(call)];
  const findings = [
    ...(obstacle ? [obstacle] : []),
    ...showFindings(call),
    ...capFindings(call),
    ...writeFindings(state, call, inflows),
  ];
  // Throws now, before the tool runs, if its result's label could not be stored.
  toKeep(state, sureOrigins(call));

  const labelled = (call.stores ?? writes).filter(({ isStorage }) => isStorage);
  const brought = inflows
    .filter(({ read }) => labelled.some((write) => !staysPut(read, write)))
    .map(({ restriction }) => restriction);
  const sentOn = reads.filter(({ place }) => writes.some((write) => !staysPut(place, write)));
  // A sub-agent that is handed sealed values has seen them, so it too works on a copy.
  const isIsolated = !call.reveals && (call.isolate === true || call.hasSealed);
  return {
    verdict: verdictOf(findings),
    findings,
    inflows,
    labelled,
    label: labelled.length > 0 ? freeze(state, toLabel(call, brought), labelled) : [],
    bringsMore: brought.some(({ budget }) => !budget.unrestricted),
    moved: flatMap(sentOn, ({ storage }) => storage),
    child: isIsolated ? [...context.restrictions, ...carried] : undefined,
  };
}
