// What a reset leaves behind. A history that returns afterwards held restrictions that are now gone,
// so it must not pass for one from before the guard.
import { randomHex } from "../random.ts";
import { encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

const SPACE = "resets";

/** Differs after each reset, and is undefined before the first. */
export function resetMark(store: Store, conversation: string): Promise<string | undefined> {
  return store.get(SPACE, conversation);
}

export async function markReset(store: Store, conversation: string): Promise<void> {
  // If another reset gets in between, the mark has changed all the same.
  const from = await resetMark(store, conversation);
  await store.swap(SPACE, conversation, { from, to: encode({ id: randomHex(8) }) });
}

export async function wasReset(store: Store, conversation: string): Promise<boolean> {
  return (await resetMark(store, conversation)) !== undefined;
}
