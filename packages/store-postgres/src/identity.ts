// Format 2 is format 1 with an identity. That is a record under hashes that no name has, so that a
// role that may not alter tables can migrate. The other tables have such a row too, so that emptying
// one of them shows.
import { StoreError } from "@chaincaps/core";
import { lostStore, noStore } from "@chaincaps/core/engine";
import type { PostgresClient } from "./client.ts";
import { createTables } from "./schema.ts";

const formatVersion = 2;

const identityIn = (schema: string) => `(
  SELECT value FROM ${schema}.records WHERE space_hash = '' AND key_hash = ''
    AND EXISTS (SELECT FROM ${schema}.conversations WHERE id_hash = '')
    AND EXISTS (SELECT FROM ${schema}.labels WHERE key_hash = ''))`;

/**
 * A condition that Postgres tests once, before it reads any row. On a standby, or on any store but
 * the expected one, it divides by zero: plain SQL has no other way to fail.
 */
export function isOurs(schema: string, identity: string | undefined): string {
  const store =
    identity === undefined
      ? `version <= ${formatVersion}`
      : `version = ${formatVersion} AND ${identityIn(schema)} = '${identity.replaceAll("'", "''")}'`;
  return `(SELECT 1 / count(*) >= 0 FROM ${schema}.format WHERE ${store} AND NOT pg_is_in_recovery())`;
}

export function identityOn(client: PostgresClient, schema: string) {
  const lost = () => lostStore(`The schema ${schema} was dropped, emptied or made again`);
  const row = async <Row>(text: string, values?: unknown[]) =>
    (await client.query(text, values)).rows[0] as Row;

  /** Checks the server, and says what is there. Without tables, that is nothing. */
  async function survey() {
    const server = await row<{ standby: boolean; encoding: string; made: boolean }>(
      `SELECT pg_is_in_recovery() AS standby, current_setting('server_encoding') AS encoding,
         to_regclass($1) IS NOT NULL AS made`,
      [`${schema}.format`],
    );
    if (server.standby) {
      throw new StoreError(
        "store-unsafe",
        "Postgres is a standby, which may lag. Use the primary.",
      );
    }
    if (server.encoding !== "UTF8") {
      throw new StoreError(
        "store-unsafe",
        `The database is in ${server.encoding}. It must be UTF8.`,
      );
    }
    if (!server.made) return undefined;
    const { version, identity } = await row<{ version: number | null; identity: string | null }>(
      `SELECT max(version) AS version, ${identityIn(schema)} AS identity FROM ${schema}.format`,
    );
    if (version !== null && version > formatVersion) {
      throw new StoreError(
        "store-version",
        `The schema ${schema} has store format ${version}, and this release reads format ` +
          `${formatVersion}. Upgrade @chaincaps/store-postgres.`,
      );
    }
    const whole = version === formatVersion && identity !== null ? identity : undefined;
    return { identity: whole, isLost: version !== 1 && whole === undefined };
  }

  /** Gives a new identity if `change` returns a row. */
  const identifyAfter = (change: string) =>
    client.query(`
      WITH changed AS (${change} RETURNING 1),
        conversation AS (
          INSERT INTO ${schema}.conversations SELECT '', '' FROM changed ON CONFLICT DO NOTHING),
        label AS (
          INSERT INTO ${schema}.labels SELECT '', '', '', '' FROM changed ON CONFLICT DO NOTHING)
      INSERT INTO ${schema}.records
      SELECT '', '', '', 'identity', replace(gen_random_uuid()::text, '-', '') FROM changed
      ON CONFLICT (space_hash, key_hash) DO UPDATE SET value = excluded.value`);

  async function find(): Promise<string | undefined> {
    const found = await survey();
    if (!found) throw noStore(`in the schema ${schema}`);
    if (found.isLost) throw lost();
    return found.identity;
  }

  async function setUp(): Promise<string> {
    const found = await survey();
    if (found?.identity) return found.identity;
    if (!found) await createTables(client, schema);
    await identifyAfter(`UPDATE ${schema}.format SET version = 2 WHERE version = 1`);
    const identity = await find();
    if (identity === undefined) throw lost();
    return identity;
  }

  /** Throws the reason why {@link isOurs} fails, if it does. */
  async function check(expected: string | undefined): Promise<void> {
    const found = await survey();
    if (!found || found.isLost) throw lost();
    if (expected !== undefined && found.identity !== expected)
      throw lostStore(`The schema ${schema} is not the store ${expected}`);
  }

  async function startAfresh(): Promise<void> {
    if ((await survey())?.isLost) {
      await client.query(`DELETE FROM ${schema}.format`);
      await identifyAfter(`INSERT INTO ${schema}.format VALUES (${formatVersion})`);
    }
    await setUp();
  }

  return { find, setUp, check, startAfresh };
}
