import { isStopped, reachedModel, type TracedCall } from "./calls.ts";

const MOST_BLAMED = 3;

/** The origins whose reads are shown beside a stopped call. */
export function blamedBy(call: TracedCall): string[] {
  const reasons = isStopped(call) ? call.reasons.slice(0, MOST_BLAMED) : [];
  return reasons.flatMap(({ source }) => source?.origin ?? []);
}

/** What is known of the calls beforehand, so that fewer have to be held. */
interface Foresight {
  /** How many are stopped. */
  readonly stops: number;
  mayBeBlamed(origin: string): boolean;
}

type Placed = readonly [order: number, call: TracedCall];

/** Keeps the stopped calls, the calls that read what stopped them, and then the earliest of the rest. */
export class Selection {
  readonly #limit: number;
  readonly #foresight: Foresight;
  readonly #explained = new Map<number, TracedCall>();
  readonly #earliest: Placed[] = [];
  /** For each origin, the call that last brought it in anew: a read before a reset is not to blame. */
  readonly #readers = new Map<string, Placed>();

  constructor(limit: number, foresight: Foresight = { stops: 0, mayBeBlamed: () => true }) {
    this.#limit = limit;
    this.#foresight = foresight;
  }

  add(call: TracedCall, order: number): void {
    if (this.#explained.size >= this.#limit) return;
    if (isStopped(call)) this.#explained.set(order, call);
    else if (this.#earliest.length < this.#limit - this.#foresight.stops)
      this.#earliest.push([order, call]);
    for (const origin of blamedBy(call)) {
      const reader = this.#readers.get(origin);
      if (reader && reader[0] < order) this.#explained.set(...reader);
    }
    for (const { origin } of reachedModel(call) ? call.origins : []) {
      if (!this.#foresight.mayBeBlamed(origin)) continue;
      const wasKnown =
        this.#readers.has(origin) && call.lineage.some((one) => one.origin === origin);
      if (!wasKnown) this.#readers.set(origin, [order, call]);
    }
  }

  /** In the order in which they were made. */
  calls(): TracedCall[] {
    const kept = [...new Map([...this.#explained, ...this.#earliest])].slice(0, this.#limit);
    return kept.sort(([a], [b]) => a - b).map(([, call]) => call);
  }
}

export function mostTelling(calls: readonly TracedCall[], limit: number): readonly TracedCall[] {
  if (calls.length <= limit) return calls;
  const selection = new Selection(limit);
  calls.forEach((call, order) => selection.add(call, order));
  return selection.calls();
}
