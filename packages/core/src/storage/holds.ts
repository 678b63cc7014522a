import { ChainCapsError } from "../errors.ts";
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

const SPACE = "holds";
/** How long the hold of a process that died keeps writers out. */
const LEASE_MS = 30_000;
const MAX_RENEWALS = 360;
const PATIENCE_MS = 5000;

/** What a call is reading and writing, as label keys. */
export interface Claim {
  readonly conversation: string;
  /** The digest of the budget against which the call was judged. */
  readonly context: string;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** Whether its writes carry more than that budget. */
  readonly bringsMore: boolean;
}

type Stored = Claim & { readonly until: number };

function overtakes(writer: Claim, reader: Claim): boolean {
  // The reader was already judged against everything that such a writer can put there.
  const sameBudget =
    writer.conversation === reader.conversation && writer.context === reader.context;
  if (sameBudget && !writer.bringsMore) return false;
  return writer.writes.some((a) => reader.reads.some((b) => a.startsWith(b) || b.startsWith(a)));
}

/**
 * Keeps a write from slipping in between the check of a call that sends storage elsewhere and its
 * read. Each side announces itself before it looks for the other, so at least one sees the other.
 */
export class Hold {
  readonly #store: Store;
  readonly #id: string;
  #claim: Claim;
  #text: string | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  private constructor(store: Store, id: string, claim: Claim) {
    this.#store = store;
    this.#id = id;
    this.#claim = claim;
  }

  /** Waits a little for a conflicting call of another conversation, then throws `resource-busy`. */
  static async take(store: Store, id: string, claim: Claim): Promise<Hold> {
    const hold = new Hold(store, id, claim);
    const deadline = Date.now() + PATIENCE_MS;
    for (let pause = 2; ; pause = Math.min(pause * 2, 200)) {
      await hold.#write(true);
      const rivals = await hold.#rivals().catch(async (error: unknown) => {
        await hold.release();
        throw error;
      });
      if (rivals.length === 0) return hold;
      await hold.#write(false);
      // A running sibling may be waiting for this very decision.
      const sibling = rivals.some(
        (rival) => rival.conversation === claim.conversation && rival.writes.length === 0,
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

  /** Releases the holds with this id prefix that another process took. */
  static async releaseAll(store: Store, prefix: string): Promise<void> {
    for (const [id, from] of await store.list(SPACE)) {
      if (id.startsWith(prefix)) await store.swap(SPACE, id, { from });
    }
  }

  async #rivals(): Promise<Claim[]> {
    const rivals: Claim[] = [];
    for (const [id, text] of await this.#store.list(SPACE)) {
      if (id === this.#id) continue;
      const other = decode<Stored>(text);
      if (other.until < Date.now()) await this.#store.swap(SPACE, id, { from: text });
      else if (overtakes(other, this.#claim) || overtakes(this.#claim, other)) rivals.push(other);
    }
    return rivals;
  }

  #write(held: boolean): Promise<boolean> {
    const step = async () => {
      const to = held
        ? encode<Stored>({ ...this.#claim, until: Date.now() + LEASE_MS })
        : undefined;
      const swapped = await this.#store.swap(SPACE, this.#id, { from: this.#text, to });
      if (swapped) this.#text = to;
      return swapped;
    };
    const done = this.#queue.then(step);
    this.#queue = done.catch(() => undefined);
    return done;
  }

  /** The labels are stored, so only the reads need holding while the tool runs. */
  async keepReads(): Promise<void> {
    if (this.#claim.reads.length === 0) return this.release();
    const hadWrites = this.#claim.writes.length > 0;
    this.#claim = { ...this.#claim, writes: [] };
    if (hadWrites) await this.#write(true);
    this.#renew(MAX_RENEWALS);
  }

  #renew(times: number): void {
    const renew = async () => {
      const held = await this.#write(true).catch(() => true);
      if (held && times > 1 && this.#timer !== undefined) this.#renew(times - 1);
    };
    this.#timer = setTimeout(() => void renew(), LEASE_MS / 3);
    (this.#timer as { unref?: () => void }).unref?.();
  }

  /** Never rejects: a hold that cannot be removed lapses. */
  async release(): Promise<void> {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#text !== undefined) await this.#write(false).catch(() => undefined);
  }
}
