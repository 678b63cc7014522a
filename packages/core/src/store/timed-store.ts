import { isChainCapsError, StoreError } from "../errors.ts";
import { requestQueue } from "./request-queue.ts";
import type { Store } from "./store.ts";

function asStoreError(cause: unknown): never {
  if (isChainCapsError(cause) && cause.code.startsWith("store-")) throw cause;
  // A driver's own message may quote what it was asked to store.
  throw new StoreError("store-unavailable", "The store cannot be reached.", { cause });
}

/** The store's clock, or ours if it has none. */
export function storeTime(store: Store): Promise<number> {
  return store.now?.() ?? Promise.resolve(Date.now());
}

/** A store whose every failure, a long silence included, is a {@link StoreError}. */
export function timedStore(store: Store, timeoutMs: number): Store {
  const inTurn = requestQueue(timeoutMs);
  function timed<T>(start: () => Promise<T>): Promise<T> {
    function work(): Promise<T> {
      try {
        return start().catch(asStoreError);
      } catch (error) {
        return Promise.resolve(error).then(asStoreError);
      }
    }
    return store.local ? work() : inTurn(work);
  }
  return {
    now: () => timed(() => storeTime(store)),
    add: (conversation, facts) => timed(() => store.add(conversation, facts)),
    read: (conversation, cursor) => timed(() => store.read(conversation, cursor)),
    delete: (conversation) => timed(() => store.delete(conversation)),
    conversations: () => timed(() => store.conversations()),
    addLabels: (keys, labels) => timed(() => store.addLabels(keys, labels)),
    findLabels: (query) => timed(() => store.findLabels(query)),
    deleteLabels: (key) => timed(() => store.deleteLabels(key)),
    get: (space, key) => timed(() => store.get(space, key)),
    swap: (space, key, change) => timed(() => store.swap(space, key, change)),
    list: (space) => timed(() => store.list(space)),
    clear: (space) => timed(() => store.clear(space)),
  };
}
