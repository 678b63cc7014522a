// Every shard carries the store's identity, so that one flushed node of a cluster shows. No script
// spans shards: the identity is claimed at the root, given to the shards, and last to the root.
import { isChainCapsError } from "@chaincaps/core";
import { noStore } from "@chaincaps/core/engine";
import type { keyLayout } from "./keys.ts";
import { formatVersion, type Script, scripts } from "./scripts.ts";
import { lostKeys } from "./store-error.ts";

/** Runs a script, on a shard that must have the identity `expected` if one is given. */
export type Send = (
  script: Script,
  keys: string[],
  values?: readonly string[],
  expected?: string,
) => Promise<string[]>;

const newIdentity = () => crypto.randomUUID().replaceAll("-", "");

export function identityOn(send: Send, keys: ReturnType<typeof keyLayout>) {
  const onShards = (script: Script, values: string[] = [], expected?: string) =>
    Promise.all(keys.indexes().map((shard) => send(script, shard, values, expected)));

  async function survey(): Promise<{ identity?: string; exists: boolean }> {
    const [, known] = await send(scripts.root, keys.root());
    if (known) return { identity: known, exists: true };
    const shards = await onShards(scripts.shard);
    // Again, as another process may have been setting the store up meanwhile.
    const [format, identity, claim] = await send(scripts.root, keys.root());
    if (identity) return { identity, exists: true };
    const formats = [format, ...shards.map(([one]) => one)];
    if (!claim && formats.includes(String(formatVersion))) throw lostKeys();
    return { exists: formats.some(Boolean) };
  }

  async function stamp(identity: string, how: "keep" | "replace"): Promise<string> {
    await onShards(scripts.stampShard, [identity, how]);
    await send(scripts.stampRoot, keys.root(), [identity, how]);
    return identity;
  }

  async function find(): Promise<string | undefined> {
    const { identity, exists } = await survey();
    if (!exists) throw noStore("in this Redis under this prefix");
    return identity;
  }

  async function setUp(): Promise<string> {
    const { identity } = await survey();
    if (identity) return identity;
    const [claimed = ""] = await send(scripts.claim, keys.root(), [newIdentity()]);
    return stamp(claimed, "keep");
  }

  async function checkAll(identity: string | undefined): Promise<void> {
    await onShards(scripts.shard, [], identity);
    await send(scripts.findLabels, keys.labels(), [], identity);
  }

  async function startAfresh(): Promise<void> {
    try {
      await checkAll(await setUp());
    } catch (error) {
      if (!isChainCapsError(error) || error.code !== "store-lost") throw error;
      await stamp(newIdentity(), "replace");
    }
  }

  return { find, setUp, checkAll, startAfresh };
}
