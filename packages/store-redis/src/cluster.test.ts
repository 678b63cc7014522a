import { canStartRedis, startRedis } from "@chaincaps/testkit/databases";
import { storeContract } from "@chaincaps/testkit/store-contract";
import { Cluster } from "ioredis";
import { createCluster } from "redis";
import { beforeAll, describe, expect, test, vi } from "vitest";
import { connectors, freshPrefix } from "./clients.test-helpers.ts";
import { redisStore } from "./mod.ts";

const slotRanges = [
  [0, 5460],
  [5461, 10922],
  [10923, 16383],
];

describe.skipIf(!canStartRedis())("on a cluster of three", () => {
  let nodes, nodeRedis, ioredis;

  beforeAll(async () => {
    const servers = await Promise.all(slotRanges.map(() => startRedis({ cluster: true })));
    const admins = await Promise.all(servers.map(({ url }) => connectors.ioredis(url)));
    nodes = admins.map(({ client }) => client);
    const [{ port, busPort, url }] = servers;
    for (const [index, node] of nodes.entries()) {
      await node.call("CLUSTER", "ADDSLOTSRANGE", ...slotRanges[index]);
      await node.call("CLUSTER", "SET-CONFIG-EPOCH", index + 1);
    }
    for (const node of nodes.slice(1)) await node.cluster("MEET", "127.0.0.1", port, busPort);
    await vi.waitFor(
      async () => {
        for (const node of nodes) expect(await node.cluster("INFO")).toContain("cluster_state:ok");
      },
      { timeout: 50_000 },
    );
    nodeRedis = await createCluster({ rootNodes: [{ url }] }).connect();
    ioredis = new Cluster([{ host: "127.0.0.1", port }]);
    return async () => {
      nodeRedis.destroy();
      ioredis.disconnect();
      for (const { close } of admins) close();
      await Promise.all(servers.map(({ stop }) => stop()));
    };
  });

  const both = () => {
    const prefix = freshPrefix();
    return [redisStore(nodeRedis, { prefix }), redisStore(ioredis, { prefix })];
  };
  storeContract("node-redis and ioredis", both);
  storeContract("ioredis and node-redis", () => both().reverse());

  test("conversations spread over all nodes", async () => {
    const store = redisStore(nodeRedis, { prefix: "spread:" });
    for (let index = 0; index < 300; index++) await store.add(`chat-${index}`, ["a"]);
    for (const node of nodes) {
      expect((await node.keys("spread:*:facts:*")).length).toBeGreaterThan(60);
    }
  });

  test.each([0, 1, 2])("what node %i held is lost when it is flushed", async (node) => {
    const prefix = freshPrefix();
    const open = () => redisStore(ioredis, { prefix });
    const [store, ids] = [open(), Array.from({ length: 120 }, (_, index) => `chat-${index}`)];
    const readAll = async (one) =>
      new Set(
        await Promise.all(
          ids.map((id) =>
            one.read(id).then(
              ({ facts }) => facts[0] ?? "clean",
              ({ code }) => code,
            ),
          ),
        ),
      );
    for (const id of ids) await store.add(id, ["kept"]);
    await nodes[node].flushall();
    expect(await readAll(store)).toEqual(new Set(["kept", "store-lost"]));
    expect(await readAll(open())).not.toContain("clean");
    await expect(open().identity()).rejects.toMatchObject({ code: "store-lost" });
    await open().startAfresh();
    expect(await readAll(open())).toEqual(new Set(["kept", "clean"]));
    expect(await readAll(store)).toEqual(new Set(["store-lost"]));
  });
});
