const MAX_RUN = 512;

/** The first index that is not `isBefore`, of those below `length`. */
function search(length: number, isBefore: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (isBefore(middle)) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** A set of texts in order. It is kept in short runs, so that a change moves few of them. */
export class SortedKeys {
  readonly #runs: string[][] = [];

  /** Where `key` is, or belongs. */
  #place(key: string): { at: number; run: string[]; index: number } {
    const runs = this.#runs;
    const at = search(runs.length - 1, (one) => (runs[one]?.at(-1) ?? "") < key);
    const run = runs[at] ?? [];
    return { at, run, index: search(run.length, (one) => (run[one] ?? "") < key) };
  }

  add(key: string): void {
    const { at, run, index } = this.#place(key);
    if (run[index] === key) return;
    run.splice(index, 0, key);
    this.#runs[at] = run;
    if (run.length > MAX_RUN) this.#runs.splice(at + 1, 0, run.splice(MAX_RUN / 2));
  }

  delete(key: string): void {
    const { at, run, index } = this.#place(key);
    if (run[index] !== key) return;
    run.splice(index, 1);
    if (run.length === 0) this.#runs.splice(at, 1);
  }

  startingWith(prefix: string): string[] {
    const found: string[] = [];
    for (let { at, index } = this.#place(prefix); at < this.#runs.length; at++, index = 0) {
      for (let key; (key = this.#runs[at]?.[index]) !== undefined; index++) {
        if (!key.startsWith(prefix)) return found;
        found.push(key);
      }
    }
    return found;
  }
}
