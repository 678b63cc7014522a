import { isChainCapsError, StoreError } from "../errors.ts";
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
  function timed<T>(start: () => Promise<T>): Promise<T> {
    let work: Promise<T>;
    try {
      work = start().catch(asStoreError);
    } catch (error) {
      return Promise.resolve(error).then(asStoreError);
    }
    if (store.local) return work;
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        reject(new StoreError("store-timeout", `The store did not answer within ${timeoutMs} ms.`));
      }, timeoutMs);
      work.then(resolve, reject).finally(() => clearTimeout(timer));
    });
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
