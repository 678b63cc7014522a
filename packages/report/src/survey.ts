// What the page shows, gathered in two readings of the records so that few are held at a time.
import { type AuditRecord, type RuleSummary, summarizeDecisions } from "@chaincaps/audit";
import type { Action, Decision } from "@chaincaps/core";
import { memo } from "@chaincaps/core/engine";
import { describeState, isStopped, type Tone, type TracedCall, Tracer } from "./graph/calls.ts";
import { blamedBy, Selection } from "./graph/selection.ts";
import { type Life, Lives } from "./lives.ts";
import { clock } from "./parts.ts";

const MOST_CONVERSATIONS = 200;
const MOST_STEPS = 200;
const MOST_ACTIONS = 100;
/** A result, or an answer, that comes more than this many calls after its call is shown by itself. */
const OPEN_CALLS = 2000;
/** The guard records no more than these for one decision. */
export const RECORDED_REASONS = 16;
const REFUSED = "approval-refused";

export interface Timeline extends Life {
  /** How many calls and other steps it has, and how many of them are calls. */
  steps: number;
  calls: number;
  readonly stopped: Map<string, { tone: Tone; amount: number }>;
  readonly selection: Selection;
  endedBy?: Action | undefined;
}

const noTotals = () => ({
  allowed: 0,
  asked: 0,
  nobodyToAsk: 0,
  blocked: 0,
  wouldStop: 0,
  shadowed: 0,
  enforced: 0,
  /** Calls that may have had more reasons than their records name. */
  partlyExplained: 0,
});

export interface Survey {
  readonly records: number;
  readonly times: { first?: string; last?: string };
  readonly totals: ReturnType<typeof noTotals>;
  readonly rules: readonly RuleSummary[];
  readonly conversations: number;
  /** Those with the most stopped calls, these first. */
  readonly timelines: readonly Timeline[];
  /** The latest, and how many there are. */
  readonly actions: { readonly latest: Action[]; amount: number };
}

function* callsOf(records: Iterable<AuditRecord>, lives: Lives, isWanted: (life: Life) => boolean) {
  const tracer = new Tracer<Life>(OPEN_CALLS);
  for (const record of records) {
    if ("action" in record) {
      lives.note(record);
      continue;
    }
    const life = lives.current(record.conversation);
    if (isWanted(life) || record.follows) yield* tracer.add(record, life);
  }
  yield* tracer.end();
}

/** Other steps are text that came into the conversation, and results whose call is not here. */
const isCall = (call: TracedCall) => call.records[0]?.phase === "call";

function figureOf(call: TracedCall): keyof Survey["totals"] | undefined {
  const { state, enforced, records } = call;
  if (state === "allowed" || state === "sealed") return isCall(call) ? "allowed" : undefined;
  if (!enforced) return "wouldStop";
  if (state === "blocked" || state === "withheld") return "blocked";
  return records.some(({ approval }) => approval) ? "asked" : "nobodyToAsk";
}

/** A rule stops a call once, however many records the call, its answer and its result have. */
function decidingRecords({ records }: TracedCall, conversation: string): Decision[] {
  const deciding = new Set([records[0], records.find(({ verdict }) => verdict === "deny")]);
  return records
    .filter((record) => deciding.has(record) && record.verdict !== "allow")
    .filter((record) => record === records[0] || record.code !== REFUSED)
    .map((record) => {
      // A person's refusal is no second rule.
      const reasons = record.reasons.filter(({ code }) => code !== REFUSED);
      return { ...record, conversation, reasons };
    });
}

/** The first reading counts everything, and finds the conversations and origins worth keeping. */
function countAll(records: Iterable<AuditRecord>) {
  const times: Survey["times"] = {};
  const actions: Survey["actions"] = { latest: [], amount: 0 };
  const [totals, stopped, blamed] = [noTotals(), new Map<string, number>(), new Set<string>()];
  let length = 0;

  function* counted() {
    for (const record of records) {
      length++;
      const time = clock(record.time);
      if (times.first === undefined || time < times.first) times.first = time;
      if (times.last === undefined || time > times.last) times.last = time;
      if ("action" in record) {
        actions.amount++;
        if (actions.latest.push(record) > MOST_ACTIONS) actions.latest.shift();
      }
      yield record;
    }
  }

  function* deciding() {
    for (const { call, owner } of callsOf(counted(), new Lives(), () => true)) {
      const figure = figureOf(call);
      if (figure) totals[figure]++;
      if (isCall(call)) totals[call.enforced ? "enforced" : "shadowed"]++;
      if (call.reasons.length >= RECORDED_REASONS) totals.partlyExplained++;
      const before = stopped.get(owner.key) ?? 0;
      stopped.set(owner.key, before + Number(isStopped(call)));
      if (before < MOST_STEPS) for (const origin of blamedBy(call)) blamed.add(origin);
      yield* decidingRecords(call, owner.key);
    }
  }

  const { rules } = summarizeDecisions(deciding());
  const ranked = [...stopped.keys()].sort((a, b) => (stopped.get(b) ?? 0) - (stopped.get(a) ?? 0));
  const shown = ranked
    .slice(0, MOST_CONVERSATIONS)
    .map((key) => [key, stopped.get(key) ?? 0] as const);
  const figures = { records: length, times, totals, rules, actions, conversations: stopped.size };
  return { figures, shown: new Map(shown), blamed };
}

/** A log may grow between the readings. */
function* firstOf<T>(items: Iterable<T>, amount: number) {
  let left = amount;
  for (const item of items) {
    if (left-- === 0) return;
    yield item;
  }
}

export function survey(read: () => Iterable<AuditRecord>): Survey {
  const { figures, shown, blamed } = countAll(read());
  const timelines = new Map<string, Timeline>();
  const lives = new Lives();
  const isShown = ({ key }: Life) => shown.has(key);
  for (const { call, owner, order } of callsOf(firstOf(read(), figures.records), lives, isShown)) {
    const stops = shown.get(owner.key);
    if (stops === undefined) continue;
    const timeline = memo(timelines, owner.key, (): Timeline => {
      const selection = new Selection(MOST_STEPS, { stops, mayBeBlamed: (one) => blamed.has(one) });
      return { ...owner, steps: 0, calls: 0, stopped: new Map(), selection };
    });
    timeline.steps++;
    if (isCall(call)) timeline.calls++;
    timeline.selection.add(call, order);
    if (!isStopped(call)) continue;
    const { tone, text } = describeState(call);
    memo(timeline.stopped, text, () => ({ tone, amount: 0 })).amount++;
  }
  for (const timeline of timelines.values()) timeline.endedBy = lives.endOf(timeline);
  return { ...figures, timelines: [...shown.keys()].flatMap((key) => timelines.get(key) ?? []) };
}
