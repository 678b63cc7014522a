import { statSync } from "node:fs";
import type { DatabaseSync } from "node:sqlite";
import { StoreError } from "@chaincaps/core";
import { createPrivateFile, openDatabase } from "./open-database.ts";
import { prepareQueries, type Queries } from "./queries.ts";
import { isBusy, toStoreError } from "./store-error.ts";

/** How long we trust that the path still names the file that we opened. */
const recheckMs = 50;

/** One open database that waits for locks without blocking, and reopens after a failure. */
export class Connection {
  readonly #path: string;
  readonly #fsync: boolean;
  readonly #timeoutMs: number;
  #open: { database: DatabaseSync; queries: Queries; inode: number } | undefined;
  #checkedAt = 0;
  /** When a call last got through after waiting: a long queue that moves is no timeout. */
  #movedAt = 0;
  #closed = false;

  constructor(path: string, options: { fsync: boolean; timeoutMs: number }) {
    this.#path = path;
    this.#fsync = options.fsync;
    this.#timeoutMs = options.timeoutMs;
    try {
      createPrivateFile(path);
      this.#queries();
    } catch (error) {
      if (!isBusy(error)) throw toStoreError(error, path);
    }
  }

  async run<T>(work: (queries: Queries) => T): Promise<T> {
    let waitingSince: number | undefined;
    for (let attempt = 1; ; attempt++) {
      try {
        const result = work(this.#queries());
        if (waitingSince !== undefined) this.#movedAt = performance.now();
        return result;
      } catch (error) {
        if (!isBusy(error)) {
          this.#disconnect();
          throw toStoreError(error, this.#path);
        }
        waitingSince ??= performance.now();
        const waited = performance.now() - Math.max(waitingSince, this.#movedAt);
        if (attempt > 1 && waited > this.#timeoutMs) throw toStoreError(error, this.#path);
      }
      await new Promise((resolve) => setTimeout(resolve, Math.random() * Math.min(attempt, 25)));
    }
  }

  close(): void {
    this.#closed = true;
    this.#disconnect();
  }

  // Were the file replaced under us, we would go on with a budget that no other process sees.
  // Were it removed, a new one would make every conversation look clean, so that is an error.
  #queries(): Queries {
    const now = performance.now();
    if (this.#open && now - this.#checkedAt < recheckMs) return this.#open.queries;
    if (this.#closed) throw new StoreError("store-unavailable", "The store has been closed.");
    const inode = statSync(this.#path).ino;
    if (this.#open?.inode !== inode) {
      this.#disconnect();
      const database = openDatabase(this.#path, this.#fsync);
      try {
        this.#open = { database, queries: prepareQueries(database), inode };
      } catch (error) {
        database.close();
        throw error;
      }
    }
    this.#checkedAt = now;
    return this.#open.queries;
  }

  #disconnect(): void {
    const open = this.#open;
    this.#open = undefined;
    open?.database.close();
  }
}
