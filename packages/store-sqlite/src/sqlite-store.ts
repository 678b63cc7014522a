import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { ChainCapsError, type Store, type StoreOptions } from "@chaincaps/core";
import { Connection } from "./connection.ts";
import { addFacts, readFacts } from "./facts.ts";

export interface SqliteStoreOptions extends StoreOptions {
  /** Flush each write to the disk, so that it survives a power cut as well as `kill -9`. */
  readonly fsync?: boolean;
  /** How long to wait for a lock that another process holds. The default is 5,000. */
  readonly timeoutMs?: number;
}

export interface SqliteStore extends Store {
  /** Closes the file. Every write is durable without this. */
  close(): void;
}

/**
 * A store in one SQLite file, which any number of processes on one machine may share.
 * The file and its folder are made, for this user alone, if they are missing at the start.
 *
 * @example
 * const guard = createGuard({ policy: "policy.yaml", store: sqliteStore("state/chaincaps.db") });
 */
export function sqliteStore(path: string | URL, options: SqliteStoreOptions = {}): SqliteStore {
  if (!path || path === ":memory:") {
    throw new ChainCapsError(
      "invalid-input",
      "sqliteStore needs the path of a file. For a store in memory, use memoryStore().",
    );
  }
  const { fsync = false, timeoutMs = 5000 } = options;
  const file = typeof path === "string" ? resolve(path) : fileURLToPath(path);
  const connection = new Connection(file, { ...options, fsync, timeoutMs });

  return {
    local: true,
    close: () => connection.close(),
    identity: () => connection.identity(),
    now: () => connection.run(({ now }) => now.get()?.now as number),

    add: (id, facts) => connection.runAdding((queries) => addFacts(queries, id, facts)),
    read: (id, cursor) => connection.run((queries) => readFacts(queries, id, cursor)),
    delete: (id) =>
      connection.run(({ transaction, deleteFacts, deleteConversation }) =>
        transaction(() => {
          deleteFacts.run(id);
          deleteConversation.run(id);
        }),
      ),
    conversations: () =>
      connection.run(({ conversations }) => conversations.all().map(({ id }) => id as string)),

    addLabels: (keys, labels) =>
      connection.runAdding(({ transaction, hasLabel, addLabel }) => {
        if (keys.every((key) => labels.every((label) => hasLabel.get(key, label)))) return;
        transaction(() => {
          for (const key of keys) for (const label of labels) addLabel.run(key, label);
        });
      }),
    findLabels: ({ keys, prefixes }) =>
      connection.run(({ findLabels }) => {
        const rows = findLabels.all(JSON.stringify(keys), JSON.stringify(prefixes));
        const found = new Map<string, string[]>();
        for (const [key, set] of Map.groupBy(rows, (row) => row.key as string)) {
          found.set(key, [...new Set(set.map((row) => row.label as string))]);
        }
        return found;
      }),
    deleteLabels: (key) => connection.run(({ deleteLabels }) => deleteLabels.run(key).changes > 0),

    get: (space, key) =>
      connection.run(({ get }) => get.get(space, key)?.value as string | undefined),
    swap: (space, key, { from, to }) =>
      connection[to === undefined ? "run" : "runAdding"](({ get, create, remove, replace }) => {
        if (from === undefined) {
          return to === undefined ? !get.get(space, key) : create.run(space, key, to).changes > 0;
        }
        if (to === undefined) return remove.run(space, key, from).changes > 0;
        return replace.run(to, space, key, from).changes > 0;
      }),
    list: (space) =>
      connection.run(
        ({ list }) =>
          new Map(list.all(space).map((row) => [row.key, row.value] as [string, string])),
      ),
    clear: (space) => connection.run(({ clear }) => void clear.run(space)),
  };
}
