/** A map that forgets its oldest entry when it is full. */
export class Recent<Key, Value> extends Map<Key, Value> {
  readonly #capacity: number;
  readonly #onForget: ((value: Value) => void) | undefined;

  constructor(capacity: number, onForget?: (value: Value) => void) {
    super();
    this.#capacity = capacity;
    this.#onForget = onForget;
  }

  override set(key: Key, value: Value): this {
    this.delete(key);
    super.set(key, value);
    for (const [oldest, forgotten] of this) {
      if (this.size <= this.#capacity) break;
      this.delete(oldest);
      this.#onForget?.(forgotten);
    }
    return this;
  }
}
