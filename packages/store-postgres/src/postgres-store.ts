import { ChainCapsError, type Store, StoreError, type StoreOptions } from "@chaincaps/core";
import { ExpectedIdentity } from "@chaincaps/core/engine";
import type { PostgresClient } from "./client.ts";
import { identityOn } from "./identity.ts";
import { type Statements, statementsFor } from "./statements.ts";
import { doubtsStore, isConflict, toStoreError } from "./store-error.ts";

export interface PostgresStoreOptions extends StoreOptions {
  /** The schema that holds our tables, and nothing else. The default is `chaincaps`. */
  readonly schema?: string;
}

/** Conflicts arise only where the database's default isolation is above read committed. */
const maximumAttempts = 30;

const adding = new Set<keyof Statements>(["add", "addLabels", "create", "replace"]);

async function retrying<T>(work: () => Promise<T>): Promise<T> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await work();
    } catch (error) {
      if (!isConflict(error) || attempt === maximumAttempts) throw toStoreError(error);
    }
    await new Promise((resolve) => setTimeout(resolve, Math.random() * attempt * 10));
  }
}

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
  const database = identityOn(client, `"${schema}"`);
  const expected = new ExpectedIdentity(options, database);
  let prepared: { identity: string | undefined; sql: Statements } | undefined;

  const run = <Row>(name: keyof Statements, ...values: unknown[]) =>
    retrying(async () => {
      const identity = await expected.get({ adds: adding.has(name) });
      if (!prepared || prepared.identity !== identity)
        prepared = { identity, sql: statementsFor(`"${schema}"`, identity) };
      try {
        return (await client.query(prepared.sql[name], values)).rows as Row[];
      } catch (error) {
        if (doubtsStore(error)) await database.check(identity);
        throw error;
      }
    });
  const hits = async (name: keyof Statements, ...values: unknown[]) =>
    (await run(name, ...values)).length > 0;

  return {
    identity: () => run("now").then(() => expected.get({ adds: false })),
    startAfresh: () => retrying(database.startAfresh),
    async now() {
      return Number((await run<{ now: string }>("now"))[0]?.now);
    },

    async add(id, facts) {
      if (facts.length > 0) await run("add", id, facts);
    },
    async read(id, cursor = ".0") {
      type Row = { epoch: string; size: string; fact: string | null };
      const [known, seen] = cursor.split(".");
      const rows = await run<Row>("read", id, known, seen);
      const [{ epoch, size }] = rows as [Row];
      const whole = !epoch || epoch !== known;
      const facts = rows.flatMap(({ fact }) => fact ?? []);
      if (Number(size) !== facts.length + (whole ? 0 : Number(seen))) {
        throw new StoreError("store-corrupt", "Postgres has lost part of this conversation.");
      }
      return { facts, cursor: `${epoch}.${size}`, whole };
    },
    async delete(id) {
      await run("delete", id);
    },
    async conversations() {
      return (await run<{ id: string }>("conversations")).map(({ id }) => id);
    },

    async addLabels(keys, labels) {
      await run("addLabels", keys, labels);
    },
    async findLabels({ keys, prefixes }) {
      const rows = await run<{ key: string; label: string }>("findLabels", keys, prefixes);
      const sets = [...Map.groupBy(rows, ({ key }) => key)];
      return new Map(sets.map(([key, set]) => [key, set.map(({ label }) => label)]));
    },
    deleteLabels: (key) => hits("deleteLabels", key),

    async get(space, key) {
      return (await run<{ value: string }>("get", space, key))[0]?.value;
    },
    async swap(space, key, { from, to }) {
      if (from === undefined) {
        if (to === undefined) return !(await hits("get", space, key));
        return hits("create", space, key, to);
      }
      if (to === undefined) return hits("remove", space, key, from);
      return hits("replace", space, key, from, to);
    },
    async list(space) {
      const rows = await run<{ key: string; value: string }>("list", space);
      return new Map(rows.map(({ key, value }) => [key, value]));
    },
    async clear(space) {
      await run("clear", space);
    },
  };
}
