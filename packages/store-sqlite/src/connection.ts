import { existsSync, type Stats, statSync } from "node:fs";
import { dirname } from "node:path";
import type { DatabaseSync } from "node:sqlite";
import { StoreError, type StoreOptions } from "@chaincaps/core";
import { lostStore, noStore, pinOf } from "@chaincaps/core/engine";
import { createPrivateFile, identify, openDatabase } from "./open-database.ts";
import { prepareQueries, type Queries } from "./queries.ts";
import { isBusy, toStoreError } from "./store-error.ts";

/** How long we trust that the path still names the file that we opened. */
const recheckMs = 50;

/** One open database that waits for locks without blocking, and reopens after a failure. */
export class Connection {
  readonly #path: string;
  readonly #fsync: boolean;
  readonly #timeoutMs: number;
  #open: { database: DatabaseSync; queries: Queries; file: Stats } | undefined;
  /** Once it is known, no other store will do, and none is made. */
  #identity: string | undefined;
  #setUp: boolean;
  #checkedAt = 0;
  /** When a call last got through after waiting: a long queue that moves is no timeout. */
  #movedAt = 0;
  #closed = false;

  constructor(path: string, options: StoreOptions & { fsync: boolean; timeoutMs: number }) {
    this.#path = path;
    this.#fsync = options.fsync;
    this.#timeoutMs = options.timeoutMs;
    this.#identity = pinOf(options);
    this.#setUp = options.create ?? true;
    try {
      if (this.#setUp && this.#identity === undefined) createPrivateFile(path);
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

  /** For work that may store something, which an older release could misread. */
  runAdding<T>(work: (queries: Queries) => T): Promise<T> {
    if (this.#identity === undefined) {
      this.#setUp = true;
      this.#disconnect();
    }
    return this.run(work);
  }

  identity(): Promise<string | undefined> {
    this.#checkedAt = -Infinity;
    return this.run(() => this.#identity);
  }

  close(): void {
    this.#closed = true;
    this.#disconnect();
  }

  #queries(): Queries {
    const now = performance.now();
    if (this.#open && now - this.#checkedAt < recheckMs) return this.#open.queries;
    if (this.#closed) throw new StoreError("store-unavailable", "The store has been closed.");
    const file = this.#file();
    const wanted = { identity: this.#identity, setUp: this.#setUp };
    if (this.#open?.file.ino !== file.ino) {
      this.#disconnect();
      const { database, identity } = openDatabase(this.#path, this.#fsync, wanted);
      this.#identity = identity;
      try {
        this.#open = { database, queries: prepareQueries(database, identity ? 2 : 1), file };
      } catch (error) {
        database.close();
        throw error;
      }
    } else if (this.#open.file.mtimeMs !== file.mtimeMs) {
      // Mostly a checkpoint. But another file may have been copied over ours, which the cache hides.
      this.#open.database.exec("PRAGMA shrink_memory");
      identify(this.#open.database, this.#path, wanted);
      this.#open.file = file;
    }
    this.#checkedAt = now;
    return this.#open.queries;
  }

  #file(): Stats {
    const file = statSync(this.#path, { throwIfNoEntry: false });
    if (file && (file.size > 0 || (this.#setUp && this.#identity === undefined))) return file;
    if (this.#identity === undefined) throw noStore(`at ${this.#path}`);
    // Without its folder, it may be on a disk that will come back.
    const code = existsSync(dirname(this.#path)) ? "store-lost" : "store-unavailable";
    throw lostStore(`The store at ${this.#path} is ${file ? "an empty file" : "gone"}`, code);
  }

  #disconnect(): void {
    const open = this.#open;
    this.#open = undefined;
    open?.database.close();
  }
}
