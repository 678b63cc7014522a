// What a reset or a removal leaves behind. A history that returns afterwards held restrictions that
// are now gone, so it must not pass for one from before the guard.
import { randomHex } from "../random.ts";
import { decode, encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

const SPACE = "resets";

interface Mark {
  readonly id: string;
  /** No person has said that the chat is over, so it is display-only until a reset replaces this. */
  readonly removed?: true;
}

/** Differs after each reset or removal, and is undefined before the first. */
export function resetMark(store: Store, conversation: string): Promise<string | undefined> {
  return store.get(SPACE, conversation);
}

export function removedMark(): string {
  return encode<Mark>({ id: randomHex(8), removed: true });
}

export function swapMark(
  store: Store,
  conversation: string,
  change: Parameters<Store["swap"]>[2],
): Promise<boolean> {
  return store.swap(SPACE, conversation, change);
}

/** A reset's mark, unless another is given. */
export async function markReset(
  store: Store,
  conversation: string,
  to = encode<Mark>({ id: randomHex(8) }),
): Promise<void> {
  while (
    !(await swapMark(store, conversation, { from: await resetMark(store, conversation), to }))
  );
}

export async function wasReset(store: Store, conversation: string): Promise<boolean> {
  return (await resetMark(store, conversation)) !== undefined;
}

function isRemoval(mark: string | undefined): boolean {
  return mark !== undefined && decode<Mark>(mark).removed === true;
}

export async function wasRemoved(store: Store, conversation: string): Promise<boolean> {
  return isRemoval(await resetMark(store, conversation));
}

export async function allRemoved(store: Store): Promise<string[]> {
  return [...(await store.list(SPACE))].flatMap(([id, mark]) => (isRemoval(mark) ? id : []));
}
