export type { PostgresClient } from "./client.ts";
export { type PostgresStoreOptions, postgresStore } from "./postgres-store.ts";
