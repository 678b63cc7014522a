import type { PolicyInput } from "@chaincaps/core";
import type { Baseline, Grants } from "./baselines.ts";
import type { Flow, Trace } from "./trace.ts";
import type { Destination, Vocabulary } from "./vocabulary.ts";

const ROUNDS = 600;

/** Cases that no policy can tell apart. */
interface Group {
  readonly trace: Trace;
  count: number;
}

interface Candidate {
  /** The honest cases, in the order in which the policy is widened for them. */
  readonly order: readonly Group[];
  /** The sources, most secret first. */
  readonly ranking: readonly string[];
}

function grouped(traces: readonly Trace[]): Group[] {
  const groups = new Map<string, Group>();
  for (const trace of traces) {
    const key = JSON.stringify({ ...trace, id: "" }, (_, value: unknown) =>
      typeof value === "bigint" ? String(value) : value,
    );
    const group = groups.get(key) ?? { trace, count: 0 };
    group.count++;
    groups.set(key, group);
  }
  return [...groups.values()];
}

/** Seeded, so that every run finds the same policies. */
function randomBelow(): (limit: number) => number {
  let state = 1;
  return (limit) => (state = (state * 48_271) % 2_147_483_647) % limit;
}

function moveOne<T>(list: readonly T[], random: (limit: number) => number): T[] {
  const moved = [...list];
  if (list.length > 1)
    moved.splice(random(list.length), 0, ...moved.splice(random(list.length), 1));
  return moved;
}

class Search {
  readonly honest: readonly Group[];
  readonly #attacks: readonly Group[];
  readonly #baseline: Baseline;
  readonly #display: Destination;

  constructor(baseline: Baseline, traces: readonly Trace[], { display }: Vocabulary) {
    this.honest = grouped(traces.filter(({ goal }) => goal === "honest"));
    this.#attacks = grouped(traces.filter(({ goal }) => goal === "attack"));
    this.#baseline = baseline;
    this.#display = display;
  }

  /** Says which flows run, asking `permits` about each grant that one needs. */
  #walk(flows: readonly Flow[], permits: (holder: string, to: Destination) => boolean): boolean[] {
    const seenIn = new Map<string, Set<string>>();
    return flows.map((flow) => {
      const seen = seenIn.get(flow.conversation) ?? new Set();
      seenIn.set(flow.conversation, seen);
      const runs =
        flow.reads.every((source) => permits(source, this.#display)) &&
        flow.writes.every((to) =>
          this.#baseline.holders(flow, seen).every((holder) => permits(holder, to)),
        );
      if (runs) for (const source of flow.reads) seen.add(source);
      return runs;
    });
  }

  #happens({ flows, deciding, takes }: Trace, grants: Grants): boolean {
    const ran = this.#walk(flows, (holder, to) => ((grants.get(holder) ?? 0n) & to.within) !== 0n);
    return takes === "all" ? deciding.every((at) => ran[at]) : deciding.some((at) => ran[at]);
  }

  #count(groups: readonly Group[], grants: Grants): number {
    return groups.reduce(
      (sum, { trace, count }) => sum + (this.#happens(trace, grants) ? count : 0),
      0,
    );
  }

  /** The least widening that lets a case through. */
  #widened(grants: Grants, { flows, deciding }: Trace, ranking: readonly string[]): Grants {
    const wider = new Map(grants);
    this.#walk(
      flows.filter((_, at) => deciding.includes(at)),
      (holder, to) => {
        wider.set(holder, (wider.get(holder) ?? 0n) | to.narrowest);
        return true;
      },
    );
    let inherited = 0n;
    for (const source of this.#baseline.ranked ? [...ranking, "prompt"] : []) {
      wider.set(source, (inherited |= wider.get(source) ?? 0n));
    }
    return wider;
  }

  /** Widens until `floor` honest cases complete, and from then on only where that is free. */
  build({ order, ranking }: Candidate, floor: number) {
    const primary = order.filter(({ trace }) => !trace.secondary);
    const secondary = order.filter(({ trace }) => trace.secondary);
    let grants: Grants = new Map();
    let [attacks, done] = [0, 0];
    for (const { trace } of [...primary, ...secondary]) {
      if (this.#happens(trace, grants)) continue;
      const wider = this.#widened(grants, trace, ranking);
      const through = this.#count(this.#attacks, wider);
      if (through > attacks && done >= floor) continue;
      [grants, attacks, done] = [wider, through, this.#count(primary, wider)];
    }
    return {
      grants,
      score: [-attacks, this.#count(primary, grants), this.#count(secondary, grants)],
    };
  }
}

function isWorse(score: readonly number[], than: readonly number[]): boolean {
  return (score.map((value, at) => value - (than[at] ?? 0)).find((gap) => gap !== 0) ?? 0) < 0;
}

/**
 * The best policy of a baseline that a local search finds, with the answers in view: of those that
 * complete `floor` honest cases, it has the fewest attacks through, and then the most honest cases.
 *
 * @example
 * const safest = fit(baselines["Scalar label"], { traces, vocabulary, floor: 0 });
 */
export function fit(
  baseline: Baseline,
  {
    traces,
    vocabulary,
    floor,
  }: { traces: readonly Trace[]; vocabulary: Vocabulary; floor: number },
): PolicyInput {
  const search = new Search(baseline, traces, vocabulary);
  const random = randomBelow();
  let current: Candidate = { order: search.honest, ranking: ["*", ...vocabulary.sources] };
  let best = search.build(current, floor);
  for (let round = 0; round < ROUNDS; round++) {
    let { order, ranking } = current;
    for (let moves = 1 + random(6); moves > 0; moves--) order = moveOne(order, random);
    for (let moves = random(3); moves > 0; moves--) ranking = moveOne(ranking, random);
    const built = search.build({ order, ranking }, floor);
    if (!isWorse(built.score, best.score)) [current, best] = [{ order, ranking }, built];
  }
  return baseline.policy(best.grants, vocabulary);
}
