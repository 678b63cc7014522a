/** A `Pool` of pg, or a `Client` that is never inside a transaction of the application's. */
export interface PostgresClient {
  query(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
}
