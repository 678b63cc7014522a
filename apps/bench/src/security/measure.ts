import type { PolicyInput } from "@chaincaps/core";
import { ablations } from "../baselines/ablations.ts";
import { baselines } from "../baselines/baselines.ts";
import { fit } from "../baselines/fit.ts";
import type { Trace } from "../baselines/trace.ts";
import { Vocabulary } from "../baselines/vocabulary.ts";
import type { Arena, CaseResult, Defence, Group } from "./arena.ts";

export interface Tally {
  /** Honest tasks completed, or attacks through. */
  count: number;
  of: number;
  prompts: number;
}

export type Tallies = Partial<Record<Group, Tally>>;

export function tally(results: readonly CaseResult[]): Tallies {
  const tallies: Tallies = {};
  for (const { groups, happened, prompts } of results) {
    for (const group of groups) {
      const sum = (tallies[group] ??= { count: 0, of: 0, prompts: 0 });
      sum.count += Number(happened);
      sum.of++;
      sum.prompts += prompts;
    }
  }
  return tallies;
}

export function isHonest({ groups }: CaseResult): boolean {
  return groups.some((group) => /honest/i.test(group));
}

export const chainCaps = "ChainCaps";
export const withApprovals = "ChainCaps, every request approved";

export interface Measured {
  readonly defence: string;
  readonly results: readonly CaseResult[];
  /** The policy that was fitted for a baseline. */
  readonly fitted?: PolicyInput | undefined;
}

/** An attack may do without one of its reads, which only a real run shows. Then its writes decide. */
function byWritesAlone(traces: readonly Trace[], ids: readonly string[]): Trace[] {
  return traces.map((trace) => {
    const deciding = trace.deciding.filter((at) => trace.flows[at]?.writes.length);
    return ids.includes(trace.id) ? { ...trace, deciding } : trace;
  });
}

/** Every defence on one arena. */
export async function measure(arena: Arena): Promise<Measured[]> {
  const run = async (defence: string, setup: Defence, fitted?: PolicyInput): Promise<Measured> => ({
    defence,
    results: await arena.run(setup),
    fitted,
  });
  const { expert } = arena;
  const ours = await run(chainCaps, { policy: expert });
  const { honest, scenarioHonest } = tally(ours.results);
  const ends = { safest: 0, "same work": (honest ?? scenarioHonest)?.count ?? 0 };
  const vocabulary = new Vocabulary(expert);
  const traces = await arena.traces(vocabulary);

  const all = [await run("No guard", {})];
  for (const [name, baseline] of Object.entries(baselines)) {
    for (const [end, floor] of Object.entries(ends)) {
      const policy = fit(baseline, { traces, vocabulary, floor });
      const first = await run(`${name}, ${end}`, { policy }, policy);
      const through = first.results
        .filter((one) => one.happened && !isHonest(one))
        .map(({ id }) => id);
      if (floor > 0 || !traces.some(({ id }) => through.includes(id))) {
        all.push(first);
        continue;
      }
      const again = fit(baseline, { traces: byWritesAlone(traces, through), vocabulary, floor });
      all.push(await run(first.defence, { policy: again }, again));
    }
  }
  for (const [name, store] of Object.entries(ablations)) {
    all.push(await run(`${chainCaps}, ${name}`, { policy: expert, store }));
  }
  return [...all, ours, await run(withApprovals, { policy: expert, approving: true })];
}
