import type { Action } from "@chaincaps/core";
import { Resets } from "@chaincaps/core/engine";

/** A conversation between two resets. What it read in another counts no longer, so each stands alone. */
export interface Life {
  readonly key: string;
  readonly id: string;
  /** The one that began it. */
  readonly reset: Action | undefined;
}

export class Lives {
  readonly #resets = new Resets();
  readonly #afterReset = new Map<string, Life>();
  readonly #ends = new Map<string, Action>();

  note(action: Action): void {
    this.#resets.note(action);
  }

  current(id: string): Life {
    const life = this.#afterReset.get(id) ?? { key: id, id, reset: undefined };
    const reset = this.#resets.take(id);
    if (!reset) return life;
    const next = { key: `${id}\0${reset.id}`, id, reset };
    this.#ends.set(life.key, reset);
    this.#afterReset.set(id, next);
    return next;
  }

  endOf({ id, key }: Life): Action | undefined {
    this.current(id);
    return this.#ends.get(key);
  }
}
