import { ChainCapsError } from "../errors.ts";
import { randomHex } from "../random.ts";
import type { Store } from "../store/store.ts";
import { storeTime } from "../store/timed-store.ts";
import {
  announce,
  callPrefix,
  type Entry,
  findHolds,
  holdKey,
  isOn,
  prefixesAround,
  type Side,
  tidyHolds,
  withdraw,
} from "./hold-index.ts";

/** How long the hold of a process that died keeps writers out. */
const LEASE_MS = 30_000;
const RENEWAL_MS = LEASE_MS / 3;
const MAX_RENEWALS = 360;
const PATIENCE_MS = 5000;

interface Holder {
  readonly conversation: string;
  /** The digest of the budget against which the call was judged. */
  readonly context: string;
  /** Whether its writes carry more than that budget. */
  readonly bringsMore: boolean;
}

/** What a call is reading and writing, as label keys. */
export type Claim = Holder & Readonly<Record<Side, readonly string[]>>;

/** `isWriting` until its labels are stored. */
type Rival = Holder & { readonly isWriting: boolean };
type CallEntry = Entry & { readonly keys: readonly string[] };

function overtakes(writer: Holder, reader: Holder): boolean {
  // The reader was already judged against everything that such a writer can put there.
  const sameBudget =
    writer.conversation === reader.conversation && writer.context === reader.context;
  return !sameBudget || writer.bringsMore;
}

function conflicts(writer: Claim, reader: Claim): boolean {
  const meets = (a: string) => reader.reads.some((b) => a.startsWith(b) || b.startsWith(a));
  return overtakes(writer, reader) && writer.writes.some(meets);
}

/**
 * Keeps a write from slipping in between the check of a call that sends storage elsewhere and its
 * read. Each side announces itself before it looks for the other, so at least one sees the other.
 */
export class Hold {
  readonly #store: Store;
  readonly #claim: Claim;
  readonly #id = randomHex(8);
  readonly #call: string | undefined;
  /** The keys that may be in the store. */
  #held: Record<Side | "call", string[]> = { reads: [], writes: [], call: [] };
  #takenAt = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #renewal: Promise<unknown> | undefined;

  private constructor(store: Store, claim: Claim, call: string | undefined) {
    this.#store = store;
    this.#claim = claim;
    this.#call = call;
  }

  /**
   * Waits a little for a conflicting call of another conversation, then throws `resource-busy`.
   * Another process can release the hold by the name `call`.
   */
  static async take(store: Store, claim: Claim, call?: string): Promise<Hold> {
    const hold = new Hold(store, claim, call);
    const deadline = Date.now() + PATIENCE_MS;
    for (let pause = 2; ; pause = Math.min(pause * 2, 200)) {
      const rivals = await hold.#attempt().catch((error: unknown) => {
        // A store that is silent would keep the denial waiting once more.
        void hold.release();
        throw error;
      });
      if (rivals.length === 0) return hold;
      await hold.release();
      // A running sibling may be waiting for this very decision.
      const sibling = rivals.some(
        (rival) => rival.conversation === claim.conversation && !rival.isWriting,
      );
      if (sibling || Date.now() > deadline) {
        throw new ChainCapsError(
          "resource-busy",
          "Another call is sending this resource elsewhere, or writing it.",
        );
      }
      await new Promise((resolve) => setTimeout(resolve, pause * (0.5 + Math.random())));
    }
  }

  /** Releases the holds that another process took for a call. */
  static async releaseAll(store: Store, call: string): Promise<void> {
    for (const [key, entries] of await findHolds<CallEntry>(store, [callPrefix(call)], 0)) {
      // This goes first: a renewal looks for it last, and so cannot bring the hold back.
      await withdraw(store, [key]);
      await withdraw(
        store,
        entries.flatMap(({ keys }) => keys),
      );
    }
  }

  /** Announces the hold, and gives those that are in its way. */
  async #attempt(): Promise<Rival[]> {
    const [store, claim] = [this.#store, this.#claim];
    const now = (this.#takenAt = await storeTime(store));
    const old = await tidyHolds<Claim & Entry>(store, now);
    const rivals: Rival[] = old
      .filter((other) => conflicts(other, claim) || conflicts(claim, other))
      .map((other) => ({ ...other, isWriting: other.writes.length > 0 }));

    for (const side of ["reads", "writes"] as const)
      this.#held[side] = [...new Set(claim[side])].map((key) => holdKey(side, key, this.#id));
    await this.#announce(now);
    const around = [
      ...prefixesAround("writes", claim.reads),
      ...prefixesAround("reads", claim.writes),
    ];
    for (const [key, entries] of await findHolds<Rival & Entry>(store, around, now)) {
      const other = entries.find(({ isWriting }) => !isWriting) ?? entries[0];
      if (!other || key.endsWith(this.#id)) continue;
      if (isOn("writes", key) ? overtakes(other, claim) : overtakes(claim, other))
        rivals.push(other);
    }
    return rivals;
  }

  #announce(now: number): Promise<void> {
    const { conversation, context, bringsMore } = this.#claim;
    const { reads, writes } = this.#held;
    const rival: Rival = { conversation, context, bringsMore, isWriting: writes.length > 0 };
    return announce(this.#store, [...reads, ...writes], { ...rival, until: now + LEASE_MS });
  }

  /** The labels are stored, so only the reads need holding while the tool runs. */
  async keepReads(): Promise<void> {
    const { reads, writes } = this.#held;
    if (reads.length === 0) return this.release();
    if (writes.length > 0) {
      await withdraw(this.#store, writes);
      this.#held.writes = [];
      await this.#announce(this.#takenAt);
    }
    if (this.#call !== undefined) {
      this.#held.call = [callPrefix(this.#call) + this.#id];
      const until = this.#takenAt + LEASE_MS + MAX_RENEWALS * RENEWAL_MS;
      const entry: CallEntry = { keys: reads, until };
      await announce(this.#store, this.#held.call, entry);
    }
    this.#renewLater(MAX_RENEWALS);
  }

  #renewLater(times: number): void {
    this.#timer = setTimeout(() => {
      this.#renewal = this.#renew()
        .catch(() => true)
        .then((isHeld) => {
          if (isHeld && times > 1 && this.#timer !== undefined) this.#renewLater(times - 1);
        });
    }, RENEWAL_MS);
    (this.#timer as { unref?: () => void }).unref?.();
  }

  /** False if another process has released the hold. */
  async #renew(): Promise<boolean> {
    const { call, reads } = this.#held;
    await this.#announce(await storeTime(this.#store));
    if (call.length === 0) return true;
    if ((await this.#store.findLabels({ keys: call, prefixes: [] })).size > 0) return true;
    await withdraw(this.#store, reads);
    return false;
  }

  /** Never rejects: a hold that cannot be removed lapses. */
  async release(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    await this.#renewal;
    const keys = Object.values(this.#held).flat();
    this.#held = { reads: [], writes: [], call: [] };
    await withdraw(this.#store, keys).catch(() => undefined);
  }
}
