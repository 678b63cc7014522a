import { inspect } from "node:util";
import { serviceUrl, tcpRelay } from "@chaincaps/testkit/databases";
import { outcomesOf, storeContract } from "@chaincaps/testkit/store-contract";
import pg from "pg";
import { describe, expect, onTestFinished, test } from "vitest";
import * as exported from "./mod.ts";

const { postgresStore } = exported;
const url = serviceUrl("POSTGRES");

const failure = (code, text = "") =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

function pool(settings = {}) {
  const made = new pg.Pool({ connectionString: url, max: 4, ...settings });
  onTestFinished(() => made.end());
  return made.on("error", () => undefined);
}

function ownSchema() {
  const schema = `test_${crypto.randomUUID().slice(0, 8)}`;
  const admin = pool();
  onTestFinished(() => admin.query(`DROP SCHEMA IF EXISTS ${schema} CASCADE`));
  return {
    schema,
    admin,
    open: (settings?, options?) => postgresStore(pool(settings), { schema, ...options }),
  };
}

test("the package exports only the store", () => {
  expect(Object.keys(exported)).toEqual(["postgresStore"]);
});

test("what is no pool, or no plain schema name, is refused at once", () => {
  expect(() => postgresStore("postgres://127.0.0.1")).toThrow("needs a Pool");
  expect(() => postgresStore(new pg.Pool(), { schema: 'a"b' })).toThrow("letters, digits");
});

describe.skipIf(!url)("on a real server", () => {
  for (const isolation of ["read committed", "serializable"]) {
    const options = `-c default_transaction_isolation=${isolation.replace(" ", "\\ ")}`;
    storeContract(`Postgres, ${isolation}`, () => {
      const { open } = ownSchema();
      return [open({ options }), open({ options })];
    });

    test(`many processes may be first at once, ${isolation}`, async () => {
      const { open } = ownSchema();
      const facts = [..."abcdef"];
      await Promise.all(facts.map((fact) => open({ options }).add("c", [fact])));
      expect((await open().read("c")).facts.toSorted()).toEqual(facts);
    });
  }

  test("a read and an add are one round trip each", async () => {
    const relay = await tcpRelay(url);
    onTestFinished(relay.close);
    const store = ownSchema().open({ connectionString: relay.url });
    await store.read("warm-up");
    expect(await relay.countRoundTrips(() => store.add("c", ["a", "b", "c"]))).toBe(1);
    expect(await relay.countRoundTrips(() => store.read("c"))).toBe(1);
  });

  test("a server that is down at first use is an error, until it is back", async () => {
    const relay = await tcpRelay(url);
    onTestFinished(relay.close);
    const store = ownSchema().open({ connectionString: relay.url });
    relay.set("down");
    await expect(store.read("c")).rejects.toEqual(failure("store-unavailable"));
    relay.set("up");
    expect((await store.read("c")).facts).toEqual([]);
  });

  test("the pool's own timeout is a timeout", async () => {
    const relay = await tcpRelay(url);
    onTestFinished(relay.close);
    const store = ownSchema().open({ connectionString: relay.url, connectionTimeoutMillis: 50 });
    relay.set("stalled");
    await expect(store.read("c")).rejects.toEqual(failure("store-timeout"));
  });

  test("a newer format is refused by name, also by a store that is in use", async () => {
    const { schema, admin, open } = ownSchema();
    const running = open();
    await running.add("c", ["a"]);
    await admin.query(`UPDATE ${schema}.format SET version = 3`);
    await expect(running.read("c")).rejects.toEqual(failure("store-version", "format 3"));
    await expect(running.read("new")).rejects.toEqual(failure("store-version", "format 3"));
    await expect(open().read("c")).rejects.toEqual(failure("store-version", "format 3"));
  });

  test("rows or tables that are lost never look like a clean conversation", async () => {
    const { schema, admin, open } = ownSchema();
    const store = open();
    await store.add("c", ["a", "b"]);
    await admin.query(`DELETE FROM ${schema}.facts WHERE fact = 'a'`);
    await expect(store.read("c")).rejects.toEqual(failure("store-corrupt"));
    await admin.query(`DROP TABLE ${schema}.facts`);
    await expect(store.read("c")).rejects.toEqual(failure("store-corrupt"));
  });

  test.each([
    ["dropped", "DROP SCHEMA $ CASCADE"],
    ["emptied", "TRUNCATE $.format, $.conversations, $.facts, $.labels, $.records"],
    ["emptied of labels", "TRUNCATE $.labels"],
    ["emptied of conversations", "TRUNCATE $.conversations CASCADE"],
  ])("a schema that is %s is lost, also once it is made again", async (_, statement) => {
    const { schema, admin, open } = ownSchema();
    const store = open();
    const identity = await store.identity();
    expect(await outcomesOf(open({}, { identity }))).toEqual(["answered"]);
    await admin.query(statement.replaceAll("$", schema));
    for (const one of [store, open({}, { identity })])
      expect(await outcomesOf(one)).toEqual(["store-lost"]);
    const fresh = open();
    await fresh.startAfresh();
    expect(await outcomesOf(fresh)).toEqual(["answered"]);
    for (const one of [store, open({}, { identity })])
      expect(await outcomesOf(one)).toEqual(["store-lost"]);
  });

  test("a store that may not be made is not", async () => {
    const { schema, admin, open } = ownSchema();
    expect(await outcomesOf(open({}, { create: false }))).toEqual(["store-unavailable"]);
    expect((await admin.query("SELECT to_regnamespace($1) AS made", [schema])).rows).toEqual([
      { made: null },
    ]);
  });

  // A real standby takes seconds to make, so here a function of ours hides the server's.
  test("a primary that becomes a standby is refused, for reads too", async () => {
    const { schema, admin, open } = ownSchema();
    const settings = { options: `-c search_path=${schema},pg_catalog` };
    const store = open(settings);
    await store.add("c", ["a"]);
    await admin.query(
      `CREATE FUNCTION ${schema}.pg_is_in_recovery() RETURNS boolean LANGUAGE sql AS 'SELECT true'`,
    );
    for (const one of [store, open(settings)])
      expect(await outcomesOf(one)).toEqual(["store-unsafe"]);
    await admin.query(`DROP FUNCTION ${schema}.pg_is_in_recovery`);
    expect((await store.read("c")).facts).toEqual(["a"]);
  });

  test("an error quotes no value, though the server's does", async () => {
    const { schema, admin, open } = ownSchema();
    const store = open();
    await store.read("c");
    await admin.query(`ALTER TABLE ${schema}.records ADD CHECK (value = '') NOT VALID`);
    const error = await store.swap("s", "k", { to: "CANARY" }).catch((error) => error);
    expect(error).toEqual(failure("store-unavailable", "23514"));
    expect(inspect(error, { depth: 9 })).not.toContain("CANARY");
  });

  test("writes commit synchronously on a connection that has that turned off", async () => {
    const { schema, admin, open } = ownSchema();
    const store = open({ options: "-c synchronous_commit=off" });
    await store.read("c");
    for (const table of ["facts", "labels", "records"]) {
      await admin.query(
        `ALTER TABLE ${schema}.${table} ADD mode text DEFAULT current_setting('synchronous_commit')`,
      );
    }
    await store.add("c", ["a"]);
    await store.addLabels(["k"], ["l"]);
    await store.swap("s", "k", { to: "v" });
    for (const table of ["facts", "labels", "records"]) {
      const { rows } = await admin.query(`SELECT DISTINCT mode FROM ${schema}.${table}`);
      expect(rows).toEqual([{ mode: "on" }]);
    }
  });
});
