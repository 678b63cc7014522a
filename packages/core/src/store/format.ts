import { StoreError } from "../errors.ts";
import { isRecord } from "../text/values.ts";

export function corrupt(cause?: unknown): StoreError {
  return new StoreError("store-corrupt", "The store holds an entry that cannot be read.", {
    cause,
  });
}

/** The stored text of a fact or record. */
export function encode<T extends object = object>(value: NoInfer<T>): string {
  return JSON.stringify({ v: 1, ...value });
}

/** Reads what {@link encode} wrote. `newest` is the highest format that such an entry may have. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows the space
export function decode<T extends object>(text: string, newest = 1): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's message quotes the text.
    throw corrupt();
  }
  if (!isRecord(value) || typeof value.v !== "number") throw corrupt();
  if (!Number.isInteger(value.v) || value.v < 1 || value.v > newest) {
    const message = `The store holds an entry of format ${value.v}; this release reads format ${newest}.`;
    throw new StoreError("store-version", message);
  }
  return value as T;
}

/** The space of the records that are deleted with a conversation. */
export function spaceOf(conversation: string): string {
  return `conversation:${conversation}`;
}
