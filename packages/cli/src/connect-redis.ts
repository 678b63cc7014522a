import { StoreError } from "@chaincaps/core";
import { redisStore } from "@chaincaps/store-redis";
import { createClient } from "@redis/client";
import type { OpenStore } from "./open-store.ts";

/** Fails at once if Redis is unreachable or unsafe now, and reconnects for ever after that. */
export async function connectRedis(url: string): Promise<OpenStore> {
  const { host, searchParams } = new URL(url);
  let connected = false;
  const client = createClient({
    url,
    socket: { reconnectStrategy: (retries) => connected && Math.min(50 * retries, 1000) },
  });
  // A lost connection shows as the denial of the next call.
  client.on("error", () => undefined);
  const store = redisStore(client, {
    prefix: searchParams.get("prefix") ?? undefined,
    assumeNoEviction: searchParams.get("assumeNoEviction") === "true",
  });
  const close = () => {
    if (client.isOpen) client.destroy();
  };
  try {
    await client.connect().catch((error: unknown) => {
      const { code, message } = error as NodeJS.ErrnoException;
      const reason = code ?? message;
      throw new StoreError("store-unavailable", `cannot connect to Redis at ${host}: ${reason}`);
    });
    connected = true;
    await store.read("");
  } catch (error) {
    close();
    throw error;
  }
  return { store, files: [], close };
}
