import { Redis } from "ioredis";
import { createClient } from "redis";

const ignore = () => undefined;

/** Connects each client that we support. `close` must be called on what they return. */
export const connectors = {
  async "node-redis"(url) {
    const client = createClient({ url, socket: { reconnectStrategy: 10 } }).on("error", ignore);
    return { client: await client.connect(), close: () => client.destroy() };
  },
  async ioredis(url) {
    const client = new Redis(url, { lazyConnect: true, retryStrategy: () => 10 });
    await client.on("error", ignore).connect();
    return { client, close: () => client.disconnect() };
  },
};

export const freshPrefix = () => `test:${crypto.randomUUID()}:`;
