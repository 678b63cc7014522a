import { ChainCapsError, type Store, StoreError, type StoreOptions } from "@chaincaps/core";
import { ExpectedIdentity } from "@chaincaps/core/engine";
import { driverFor, type RedisClient } from "./client.ts";
import { identityOn, type Send } from "./identity.ts";
import { keyLayout } from "./keys.ts";
import { type Script, scripts } from "./scripts.ts";
import { toStoreError } from "./store-error.ts";

export interface RedisStoreOptions extends StoreOptions {
  /** Starts every key, so that several stores can share a server. The default is `chaincaps:`. */
  readonly prefix?: string;
  /** Skips the check of `maxmemory-policy`, for a service that hides it. You then vouch for it. */
  readonly assumeNoEviction?: boolean;
}

/**
 * A store on Redis or Redis Cluster, through the application's own client, which it never closes.
 * Each method is one script, and one round trip. A replica, or a server that may evict keys, is
 * refused.
 *
 * @example
 * const redis = await createClient({ url: process.env.REDIS_URL }).connect();
 * const guard = createGuard({ policy: "policy.yaml", store: redisStore(redis) });
 */
export function redisStore(client: RedisClient, options: RedisStoreOptions = {}): Store {
  const { prefix = "chaincaps:", assumeNoEviction = false } = options;
  if (/[{}]/.test(prefix)) {
    throw new ChainCapsError("invalid-input", "A prefix with braces would hide our hash tags.");
  }
  const driver = driverFor(client);
  const keys = keyLayout(prefix);

  const send: Send = async (script, names, values = [], identity = "") => {
    if (driver.isOffline()) {
      throw new StoreError("store-unavailable", "Redis cannot be used (no connection).");
    }
    const args = [(assumeNoEviction ? "0" : "1") + identity, ...values];
    try {
      const reply = await driver.run("EVALSHA", script, names, args).catch((error: unknown) => {
        if (!(error instanceof Error && error.message.startsWith("NOSCRIPT"))) throw error;
        return driver.run("EVAL", script, names, args);
      });
      // A client may be set to answer with buffers.
      return (reply as unknown[]).map(String);
    } catch (error) {
      throw toStoreError(error);
    }
  };
  const database = identityOn(send, keys);
  const expected = new ExpectedIdentity(options, database);
  const run = async (script: Script, names: string[], values: string[] = [], adds = false) =>
    send(script, names, values, await expected.get({ adds }));

  return {
    async identity() {
      const identity = await expected.get({ adds: false });
      await database.checkAll(identity);
      return identity;
    },
    startAfresh: database.startAfresh,
    // Always of one node, as those of a cluster may disagree.
    async now() {
      const [seconds, microseconds] = await run(scripts.now, keys.labels());
      return Number(seconds) * 1000 + Math.floor(Number(microseconds) / 1000);
    },

    async add(id, facts) {
      if (facts.length === 0) return;
      await run(scripts.add, keys.conversation(id), [id, crypto.randomUUID(), ...facts], true);
    },
    async read(id, cursor = "") {
      const [known = "", seen = "0"] = cursor.split(".");
      const reply = await run(scripts.read, keys.conversation(id), [id, known, seen]);
      const [epoch = "", size = "0", ...facts] = reply;
      return { facts, cursor: `${epoch}.${size}`, whole: !epoch || epoch !== known };
    },
    async delete(id) {
      await run(scripts.delete, keys.conversation(id), [id]);
    },
    async conversations() {
      const shards = keys.indexes().map((index) => run(scripts.conversations, index));
      return (await Promise.all(shards)).flat();
    },

    async addLabels(names, labels) {
      const values = [String(names.length), ...names, ...labels];
      await run(scripts.addLabels, keys.labels(), values, true);
    },
    async findLabels(query) {
      const starts = [...query.keys.map((key) => `${key}\0`), ...query.prefixes];
      const found = new Map<string, string[]>();
      for (const member of new Set(await run(scripts.findLabels, keys.labels(), starts))) {
        const [key = "", label] = member.split("\0");
        if (label === undefined) continue;
        const labels = found.get(key) ?? [];
        labels.push(label);
        found.set(key, labels);
      }
      return found;
    },
    async deleteLabels(key) {
      return (await run(scripts.deleteLabels, keys.labels(), [`${key}\0`])).length > 0;
    },

    async get(space, key) {
      return (await run(scripts.get, keys.space(space), [key]))[0];
    },
    async swap(space, key, { from, to }) {
      const values = [from, to].map((value) => (value === undefined ? "" : `=${value}`));
      return (
        (await run(scripts.swap, keys.space(space), [key, ...values], to !== undefined)).length > 0
      );
    },
    async list(space) {
      const flat = await run(scripts.list, keys.space(space));
      const records = new Map<string, string>();
      for (let index = 0; index < flat.length; index += 2) {
        records.set(...(flat.slice(index, index + 2) as [string, string]));
      }
      return records;
    },
    async clear(space) {
      await run(scripts.clear, keys.space(space));
    },
  };
}
