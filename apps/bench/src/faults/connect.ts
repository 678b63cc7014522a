import { memoryStore, type Store } from "@chaincaps/core";

/** Where a store is, in a form that can be handed to another process. */
export type Address =
  | { readonly kind: "sqlite"; readonly path: string }
  | { readonly kind: "redis"; readonly url: string }
  | { readonly kind: "postgres"; readonly url: string; readonly schema: string }
  /** Shares nothing between processes: the control, on which the checks must fail. */
  | { readonly kind: "memory" };

const ignore = () => undefined;

export async function connect(
  address: Address,
  lockTimeoutMs?: number,
): Promise<{ store: Store; close: () => unknown }> {
  switch (address.kind) {
    case "memory":
      return { store: memoryStore(), close: ignore };
    case "sqlite": {
      const { sqliteStore } = await import("@chaincaps/store-sqlite");
      const store = sqliteStore(address.path, { timeoutMs: lockTimeoutMs });
      return { store, close: () => store.close() };
    }
    case "redis": {
      const { redisStore } = await import("@chaincaps/store-redis");
      const { Redis } = await import("ioredis");
      const client = new Redis(address.url, { retryStrategy: () => 20 }).on("error", ignore);
      return { store: redisStore(client), close: () => client.disconnect() };
    }
    case "postgres": {
      const { postgresStore } = await import("@chaincaps/store-postgres");
      const { Pool } = await import("pg");
      const pool = new Pool({ connectionString: address.url }).on("error", ignore);
      return { store: postgresStore(pool, address), close: () => pool.end() };
    }
  }
}
