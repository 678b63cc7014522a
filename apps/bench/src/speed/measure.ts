/** Runs one batch of the work, and resolves to nothing or to its own measure of it in milliseconds. */
export type Batch = () => unknown;

/** Ours over the reference, across rounds. */
export interface Ratio {
  readonly median: number;
  /** The first and third quartile. */
  readonly spread: readonly [number, number];
  /** Median milliseconds a batch. */
  readonly ours: number;
  readonly reference: number;
}

export interface Row {
  readonly work: string;
  readonly reference: string;
  readonly figure: number;
  readonly spread?: readonly [number, number];
  readonly unit?: "KB";
  /** Absolute figures, for a sense of scale. */
  readonly detail: string;
}

/** This process's CPU time in milliseconds, to which other programs on the machine add little. */
export function cpuTime(): number {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

export function quantile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.round((sorted.length - 1) * share)] ?? NaN;
}

/** Times each batch once a round, starting with another each round, after rounds to warm up. */
export async function interleave(
  batches: readonly Batch[],
  rounds: number,
  warmUp = 3,
): Promise<number[][]> {
  const times = batches.map((): number[] => []);
  for (let round = -warmUp; round < rounds; round++) {
    for (let turn = 0; turn < batches.length; turn++) {
      const at = (turn + round + warmUp) % batches.length;
      const start = performance.now();
      const own = await batches[at]?.();
      if (round >= 0) times[at]?.push(typeof own === "number" ? own : performance.now() - start);
    }
  }
  return times;
}

export function ratioOf(ours: readonly number[] = [], reference: readonly number[] = []): Ratio {
  const ratios = ours.map((time, round) => time / (reference[round] ?? NaN));
  return {
    median: quantile(ratios, 0.5),
    spread: [quantile(ratios, 0.25), quantile(ratios, 0.75)],
    ours: quantile(ours, 0.5),
    reference: quantile(reference, 0.5),
  };
}

/** `per` is how many operations a batch holds. */
export function rowOf(head: Pick<Row, "work" | "reference">, ratio: Ratio, per: number): Row {
  const each = (ms: number) =>
    ms / per < 1
      ? `${((ms / per) * 1000).toPrecision(3)} µs`
      : `${Number((ms / per).toPrecision(3))} ms`;
  return {
    ...head,
    figure: ratio.median,
    spread: ratio.spread,
    detail: `${each(ratio.ours)} against ${each(ratio.reference)}`,
  };
}
