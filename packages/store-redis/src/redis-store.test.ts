import { serviceUrl, tcpRelay } from "@chaincaps/testkit/databases";
import { storeContract } from "@chaincaps/testkit/store-contract";
import { Redis } from "ioredis";
import { createClient, RESP_TYPES } from "redis";
import { describe, expect, onTestFinished, test } from "vitest";
import { connectors, freshPrefix } from "./clients.test-helpers.ts";
import * as exported from "./mod.ts";

const { redisStore } = exported;
const url = serviceUrl("REDIS");

/** A prefix whose keys are removed when the test ends. */
function ownPrefix() {
  const prefix = freshPrefix();
  onTestFinished(async () => {
    const client = await createClient({ url }).connect();
    for (const key of await client.keys(`${prefix}*`)) await client.unlink(key);
    client.destroy();
  });
  return prefix;
}

test("the package exports only the store", () => {
  expect(Object.keys(exported)).toEqual(["redisStore"]);
});

test("what is no client, or no safe prefix, is refused at once", () => {
  for (const client of [undefined, "redis://127.0.0.1", Promise.resolve()]) {
    expect(() => redisStore(client)).toThrow("needs a client of node-redis or ioredis");
  }
  expect(() => redisStore(createClient(), { prefix: "{}" })).toThrow("braces");
});

describe.skipIf(!url).each(Object.entries(connectors))("%s", (name, connect) => {
  async function open(address, prefix) {
    const { client, close } = await connect(address);
    onTestFinished(close);
    return redisStore(client, { prefix });
  }

  storeContract(name, async () => {
    const prefix = ownPrefix();
    return [await open(url, prefix), await open(url, prefix)];
  });

  test("a read and an add are one round trip each", async () => {
    const relay = await tcpRelay(url);
    onTestFinished(relay.close);
    const store = await open(relay.url, ownPrefix());
    await store.add("warm-up", ["a"]);
    await store.read("warm-up");
    expect(await relay.countRoundTrips(() => store.add("c", ["a", "b", "c"]))).toBe(1);
    expect(await relay.countRoundTrips(() => store.read("c"))).toBe(1);
  });

  test("a server that is down is an error, until it is back", async () => {
    const relay = await tcpRelay(url);
    onTestFinished(relay.close);
    const store = await open(relay.url, ownPrefix());
    await store.add("c", ["a"]);
    const read = () =>
      store.read("c").then(
        (page) => page.facts,
        (error) => error.code,
      );
    relay.set("down");
    await expect.poll(read, { timeout: 30_000 }).toBe("store-unavailable");
    relay.set("up");
    await expect.poll(read, { timeout: 30_000 }).toEqual(["a"]);
  });
});

test.skipIf(!url)("clients share data whatever their own settings are", async () => {
  const prefix = ownPrefix();
  const prefixed = new Redis(url, { keyPrefix: prefix });
  const plain = await createClient({ url }).connect();
  onTestFinished(() => (prefixed.disconnect(), plain.destroy()));
  await redisStore(prefixed).add("c", ["\u00e9"]);
  const binary = plain.withTypeMapping({ [RESP_TYPES.BLOB_STRING]: Buffer });
  const store = redisStore(binary, { prefix: `${prefix}chaincaps:` });
  expect((await store.read("c")).facts).toEqual(["\u00e9"]);
  expect(await store.conversations()).toEqual(["c"]);
});
