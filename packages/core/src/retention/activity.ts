// When each conversation was last used, by the store's clock.
import { allRemoved } from "../history/resets.ts";
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { storeTime } from "../store/timed-store.ts";

export const ACTIVITY = "activity";
/** How far a stored time may lag behind the last use. It spares a write for each call. */
export const LAG_MS = 60_000;

export const usedAt = (at: number) => encode({ at });
export const timeOf = (text: string) => decode<{ at: number }>(text).at;

export class Activity {
  readonly #store: Store;
  /** Until when, by our own clock, each conversation's stored time will do. */
  readonly #until = new Map<string, number>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** Counts `work` as a use of the conversation. */
  during<T>(conversation: string, work: Promise<T>): Promise<T> {
    const now = Date.now();
    const left = (this.#until.get(conversation) ?? now) - now;
    if (left > 0 && left <= LAG_MS) return work;
    for (const [id, until] of this.#until) {
      if (until > now) break;
      this.#until.delete(id);
    }
    this.#until.set(conversation, now + LAG_MS);
    // No verdict rests on the time, so a failure denies nothing. The next use tries again.
    const noted = this.#note(conversation, now).catch(() => this.#until.delete(conversation));
    return work.finally(() => noted);
  }

  async #note(conversation: string, ourTime: number): Promise<void> {
    const store = this.#store;
    const [now, from] = await Promise.all([storeTime(store), store.get(ACTIVITY, conversation)]);
    const age = from === undefined ? Infinity : Math.max(0, now - timeOf(from));
    if (age < LAG_MS) this.#until.set(conversation, ourTime + LAG_MS - age);
    else if (!(await store.swap(ACTIVITY, conversation, { from, to: usedAt(now) })))
      await this.#note(conversation, ourTime);
  }

  /** After a reset there is nothing to remove. */
  async forget(conversation: string): Promise<void> {
    this.#until.delete(conversation);
    const from = await this.#store.get(ACTIVITY, conversation);
    if (from !== undefined) await this.#store.swap(ACTIVITY, conversation, { from });
  }
}

/** Those with a fact, and those that have been used without getting one. */
export async function knownConversations(store: Store): Promise<Set<string>> {
  return new Set([...(await store.conversations()), ...(await store.list(ACTIVITY)).keys()]);
}

/** Those that were removed, and have not been used since. */
export async function goneConversations(store: Store): Promise<Set<string>> {
  const removed = await allRemoved(store);
  const used = removed.length > 0 ? await store.list(ACTIVITY) : undefined;
  return new Set(removed.filter((id) => !used?.has(id)));
}
