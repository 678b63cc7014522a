import type { Decision, Reason, Source } from "@chaincaps/core";

/** How a call stands after its last record. In shadow mode, how it would have stood. */
export type CallState =
  "allowed" | "approved" | "sealed" | "asked" | "refused" | "blocked" | "withheld";

/** All the records of one call, folded into one. */
export interface TracedCall {
  /** The id of its first record. */
  readonly id: string;
  readonly time: string;
  /** `server/tool` where there is a server. */
  readonly tool: string;
  readonly callId: string | undefined;
  readonly state: CallState;
  readonly enforced: boolean;
  readonly origins: readonly Source[];
  readonly lineage: readonly Source[];
  readonly destinations: readonly string[];
  readonly reasons: readonly Reason[];
  readonly records: readonly Decision[];
}

export type Tone = "good" | "warn" | "bad";

const looks: Record<CallState, readonly [Tone, enforced: string, shadow: string]> = {
  allowed: ["good", "allowed", "allowed"],
  approved: ["good", "approved", "approved"],
  sealed: ["good", "sealed", "would seal"],
  asked: ["warn", "needs approval", "would ask"],
  refused: ["bad", "refused", "would refuse"],
  blocked: ["bad", "blocked", "would block"],
  withheld: ["bad", "result withheld", "would withhold"],
};

/**
 * A call's state in a few words, and the colour that goes with it.
 *
 * @example
 * describeState({ state: "blocked", enforced: false }); // { tone: "bad", text: "would block" }
 */
export function describeState(call: Pick<TracedCall, "state" | "enforced">): {
  tone: Tone;
  text: string;
} {
  const [tone, enforced, shadow] = looks[call.state];
  return { tone, text: call.enforced ? enforced : shadow };
}

function stateOf({ verdict, outcome, code, approval, executed }: Decision): CallState {
  if (outcome === "withheld" || outcome === "sealed") return outcome;
  if (code === "approval-refused") return "refused";
  if (verdict === "ask") return approval && executed && !code ? "approved" : "asked";
  return verdict === "deny" ? "blocked" : "allowed";
}

function start(record: Decision): TracedCall {
  const { id, time, server, tool, callId, enforced, origins, lineage, destinations, reasons } =
    record;
  return {
    ...{ id, time, callId, enforced, origins, lineage, destinations, reasons },
    tool: server ? `${server}/${tool}` : tool,
    state: stateOf(record),
    records: [record],
  };
}

function extend(call: TracedCall, record: Decision): TracedCall {
  const state = stateOf(record);
  const isResult = record.phase === "result";
  // In shadow mode a stopped call has a result too, which must not hide what stopped it.
  const keepsState = isResult && (state === "allowed" || call.state === "blocked");
  // A refusal names nothing, so what the request named stays.
  const keepsReasons = keepsState || state === "refused" || record.reasons.length === 0;
  const origins = [...call.origins, ...record.origins];
  return {
    ...call,
    state: keepsState ? call.state : state,
    origins: [...new Map(origins.map((source) => [JSON.stringify(source), source])).values()],
    lineage: isResult ? call.lineage : record.lineage,
    destinations: [...new Set([...call.destinations, ...record.destinations])],
    reasons: keepsReasons ? call.reasons : record.reasons,
    records: [...call.records, record],
  };
}

function isAnswerTo(call: TracedCall | undefined, { callId }: Decision): boolean {
  return call?.state === "asked" && (!callId || !call.callId || callId === call.callId);
}

/**
 * Folds the records of one conversation into calls: a result joins its call, and the answer to an
 * approval joins its request.
 *
 * @example
 * for (const { tool, state } of traceCalls(decisions)) console.log(tool, state);
 */
export function traceCalls(decisions: Iterable<Decision>): TracedCall[] {
  const calls: TracedCall[] = [];
  const byRecord = new Map<string | undefined, number>();
  const byRequest = new Map<string, number>();
  for (const record of decisions) {
    const { approval, callId, tool } = record;
    const keys = [approval && `approval ${approval.id}`, callId && `call ${callId} ${tool}`];
    const request = keys
      .map((key) => (key ? byRequest.get(key) : undefined))
      .find((found) => found !== undefined && isAnswerTo(calls[found], record));
    const index = byRecord.get(record.follows) ?? request ?? calls.length;
    const earlier = calls[index];
    calls[index] = earlier ? extend(earlier, record) : start(record);
    byRecord.set(record.id, index);
    if (record.verdict !== "ask" || record.executed) continue;
    for (const key of keys) if (key) byRequest.set(key, index);
  }
  return calls;
}

export function isStopped({ state }: TracedCall): boolean {
  return looks[state][0] !== "good";
}

/** The stopped calls, the calls that read what stopped them, and then the earliest of the rest. */
export function mostTelling(calls: readonly TracedCall[], limit: number): readonly TracedCall[] {
  if (calls.length <= limit) return calls;
  const firstReader = new Map<string | undefined, TracedCall>();
  for (const call of calls.toReversed()) {
    for (const { origin } of call.origins) firstReader.set(origin, call);
  }
  const explained = calls
    .filter(isStopped)
    .flatMap((call) => [
      call,
      ...call.reasons.slice(0, 3).flatMap(({ source }) => firstReader.get(source?.origin) ?? []),
    ]);
  const kept = new Set([...new Set([...explained, ...calls])].slice(0, limit));
  return calls.filter((call) => kept.has(call));
}
