import { StoreError } from "@chaincaps/core";
import { lostStore } from "@chaincaps/core/engine";
import { formatVersion } from "./scripts.ts";

export const lostKeys = () =>
  lostStore("Redis has lost all or part of the store, or holds another");

/** Keeps nothing of the client's error but its kind: ioredis attaches the command's arguments. */
export function toStoreError(error: unknown): StoreError {
  const { message = "", code } = error as { message?: string; code?: string };
  const [, kind, detail = ""] =
    /\b(CHAINCAPS_[A-Z]+|OOM|READONLY|WRONGTYPE)\b ?([\w.-]*)/.exec(message) ?? [];
  switch (kind) {
    case "CHAINCAPS_FORMAT":
      return new StoreError(
        "store-version",
        `Redis holds store format ${detail}, and this release reads format ${formatVersion}. ` +
          "Upgrade @chaincaps/store-redis.",
      );
    case "CHAINCAPS_EVICTION":
      return new StoreError(
        "store-unsafe",
        detail === "unknown"
          ? "Redis does not tell its maxmemory-policy. Allow this user the INFO command, or make " +
              "sure that it never evicts and pass assumeNoEviction."
          : `Redis may evict our keys (maxmemory-policy ${detail}), and a lost conversation ` +
              "would look clean. Set maxmemory-policy to noeviction.",
      );
    case "READONLY":
      return new StoreError("store-unsafe", "Redis is a replica, which may lag. Use the primary.");
    case "CHAINCAPS_GONE":
      return lostKeys();
    case "CHAINCAPS_LOST":
      return new StoreError("store-corrupt", "Redis has lost all or part of this conversation.");
    case "WRONGTYPE":
      return new StoreError("store-corrupt", "One of our keys in Redis holds something else.");
    case "OOM":
      return new StoreError("store-full", "Redis has reached its maxmemory.");
  }
  if (message.includes("No space left")) {
    return new StoreError("store-full", "The disk of the Redis server is full.");
  }
  if (/^BUSY |timed out/.test(message) || error?.constructor.name === "TimeoutError") {
    return new StoreError("store-timeout", "Redis did not answer in time.");
  }
  const reason = code ?? /^[A-Z]{3,}\b/.exec(message)?.[0] ?? "no connection";
  return new StoreError("store-unavailable", `Redis cannot be used (${reason}).`);
}
