import { isChainCapsError, StoreError } from "@chaincaps/core";

// Primary result codes: https://sqlite.org/rescode.html
const sqlite = { error: 1, busy: 5, corrupt: 11, full: 13, protocol: 15, notADatabase: 26 };

interface Failure {
  readonly errcode?: number;
  readonly errstr?: string;
  readonly code?: string;
}

const resultCode = (error: unknown) => ((error as Failure).errcode ?? 0) & 0xff;

/** True if another process holds a lock, so that trying again may work. */
export function isBusy(error: unknown): boolean {
  return resultCode(error) === sqlite.busy || resultCode(error) === sqlite.protocol;
}

/** Names the failure by SQLite's fixed text for its code, which never quotes data. */
export function toStoreError(error: unknown, path: string): Error {
  if (isChainCapsError(error)) return error;
  const { errstr, code } = error as Failure;
  const result = resultCode(error);
  const store = `The store at ${path}`;
  const reason = errstr ?? code ?? "unknown error";
  if (isBusy(error)) {
    return new StoreError("store-timeout", `${store} stays locked by another process.`);
  }
  if (result === sqlite.full || code === "ENOSPC" || code === "EDQUOT") {
    return new StoreError("store-full", `${store} has no room left. Free some disk space.`);
  }
  // Our statements are fixed, so a plain error means that a table is gone or changed.
  if ([sqlite.corrupt, sqlite.notADatabase, sqlite.error].includes(result)) {
    return new StoreError(
      "store-corrupt",
      `${store} is damaged (${reason}). A person must restore it, or else move it away and run ` +
        "`chaincaps store --start-afresh`.",
    );
  }
  return new StoreError("store-unavailable", `${store} cannot be used (${reason}).`);
}
