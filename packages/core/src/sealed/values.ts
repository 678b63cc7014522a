// Sealed values in the store, and on their way to the user's screen.
import type { Outcome } from "../api/call.ts";
import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { mayShow } from "../kernel/show.ts";
import { limits } from "../limits.ts";
import { isFailure } from "../plan/result.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { randomHex } from "../random.ts";
import { encodeRestrictions, restrictionsToday } from "../store/facts.ts";
import { decode, encode, spaceOf } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { HANDLE_START } from "../template/hole.ts";
import { flatten } from "../template/result.ts";
import { type Contents, fieldText, fillHandles, handleIds } from "./handles.ts";

export interface SealedValue extends Contents {
  readonly restrictions: readonly Restriction[];
}

/** By the ids in their handles. */
export type SealedValues = ReadonlyMap<string, SealedValue>;

type Stored = Contents & { readonly facts: readonly string[] };

// The model gets a handle for this like any other, or it would learn something about the value.
export const TOO_LONG: Contents = {
  text: `The result is longer than ${limits.sealedLength} characters [limit-exceeded].`,
  failed: true,
};

/** What to seal of an outcome. */
export function contentsOf(outcome: Outcome): Contents {
  const failed = isFailure(outcome) || undefined;
  const contents = flatten(
    "error" in outcome && failed ? outcome.error : (outcome as { result: unknown }).result,
  );
  return contents.text.length <= limits.sealedLength ? { ...contents, failed } : TOO_LONG;
}

/** The sealed values of one conversation. */
export class Vault {
  readonly #store: Store;
  readonly #space: string;
  readonly #rules: Rulebook;

  constructor(store: Store, conversation: string, rules: Rulebook) {
    this.#store = store;
    this.#space = spaceOf(conversation);
    this.#rules = rules;
  }

  /** Stores a value and returns its handle. */
  async seal({ restrictions, ...contents }: SealedValue): Promise<string> {
    const id = randomHex(16);
    const to = encode({ ...contents, facts: encodeRestrictions(restrictions) } satisfies Stored);
    await this.#store.swap(this.#space, `sealed:${id}`, { to });
    return `${HANDLE_START}${id}]]`;
  }

  /** Those of the values that exist. */
  async find(ids: readonly string[]): Promise<SealedValues> {
    const values = new Map<string, SealedValue>();
    for (const id of new Set(ids)) {
      const text = await this.#store.get(this.#space, `sealed:${id}`);
      if (text === undefined) continue;
      const { facts, ...contents } = decode<Stored>(text);
      values.set(id, { ...contents, restrictions: restrictionsToday(facts, this.#rules) });
    }
    return values;
  }

  /** All of the values, or `unknown-handle`. */
  async load(ids: readonly string[]): Promise<SealedValues> {
    const values = await this.find(ids);
    if (ids.every((id) => values.has(id))) return values;
    const message = "A handle in the arguments is not from this conversation.";
    throw new ChainCapsError("unknown-handle", message);
  }

  /** Fills in the handles whose values may reach the user's screen, and lists them. */
  async expand(text: string): Promise<{ text: string; handles: string[] }> {
    const { shown, handles } = forScreen(text, await this.find(handleIds(text)));
    return { text: shown, handles };
  }
}

/** A copy for a person's eyes. A value that may not reach the screen stays a handle. */
export function forScreen<T>(root: T, values: SealedValues): { shown: T; handles: string[] } {
  const handles = new Set<string>();
  const shown = fillHandles(root, (id, path, handle) => {
    const value = values.get(id);
    if (!value?.restrictions.every((one) => mayShow(one, "screen"))) return handle;
    handles.add(handle);
    return fieldText(value, path) ?? "(no such field)";
  });
  return { shown, handles: [...handles] };
}
