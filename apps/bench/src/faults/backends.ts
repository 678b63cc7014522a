import { mkdtempSync, renameSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { canStartRedis, serviceUrl, startRedis, tcpRelay } from "@chaincaps/testkit/databases";
import { Redis } from "ioredis";
import { Pool } from "pg";
import type { Address } from "./connect.ts";

export type Outage = "down" | "slow" | "full" | "corrupt";

/** A real, empty store, and ways to break it. */
export interface Backend {
  readonly address: Address;
  /** The same store, by a path that `outages` can cut. */
  readonly fragileAddress: Address;
  readonly outages: Record<Outage, { begin(): unknown; end(): unknown }>;
  readonly relay?: Relay;
  stop(): Promise<void>;
}

type Relay = Awaited<ReturnType<typeof tcpRelay>>;

const networkOutages = (relay: Relay) => ({
  down: { begin: () => relay.set("down"), end: () => relay.set("up") },
  slow: { begin: () => relay.set("stalled"), end: () => relay.set("up") },
});

const statements = (run: (sql: string) => unknown, begin: string, end: string) => ({
  begin: () => run(begin),
  end: () => run(end),
});

const hideFacts = (run: (sql: string) => unknown, schema: string) =>
  statements(
    run,
    `ALTER TABLE ${schema}.facts RENAME TO gone`,
    `ALTER TABLE ${schema}.gone RENAME TO facts`,
  );

async function sqlite(): Promise<Backend> {
  const { DatabaseSync } = await import("node:sqlite");
  const root = mkdtempSync(join(tmpdir(), "chaincaps-faults-"));
  const [home, away] = [join(root, "home"), join(root, "away")];
  const address = { kind: "sqlite", path: join(home, "state.db") } as const;
  let admin: InstanceType<typeof DatabaseSync> | undefined;
  const run = (sql: string) => (admin ??= new DatabaseSync(address.path)).exec(sql);
  const fill = (table: string) =>
    `CREATE TRIGGER full_${table} BEFORE INSERT ON ${table}
     BEGIN INSERT INTO exhausted VALUES (NULL); END;`;
  return {
    address,
    fragileAddress: address,
    outages: {
      down: { begin: () => renameSync(home, away), end: () => renameSync(away, home) },
      slow: statements(run, "BEGIN IMMEDIATE", "ROLLBACK"),
      // Running out of row ids raises the same SQLITE_FULL as a full disk, and needs no privileges.
      full: statements(
        run,
        `CREATE TABLE exhausted (id INTEGER PRIMARY KEY AUTOINCREMENT);
         INSERT INTO exhausted VALUES (9223372036854775807); ${fill("facts")} ${fill("labels")}`,
        "DROP TRIGGER full_facts; DROP TRIGGER full_labels; DROP TABLE exhausted",
      ),
      corrupt: hideFacts(run, "main"),
    },
    stop() {
      admin?.close();
      return rm(root, { recursive: true });
    },
  };
}

async function redis(): Promise<Backend> {
  const server = await startRedis();
  const relay = await tcpRelay(server.url);
  const admin = new Redis(server.url);
  return {
    address: { kind: "redis", url: server.url },
    fragileAddress: { kind: "redis", url: relay.url },
    relay,
    outages: {
      ...networkOutages(relay),
      full: {
        begin: () => admin.config("SET", "maxmemory", 1),
        end: () => admin.config("SET", "maxmemory", 0),
      },
      corrupt: {
        async begin() {
          for (const key of await admin.keys("*:facts:corrupt")) await admin.rename(key, `!${key}`);
        },
        async end() {
          for (const key of await admin.keys("!*")) await admin.rename(key, key.slice(1));
        },
      },
    },
    async stop() {
      admin.disconnect();
      await relay.close();
      await server.stop();
    },
  };
}

async function postgres(): Promise<Backend> {
  const url = serviceUrl("POSTGRES");
  const schema = `faults_${crypto.randomUUID().slice(0, 8)}`;
  const relay = await tcpRelay(url);
  const admin = new Pool({ connectionString: url, max: 1 });
  const run = (sql: string) => admin.query(sql);
  const fill = (table: string) =>
    `CREATE TRIGGER fill BEFORE INSERT ON ${schema}.${table} EXECUTE FUNCTION ${schema}.fill();`;
  return {
    address: { kind: "postgres", url, schema },
    fragileAddress: { kind: "postgres", url: relay.url, schema },
    relay,
    outages: {
      ...networkOutages(relay),
      full: statements(
        run,
        `CREATE FUNCTION ${schema}.fill() RETURNS trigger LANGUAGE plpgsql
         AS 'BEGIN RAISE disk_full; END'; ${fill("facts")} ${fill("labels")}`,
        `DROP FUNCTION ${schema}.fill CASCADE`,
      ),
      corrupt: hideFacts(run, schema),
    },
    async stop() {
      await relay.close();
      await run(`DROP SCHEMA IF EXISTS ${schema} CASCADE`);
      await admin.end();
    },
  };
}

/** `isAvailable` says why if it is not. */
export const backends = {
  sqlite: { start: sqlite, isAvailable: () => true },
  redis: { start: redis, isAvailable: canStartRedis },
  postgres: { start: postgres, isAvailable: () => serviceUrl("POSTGRES") !== "" },
};
