// Real databases, filled and read beneath the stores. Each is the test's own, so that the stores run
// with their default prefix and schema, which are part of the format.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { DatabaseSync } from "node:sqlite";
import { postgresStore } from "@chaincaps/store-postgres";
import { redisStore } from "@chaincaps/store-redis";
import { sqliteStore } from "@chaincaps/store-sqlite";
import { canStartRedis, serviceUrl, startRedis } from "@chaincaps/testkit/databases";
import { createClient } from "@redis/client";
import pg from "pg";

export function dumpSqlite(path) {
  const database = new DatabaseSync(path);
  const all = (sql) => database.prepare(sql).all();
  const pragmas = ["application_id", "user_version", "journal_mode"].map(
    (name) => `PRAGMA ${name} = ${all(`PRAGMA ${name}`)[0][name]}`,
  );
  const schema = all("SELECT type, name, sql FROM sqlite_schema WHERE sql NOT NULL");
  const rows = schema.flatMap(({ type, name }) => {
    if (type !== "table") return [];
    const columns = all(`PRAGMA table_info(${name})`).map((column) => `quote(${column.name})`);
    const found = all(`SELECT ${columns.join(" || ', ' || ")} AS row FROM ${name}`);
    return found.map(({ row }) => `INSERT INTO ${name} VALUES (${row})`);
  });
  database.close();
  return [...pragmas, "BEGIN", ...schema.map(({ sql }) => sql), ...rows, "COMMIT", ""].join(";\n");
}

export function loadSqlite(path, dump) {
  const database = new DatabaseSync(path);
  database.exec(dump);
  database.close();
}

function sqlite() {
  const folder = mkdtempSync(join(tmpdir(), "chaincaps-"));
  const stores = [];
  let path = join(folder, "state.db");
  return {
    store: (options?) => (stores.push(sqliteStore(path, options)), stores.at(-1)),
    formatOneReader() {
      const database = new DatabaseSync(path);
      stores.push(database);
      const cursor = database.prepare(
        "SELECT epoch || '.' || size FROM conversations WHERE id = ?",
      );
      return async () => {
        const starts = database.prepare("PRAGMA user_version").get().user_version === 1;
        const goesOn = await Promise.resolve()
          .then(() => cursor.get("c"))
          .then(
            () => true,
            () => false,
          );
        return starts || goesOn;
      };
    },
    dump: () => dumpSqlite(path),
    load: (dump) => loadSqlite((path = join(folder, `${randomUUID()}.db`)), dump),
    stop() {
      for (const store of stores) store.close();
      rmSync(folder, { recursive: true });
    },
  };
}

/** A dump is the commands that make each key again, one a line. */
async function redis() {
  const server = await startRedis();
  const client = await createClient({ url: server.url }).connect();
  const commandsFor = {
    string: async (key) => [["SET", key, await client.get(key)]],
    set: async (key) => (await client.sMembers(key)).map((member) => ["SADD", key, member]),
    hash: async (key) => Object.entries(await client.hGetAll(key)).map((f) => ["HSET", key, ...f]),
    zset: async (key) =>
      (await client.zRangeWithScores(key, 0, -1)).map((m) => ["ZADD", key, `${m.score}`, m.value]),
  };
  return {
    store: (options?) => redisStore(client, options),
    formatOneReader: () => async () => {
      const shards = ["labels", ...Array(128).keys()];
      const formats = await client.mGet(shards.map((shard) => `chaincaps:{${shard}}:format`));
      return formats.some((format) => format === null || format === "1");
    },
    async dump() {
      const commands = [];
      for (const key of (await client.keys("*")).sort())
        commands.push(...(await commandsFor[await client.type(key)](key)));
      return commands.map((command) => `${JSON.stringify(command)}\n`).join("");
    },
    async load(dump) {
      await client.flushAll();
      const lines = dump.trim().split("\n");
      await Promise.all(lines.map((line) => client.sendCommand(JSON.parse(line))));
    },
    async stop() {
      await client.close();
      await server.stop();
    },
  };
}

async function postgres() {
  const url = new URL(serviceUrl("POSTGRES"));
  const admin = new pg.Pool({ connectionString: url.href });
  const name = `release_${randomUUID().replaceAll("-", "")}`;
  await admin.query(`CREATE DATABASE ${name}`);
  url.pathname = name;
  const pool = new pg.Pool({ connectionString: url.href });
  return {
    store: (options?) => postgresStore(pool, options),
    formatOneReader: () => async () =>
      (await pool.query("SELECT version FROM chaincaps.format LIMIT 1")).rows[0].version === 1,
    // Less comments, and the lines that only psql or one version of the server understands.
    dump: () =>
      execFileSync("pg_dump", ["--inserts", "--no-owner", url.href], { encoding: "utf8" }).replace(
        /^(--.*|\\.*|SET .*|SELECT pg_catalog.*|)\n/gm,
        "",
      ),
    load: (dump) =>
      pool.query(`DROP SCHEMA IF EXISTS chaincaps CASCADE;
        SET LOCAL check_function_bodies = off; ${dump}`),
    async stop() {
      await pool.end();
      await admin.query(`DROP DATABASE ${name}`);
      await admin.end();
    },
  };
}

/**
 * `load` replaces all that a database holds by what `dump` once gave. `formatOneReader` gives a function
 * that makes the checks of a release of format 1, running or new, and says whether any would pass.
 */
export const databases = [
  { file: "sqlite.sql", start: sqlite, isThere: () => true },
  { file: "redis.jsonl", start: redis, isThere: canStartRedis },
  { file: "postgres.sql", start: postgres, isThere: () => Boolean(serviceUrl("POSTGRES")) },
];
