import type { StoreOptions } from "@chaincaps/core";
import { postgresStore } from "@chaincaps/store-postgres";
import pg from "pg";
import type { FirstUse, OpenStore } from "./store-connection.ts";

/** Fails at once if Postgres is unreachable now. The pool reconnects by itself after that. */
export async function connectPostgres(
  url: string,
  options: StoreOptions,
  first: FirstUse,
): Promise<OpenStore> {
  const pool = new pg.Pool({
    connectionString: url,
    max: 4,
    connectionTimeoutMillis: 5000,
    // Frees a connection that has gone silent, or four of them would block the pool for good.
    query_timeout: 15_000,
  });
  // A lost connection shows as the denial of the next call.
  pool.on("error", () => undefined);
  try {
    const schema = new URL(url).searchParams.get("schema") ?? undefined;
    const store = postgresStore(pool, { ...options, schema });
    await first(store);
    return { store, files: [], close: () => pool.end() };
  } catch (error) {
    await pool.end();
    throw error;
  }
}
