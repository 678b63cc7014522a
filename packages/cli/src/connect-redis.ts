import { setTimeout } from "node:timers/promises";
import { isChainCapsError, StoreError, type StoreOptions } from "@chaincaps/core";
import { redisStore } from "@chaincaps/store-redis";
import { createClient } from "@redis/client";
import { UsageError } from "./command.ts";
import type { FirstUse, OpenStore } from "./store-connection.ts";

/** The client's own timeout does not cover a server that accepts the connection and says nothing. */
const firstAnswerMs = 5000;

/** Fails if Redis is unreachable or unsafe now, and reconnects for ever after that. */
export async function connectRedis(
  url: string,
  options: StoreOptions,
  first: FirstUse,
): Promise<OpenStore> {
  const { host, pathname, searchParams } = new URL(url);
  if (!/^(\/\d*)?$/.test(pathname)) {
    throw new UsageError("the path of a Redis URL is the number of a database, such as /0.");
  }
  // A misspelt prefix would open another store, in which every conversation looks clean.
  if ([...searchParams.keys()].some((name) => !["prefix", "assumeNoEviction"].includes(name))) {
    throw new UsageError("a Redis URL takes only the parameters prefix and assumeNoEviction.");
  }
  let answered = false;
  const client = createClient({
    url,
    socket: { reconnectStrategy: (retries) => answered && Math.min(50 * retries, 1000) },
  });
  // A lost connection shows as the denial of the next call.
  client.on("error", () => undefined);
  const store = redisStore(client, {
    ...options,
    prefix: searchParams.get("prefix") ?? undefined,
    assumeNoEviction: searchParams.get("assumeNoEviction") === "true",
  });
  const close = () => {
    if (client.isOpen) client.destroy();
  };

  try {
    answered = await Promise.race([
      client
        .connect()
        .then(() => first(store))
        .then(() => true),
      setTimeout(firstAnswerMs, false, { ref: false }),
    ]);
    if (!answered) throw new StoreError("store-timeout", `Redis at ${host} did not answer.`);
    return { store, files: [], close };
  } catch (error) {
    close();
    if (isChainCapsError(error)) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    throw new StoreError(
      "store-unavailable",
      `Redis at ${host} cannot be used (${code ?? message}).`,
    );
  }
}
