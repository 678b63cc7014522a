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

/** A call that more records may join. `order` counts from the first call. */
interface Open<Owner> {
  call: TracedCall;
  readonly owner: Owner;
  readonly order: number;
  readonly requests: string[];
}

/** Folds records into calls, and lets go of each once `window` later ones have begun. */
export class Tracer<Owner extends { readonly key: string }> {
  readonly #window: number;
  readonly #recent: Open<Owner>[] = [];
  /** A person takes longer than a tool, so those that wait for one get a window of their own. */
  readonly #waiting: Open<Owner>[] = [];
  readonly #byRecord = new Map<string | undefined, Open<Owner>>();
  readonly #byRequest = new Map<string, Open<Owner>>();
  #begun = 0;

  constructor(window: number) {
    this.#window = window;
  }

  /** Gives the calls that no later record will join. */
  add(record: Decision, owner: Owner): Open<Owner>[] {
    const { approval, callId, tool } = record;
    const keys = [
      approval && `approval ${approval.id}`,
      callId && `call ${callId} ${tool}`,
    ].flatMap((key) => (key ? `${owner.key} ${key}` : []));
    const request = keys
      .map((key) => this.#byRequest.get(key))
      .find((found) => isAnswerTo(found?.call, record));
    let open = this.#byRecord.get(record.follows) ?? request;
    if (open) open.call = extend(open.call, record);
    else
      this.#recent.push(
        (open = { call: start(record), owner, order: this.#begun++, requests: [] }),
      );
    this.#byRecord.set(record.id, open);
    if (record.verdict === "ask" && !record.executed) {
      for (const key of keys) this.#byRequest.set(key, open);
      open.requests.push(...keys);
    }

    const oldest = this.#recent.length > this.#window ? this.#recent.shift() : undefined;
    if (!oldest) return [];
    if (oldest.call.state !== "asked" || !oldest.call.enforced) return [this.#close(oldest)];
    this.#waiting.push(oldest);
    return this.#waiting
      .splice(0, this.#waiting.length - this.#window)
      .map((one) => this.#close(one));
  }

  end(): Open<Owner>[] {
    return [...this.#waiting, ...this.#recent];
  }

  #close(open: Open<Owner>): Open<Owner> {
    for (const { id } of open.call.records) this.#byRecord.delete(id);
    for (const key of open.requests)
      if (this.#byRequest.get(key) === open) this.#byRequest.delete(key);
    return open;
  }
}

/**
 * Folds the records of one conversation into calls: a result joins its call, and the answer to an
 * approval joins its request.
 *
 * @example
 * for (const { tool, state } of traceCalls(decisions)) console.log(tool, state);
 */
export function traceCalls(decisions: Iterable<Decision>): TracedCall[] {
  const tracer = new Tracer(Infinity);
  for (const record of decisions) tracer.add(record, { key: "" });
  return tracer.end().map(({ call }) => call);
}

export function isStopped({ state }: TracedCall): boolean {
  return looks[state][0] !== "good";
}

export function reachedModel(call: TracedCall): boolean {
  return !call.enforced || call.state === "allowed" || call.state === "approved";
}
