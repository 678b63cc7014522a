/** Part of the format. Enough to spread over a large cluster, and few enough to list them all. */
const shardCount = 128;

/** FNV-1a over UTF-16 code units. */
function shardOf(name: string): number {
  let hash = 0x811c9dc5;
  for (let index = 0; index < name.length; index++) {
    hash = Math.imul(hash ^ name.charCodeAt(index), 0x01000193);
  }
  return (hash >>> 16) % shardCount;
}

/** The keys of each script. They share a hash tag, so that a cluster keeps them on one node. */
export function keyLayout(prefix: string) {
  const within = (shard: number | "labels", ...names: string[]) =>
    ["format", ...names, "identity"].map((name) => `${prefix}{${shard}}:${name}`);
  return {
    conversation: (id: string) => within(shardOf(id), `facts:${id}`, "conversations"),
    indexes: () => Array.from({ length: shardCount }, (_, shard) => within(shard, "conversations")),
    labels: () => within("labels", "sets"),
    /** Where the store's identity is agreed on. It is the shard of the labels. */
    root: () => within("labels", "sets", "claim"),
    space: (space: string) => within(shardOf(space), `records:${space}`),
  };
}
