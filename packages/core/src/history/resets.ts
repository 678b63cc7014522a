// What a reset leaves behind. A history that returns afterwards held restrictions that are now gone,
// so it must not pass for one from before the guard.
import { encode } from "../store/format.ts";
import type { Store } from "../store/store.ts";

const SPACE = "resets";

export async function markReset(store: Store, conversation: string): Promise<void> {
  await store.swap(SPACE, conversation, { to: encode({}) });
}

export async function wasReset(store: Store, conversation: string): Promise<boolean> {
  return (await store.get(SPACE, conversation)) !== undefined;
}
