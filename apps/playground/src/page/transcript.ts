import type { ApprovalRequest, ConversationStatus, Decision } from "@chaincaps/core";
import { traceCalls, type TracedCall } from "@chaincaps/report/graph";
import type { Answer, Arrivals, SideEvent } from "../protocol.ts";

/** What the server sent for one side, and what the person did in between. */
export type Happening =
  | SideEvent
  | { readonly type: "user"; readonly text: string }
  | ({ readonly type: "answered" } & Answer)
  | { readonly type: "stopped" };

export interface CallEntry {
  readonly type: "call";
  readonly id: string;
  readonly tool: string;
  readonly args: Readonly<Record<string, unknown>>;
  result?: { readonly text: string; readonly isError?: boolean };
  /** The guard's records of it. */
  traced?: TracedCall | undefined;
  request?: ApprovalRequest;
  answer?: Answer;
}

export type Entry =
  CallEntry | { readonly type: "user" | "text" | "error" | "stopped"; text: string };

export interface Transcript {
  readonly entries: readonly Entry[];
  readonly calls: readonly TracedCall[];
  /** The budget each time that a source joined it. */
  readonly budgets: readonly ConversationStatus[];
  /** Every destination that was granted for the chat, lapsed or not. */
  readonly granted: readonly string[];
  readonly arrivals: Arrivals | undefined;
  /** By handle, the sealed values that replies name and the screen may show. */
  readonly unsealed: ReadonlyMap<string, string>;
  readonly working: boolean;
  /** A call waits for the person's answer. */
  readonly waiting: boolean;
  /** It was stopped or it failed, and cannot go on. */
  readonly ended: boolean;
}

/** MCP carries no call ids, so its records go to the unfinished calls in order. */
function withCallId(
  decision: Decision,
  calls: readonly CallEntry[],
  earlier: readonly Decision[],
): Decision {
  if (decision.callId !== undefined || decision.phase !== "call") return decision;
  const open = calls.filter(
    ({ tool, result, answer }) => tool === decision.tool && !result && answer?.allow !== false,
  );
  const owner =
    open.find(({ request }) => request && request.id === decision.approval?.id) ??
    open.find(({ id }) => !earlier.some(({ callId }) => callId === id));
  return { ...decision, callId: owner?.id };
}

/** Gives each call on screen the guard's records of it. */
function attach(entries: readonly CallEntry[], decisions: readonly Decision[]): TracedCall[] {
  return traceCalls(decisions).map((call) => {
    const entry = entries.find(({ id, traced }) => id === call.callId && !traced);
    if (!entry) return call;
    // Some frameworks settle a refusal themselves, and never ask the guard again.
    const refused = call.state === "asked" && entry.answer?.allow === false;
    return (entry.traced = refused ? { ...call, state: "refused" } : call);
  });
}

/** Folds all that happened on one side into what the page shows. */
export function transcriptOf(happenings: readonly Happening[]): Transcript {
  const entries: Entry[] = [];
  const calls = new Map<string | undefined, CallEntry>();
  const decisions: Decision[] = [];
  const budgets: ConversationStatus[] = [];
  const granted = new Set<string>();
  const unsealed = new Map<string, string>();
  let arrivals: Arrivals | undefined;
  let [working, ended] = [false, false];

  for (const event of happenings) {
    const last = entries.at(-1);
    switch (event.type) {
      case "user":
        entries.push({ ...event });
        working = true;
        break;
      case "text":
        if (last?.type === "text") last.text += event.text;
        else if (event.text) entries.push({ ...event });
        break;
      case "call": {
        const open = calls.get(event.id);
        // A resumed run may announce its paused call again.
        if (open && !open.result) break;
        const entry = { ...event };
        calls.set(event.id, entry);
        entries.push(entry);
        break;
      }
      case "result":
        Object.assign(calls.get(event.callId) ?? {}, { result: event });
        break;
      case "approval":
        Object.assign(calls.get(event.request.callId) ?? {}, {
          request: event.request,
          answer: undefined,
        });
        break;
      case "answered":
        for (const call of calls.values())
          if (call.request?.id === event.request) call.answer = event;
        working = true;
        break;
      case "decision":
        decisions.push(withCallId(event.decision, [...calls.values()], decisions));
        break;
      case "budget":
        if (event.status.sources.length > (budgets.at(-1)?.sources.length ?? 0))
          budgets.push(event.status);
        else if (budgets.length > 0) budgets.splice(-1, 1, event.status);
        for (const destination of event.status.grants) granted.add(destination);
        break;
      case "arrivals":
        arrivals = event;
        break;
      case "unsealed":
        unsealed.set(event.handle, event.text);
        break;
      case "error":
        entries.push({ type: "error", text: event.message });
        ended = true;
        break;
      case "stopped":
        if (working) entries.push({ type: "stopped", text: "Stopped." });
        [working, ended] = [false, true];
        break;
      case "done":
        working = false;
        break;
      case "progress":
        break;
    }
  }
  const made = entries.filter((entry) => entry.type === "call");
  const waiting = !ended && made.some(({ request, answer }) => request && !answer);
  const traced = attach(made, decisions);
  return {
    entries,
    calls: traced,
    budgets,
    granted: [...granted],
    arrivals,
    unsealed,
    working,
    waiting,
    ended,
  };
}
