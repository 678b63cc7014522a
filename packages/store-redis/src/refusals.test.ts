import { inspect } from "node:util";
import { canStartRedis, startRedis } from "@chaincaps/testkit/databases";
import { outcomesOf } from "@chaincaps/testkit/store-contract";
import { beforeEach, describe, expect, test } from "vitest";
import { connectors } from "./clients.test-helpers.ts";
import { redisStore } from "./mod.ts";

const failure = (code, text = "") =>
  expect.objectContaining({ code, message: expect.stringContaining(text) });

describe.skipIf(!canStartRedis()).each(Object.entries(connectors))("%s", (_name, connect) => {
  let admin, client, store;

  beforeEach(async () => {
    const server = await startRedis();
    const ends = [await connectors.ioredis(server.url), await connect(server.url)];
    [admin, client] = ends.map((end) => end.client);
    store = redisStore(client);
    await store.add("c", ["a"]);
    return () => (ends.forEach((end) => end.close()), server.stop());
  });

  test("a server that may evict our keys is refused, from the moment that it may", async () => {
    await admin.config("SET", "maxmemory-policy", "allkeys-lru");
    await expect(store.read("c")).rejects.toEqual(failure("store-unsafe", "allkeys-lru"));
    await expect(store.add("c", ["b"])).rejects.toEqual(failure("store-unsafe"));
    await admin.config("SET", "maxmemory-policy", "volatile-lru");
    expect((await store.read("c")).facts).toEqual(["a"]);
  });

  test("a server that hides its policy is refused, unless the application vouches", async () => {
    await admin.acl("SETUSER", "default", "-info");
    await expect(store.read("c")).rejects.toEqual(failure("store-unsafe", "assumeNoEviction"));
    expect((await redisStore(client, { assumeNoEviction: true }).read("c")).facts).toEqual(["a"]);
  });

  test("a full server takes no part of a write, and can be cleared", async () => {
    await store.swap("s", "k", { to: "v" });
    await admin.config("SET", "maxmemory", "1");
    const error = await store.add("c", ["CANARY", "b"]).catch((error) => error);
    expect(error).toEqual(failure("store-full"));
    expect(inspect(error, { depth: 9 })).not.toContain("CANARY");
    await expect(store.add("new", ["a"])).rejects.toEqual(failure("store-full"));
    expect((await store.read("c")).facts).toEqual(["a"]);
    expect((await store.read("new")).facts).toEqual([]);
    await store.delete("c");
    await store.clear("s");
  });

  test("a newer format is refused by name", async () => {
    for (const key of await admin.keys("*:format")) await admin.set(key, "3");
    await expect(store.read("c")).rejects.toEqual(failure("store-version", "format 3"));
  });

  test("a flushed server is lost, also once a new store is made in it", async () => {
    const identity = await store.identity();
    expect(await outcomesOf(redisStore(client, { identity }))).toEqual(["answered"]);
    await admin.flushall();
    for (const one of [store, redisStore(client, { identity })])
      expect(await outcomesOf(one)).toEqual(["store-lost"]);
    expect(await outcomesOf(redisStore(client, { create: false }))).toEqual(["store-unavailable"]);
    expect(await admin.dbsize()).toBe(0);
    expect(await outcomesOf(redisStore(client))).toEqual(["answered"]);
    expect(await outcomesOf(store)).toEqual(["store-lost"]);
  });

  test("labels that are gone are noticed, and a set-up that was cut short is finished", async () => {
    const identity = await store.identity();
    await admin.del("chaincaps:{labels}:sets");
    await expect(store.findLabels({ keys: ["k"], prefixes: [] })).rejects.toEqual(
      failure("store-lost"),
    );
    await admin.del(
      ["{labels}:identity", "{labels}:format", "{7}:identity"].map((key) => `chaincaps:${key}`),
    );
    await admin.set("chaincaps:{labels}:claim", identity);
    expect(await redisStore(client).identity()).toBe(identity);
  });

  test("a primary that becomes a replica is refused, for reads too", async () => {
    // Of itself, so that it never syncs and keeps its data.
    await admin.replicaof("127.0.0.1", admin.options.port);
    for (const one of [store, redisStore(client)])
      expect(await outcomesOf(one)).toEqual(["store-unsafe"]);
    await admin.acl("SETUSER", "default", "-info");
    const blind = redisStore(client, { assumeNoEviction: true });
    await expect(blind.read("c")).rejects.toEqual(failure("store-unsafe", "replica"));
    await admin.replicaof("NO", "ONE");
    expect((await blind.read("c")).facts).toEqual(["a"]);
  });

  test("a conversation that is lost never looks clean", async () => {
    const [key] = await admin.keys("*:facts:c");
    await admin.hdel(key, "1");
    await expect(store.read("c")).rejects.toEqual(failure("store-corrupt"));
    await admin.del(key);
    await expect(store.add("c", ["b"])).rejects.toEqual(failure("store-corrupt"));
    await expect(store.read("c")).rejects.toEqual(failure("store-corrupt"));
    await admin.set(key, "something else");
    await expect(store.read("c")).rejects.toEqual(failure("store-corrupt"));
    await store.delete("c");
    expect((await store.read("c")).facts).toEqual([]);
  });

  test("scripts that the server has dropped are sent again, and no key expires", async () => {
    await admin.script("FLUSH");
    await store.add("c", ["b"]);
    await store.addLabels(["k"], ["l"]);
    await store.swap("s", "k", { to: "v" });
    expect(await admin.info("keyspace")).toMatch(/keys=\d+,expires=0/);
  });
});
