// Copies of a conversation's latest replies. A user who presses Stop keeps the start of one, and no
// digest of the whole would recognise that. They are as private as sealed values, and go with them.
import { randomHex } from "../random.ts";
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { stableJson } from "../text/digest.ts";
import { parseStructure } from "../text/values.ts";

/** A stopped reply is recognised when the client next sends it, so only the latest are needed. */
const KEPT = 64;
/** How far the store may lag behind a stream. No person presses Stop and sends again faster. */
const LAG_MS = 100;

interface Stored {
  readonly texts: readonly string[];
}

export function repliesOf(conversation: string): string {
  return `replies:${conversation}`;
}

/** The copy of one reply, while it grows. */
export interface Copy {
  /** Replaces the text of one part. It is stored shortly. */
  set(part: string, text: string): void;
  /** Never rejects: without its copy, a stopped reply only narrows the budget. */
  save(): Promise<void>;
}

export class Replies {
  readonly #store: Store;
  readonly #space: string;
  readonly #unsaved = new Set<Copy>();

  constructor(store: Store, conversation: string) {
    this.#store = store;
    this.#space = repliesOf(conversation);
  }

  /** Nothing is stored once `isStale` says that the conversation has been reset. */
  newCopy(isStale: () => Promise<boolean>): Copy {
    const parts = new Map<string, string>();
    let key: string | undefined;
    let from: string | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let saving = Promise.resolve();
    const write = async () => {
      const to = encode<Stored>({ texts: [...new Set(parts.values())] });
      if (parts.size === 0 || to === from || (await isStale())) return;
      key ??= `${new Date().toISOString()} ${randomHex(4)}`;
      if (await this.#store.swap(this.#space, key, { from, to })) from = to;
    };
    const copy: Copy = {
      set: (part, text) => {
        parts.set(part, text);
        this.#unsaved.add(copy);
        timer ??= setTimeout(() => void copy.save(), LAG_MS);
      },
      save: async () => {
        clearTimeout(timer);
        timer = undefined;
        await (saving = saving.then(write).catch(() => undefined));
        if ((timer as unknown) === undefined) this.#unsaved.delete(copy);
      },
    };
    return copy;
  }

  /** The stored copies by key, once older ones are dropped. */
  async latest(): Promise<Map<string, string>> {
    for (const copy of [...this.#unsaved]) await copy.save();
    const all = [...(await this.#store.list(this.#space))].sort(([a], [b]) => (a < b ? 1 : -1));
    for (const [key, from] of all.slice(KEPT)) await this.#store.swap(this.#space, key, { from });
    return new Map(all.slice(0, KEPT));
  }
}

function asJson(text: string): string | undefined {
  const structure = parseStructure(text);
  return structure && stableJson(structure);
}

/** Whether a text is the start of one of the copies, or structured output with other spacing. */
export function isPartOf(copies: ReadonlyMap<string, string>, text: string): boolean {
  const [start, json] = [text.trim(), asJson(text)];
  return [...copies.values()]
    .flatMap((stored) => decode<Stored>(stored).texts)
    .some((whole) => whole.trim().startsWith(start) || (json && json === asJson(whole)));
}
