import { memo } from "../text/values.ts";
import { SortedKeys } from "./sorted-keys.ts";
import type { FactPage, LabelQuery, Store } from "./store.ts";

interface Log {
  readonly generation: number;
  readonly facts: string[];
  readonly index: Set<string>;
}

class MemoryStore implements Store {
  readonly local = true;
  readonly #logs = new Map<string, Log>();
  readonly #labels = new Map<string, Set<string>>();
  readonly #labelKeys = new SortedKeys();
  readonly #spaces = new Map<string, Map<string, string>>();
  #generations = 0;

  now(): Promise<number> {
    return Promise.resolve(Date.now());
  }

  add(conversation: string, facts: readonly string[]): Promise<void> {
    for (const fact of facts) {
      const log = memo(this.#logs, conversation, () => ({
        generation: ++this.#generations,
        facts: [],
        index: new Set<string>(),
      }));
      if (!log.index.has(fact)) log.facts.push(fact);
      log.index.add(fact);
    }
    return Promise.resolve();
  }

  read(conversation: string, cursor?: string): Promise<FactPage> {
    const { generation = 0, facts = [] } = this.#logs.get(conversation) ?? {};
    const prefix = `${generation}:`;
    const whole = !cursor?.startsWith(prefix);
    const news = facts.slice(whole ? 0 : Number(cursor?.slice(prefix.length)));
    return Promise.resolve({ facts: news, cursor: `${prefix}${facts.length}`, whole });
  }

  delete(conversation: string): Promise<void> {
    this.#logs.delete(conversation);
    return Promise.resolve();
  }

  conversations(): Promise<string[]> {
    return Promise.resolve([...this.#logs.keys()]);
  }

  addLabels(keys: readonly string[], labels: readonly string[]): Promise<void> {
    for (const key of labels.length > 0 ? keys : []) {
      this.#labelKeys.add(key);
      const set = memo(this.#labels, key, () => new Set());
      for (const label of labels) set.add(label);
    }
    return Promise.resolve();
  }

  findLabels({ keys, prefixes }: LabelQuery): Promise<Map<string, string[]>> {
    const found = new Map<string, string[]>();
    const beneath = prefixes.flatMap((prefix) => this.#labelKeys.startingWith(prefix));
    for (const key of [...keys, ...beneath]) {
      const labels = this.#labels.get(key);
      if (labels) found.set(key, [...labels]);
    }
    return Promise.resolve(found);
  }

  deleteLabels(key: string): Promise<boolean> {
    this.#labelKeys.delete(key);
    return Promise.resolve(this.#labels.delete(key));
  }

  get(space: string, key: string): Promise<string | undefined> {
    return Promise.resolve(this.#spaces.get(space)?.get(key));
  }

  swap(space: string, key: string, { from, to }: { from?: string; to?: string }): Promise<boolean> {
    if (this.#spaces.get(space)?.get(key) !== from) return Promise.resolve(false);
    const records = memo(this.#spaces, space, () => new Map());
    if (to === undefined) records.delete(key);
    else records.set(key, to);
    if (records.size === 0) this.#spaces.delete(space);
    return Promise.resolve(true);
  }

  list(space: string): Promise<Map<string, string>> {
    return Promise.resolve(new Map(this.#spaces.get(space)));
  }

  clear(space: string): Promise<void> {
    this.#spaces.delete(space);
    return Promise.resolve();
  }
}

/**
 * The default store. It lives and dies with its process, so it is enough only where conversations
 * and the storage that tools write to do not outlast that.
 *
 * @example
 * const store = memoryStore();
 * const [first, second] = [createGuard({ policy, store }), createGuard({ policy, store })];
 */
export function memoryStore(): Store {
  return new MemoryStore();
}
