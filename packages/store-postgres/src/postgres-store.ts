import { ChainCapsError, type Store, StoreError } from "@chaincaps/core";
import type { PostgresClient } from "./client.ts";
import { checkFormat, prepareSchema } from "./schema.ts";
import { statementsFor } from "./statements.ts";
import { isConflict, toStoreError } from "./store-error.ts";

export interface PostgresStoreOptions {
  /** The schema that holds our tables, and nothing else. The default is `chaincaps`. */
  readonly schema?: string;
}

/** Conflicts arise only where the database's default isolation is above read committed. */
const maximumAttempts = 30;

/**
 * A store on Postgres 13 or later, through the application's own pool, which it never closes.
 * It makes its tables on first use. From then on each method is one statement, and one round trip.
 *
 * @example
 * const pool = new pg.Pool({ connectionString: process.env.DATABASE_URL });
 * const guard = createGuard({ policy: "policy.yaml", store: postgresStore(pool) });
 */
export function postgresStore(client: PostgresClient, options: PostgresStoreOptions = {}): Store {
  const { schema = "chaincaps" } = options;
  if (typeof Reflect.get(Object(client), "query") !== "function") {
    throw new ChainCapsError("invalid-input", "postgresStore needs a Pool of the pg package.");
  }
  if (!/^[\w-]{1,63}$/.test(schema)) {
    throw new ChainCapsError("invalid-input", "A schema is 1 to 63 letters, digits, _ or -.");
  }
  const sql = statementsFor(`"${schema}"`);
  // Once only: were the tables dropped later, new ones would make every conversation look clean.
  let prepared: Promise<void> | undefined;

  async function run<Row>(statement: string, ...values: unknown[]): Promise<Row[]> {
    for (let attempt = 1; ; attempt++) {
      try {
        await (prepared ??= prepareSchema(client, `"${schema}"`).catch((error: unknown) => {
          prepared = undefined;
          throw error;
        }));
        return (await client.query(statement, values)).rows as Row[];
      } catch (error) {
        if (!isConflict(error) || attempt === maximumAttempts) throw toStoreError(error);
      }
      await new Promise((resolve) => setTimeout(resolve, Math.random() * attempt * 10));
    }
  }
  const hits = async (statement: string, ...values: unknown[]) =>
    (await run(statement, ...values)).length > 0;

  return {
    async now() {
      return Number((await run<{ now: string }>(sql.now))[0]?.now);
    },

    async add(id, facts) {
      if (facts.length > 0) await run(sql.add, id, facts);
    },
    async read(id, cursor = ".0") {
      type Row = { version: number; epoch: string; size: string; fact: string | null };
      const [known, seen] = cursor.split(".");
      const rows = await run<Row>(sql.read, id, known, seen);
      const [head] = rows;
      checkFormat(head, `"${schema}"`);
      const { epoch, size } = head;
      const whole = !epoch || epoch !== known;
      const facts = rows.flatMap(({ fact }) => fact ?? []);
      if (Number(size) !== facts.length + (whole ? 0 : Number(seen))) {
        throw new StoreError("store-corrupt", "Postgres has lost part of this conversation.");
      }
      return { facts, cursor: `${epoch}.${size}`, whole };
    },
    async delete(id) {
      await run(sql.delete, id);
    },
    async conversations() {
      return (await run<{ id: string }>(sql.conversations)).map(({ id }) => id);
    },

    async addLabels(keys, labels) {
      await run(sql.addLabels, keys, labels);
    },
    async findLabels({ keys, prefixes }) {
      const rows = await run<{ key: string; label: string }>(sql.findLabels, keys, prefixes);
      const sets = [...Map.groupBy(rows, ({ key }) => key)];
      return new Map(sets.map(([key, set]) => [key, set.map(({ label }) => label)]));
    },
    deleteLabels: (key) => hits(sql.deleteLabels, key),

    async get(space, key) {
      return (await run<{ value: string }>(sql.get, space, key))[0]?.value;
    },
    async swap(space, key, { from, to }) {
      if (from === undefined) {
        if (to === undefined) return !(await hits(sql.get, space, key));
        return hits(sql.create, space, key, to);
      }
      if (to === undefined) return hits(sql.remove, space, key, from);
      return hits(sql.replace, space, key, from, to);
    },
    async list(space) {
      const rows = await run<{ key: string; value: string }>(sql.list, space);
      return new Map(rows.map(({ key, value }) => [key, value]));
    },
    async clear(space) {
      await run(sql.clear, space);
    },
  };
}
