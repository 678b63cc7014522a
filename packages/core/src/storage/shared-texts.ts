// Texts that many labels point at. Each is stored once under its digest, as a tree of chunks that are
// cut by their content, so that texts which differ in one place share all the rest.
import { corrupt, decode } from "../store/format.ts";
import type { Store } from "../store/store.ts";
import { fingerprint, shortDigest } from "../text/digest.ts";

/** A leaf has a text, and any other node the ids of its parts. */
interface Node {
  readonly text?: string;
  readonly parts?: readonly string[];
}

/** How many pieces a chunk has, on average. */
const FAN_OUT = 8;

/** No resource's key starts so. */
const keyOf = (id: string) => `#${id}`;

function chunksOf(pieces: readonly string[]): string[][] {
  const chunks: string[][] = [[]];
  for (const piece of pieces) {
    const last = chunks.at(-1) ?? [];
    if (last.length > 1 && fingerprint(piece, 0) % FAN_OUT === 0) chunks.push([piece]);
    else last.push(piece);
  }
  return chunks;
}

/** The stored form of each node by its id, level by level from the root down. */
function treeOf(text: string): Map<string, string>[] {
  const levels: Map<string, string>[] = [];
  // Facts are lines, and a budget's grants are objects in a list.
  let nodes: Node[] = chunksOf(text.split(/(?<=\n|\},)/)).map((all) => ({ text: all.join("") }));
  for (;;) {
    const texts = nodes.map((node) => JSON.stringify({ v: 2, ...node }));
    const entries = texts.map((stored) => [shortDigest(stored), stored] as const);
    levels.unshift(new Map(entries));
    if (entries.length === 1) return levels;
    nodes = chunksOf(entries.map(([id]) => id)).map((parts) => ({ parts }));
  }
}

const find = (store: Store, ids: Iterable<string>) =>
  store.findLabels({ keys: [...ids].map(keyOf), prefixes: [] });

/** An agent writes many files under one lineage. */
let latest = { text: "", levels: treeOf("") };

/** Stores a text, unless it is there, and returns its id. */
export async function share(store: Store, text: string): Promise<string> {
  if (latest.text !== text) latest = { text, levels: treeOf(text) };
  const { levels } = latest;
  const missing: [string, string][][] = [];
  for (const level of levels) {
    const found = await find(store, level.keys());
    const absent = [...level].filter(([id]) => !found.has(keyOf(id)));
    if (absent.length === 0) break;
    missing.unshift(absent);
  }
  // From the leaves up, so that a node which is there is whole.
  for (const nodes of missing)
    await Promise.all(nodes.map(([id, stored]) => store.addLabels([keyOf(id)], [stored])));
  return levels[0]?.keys().next().value ?? "";
}

/** The texts with these ids. One that is missing, or not what its id says, is a damaged store. */
export async function sharedTexts(
  store: Store,
  ids: ReadonlySet<string>,
): Promise<Map<string, string>> {
  if (ids.size === 0) return new Map();
  const found = await find(store, ids);
  const nodes = [...ids].map((id) => {
    const [stored = ""] = found.get(keyOf(id)) ?? [];
    if (shortDigest(stored) !== id) throw corrupt();
    return { id, ...decode<Node>(stored, 2) };
  });
  const below = await sharedTexts(store, new Set(nodes.flatMap(({ parts = [] }) => parts)));
  return new Map(
    nodes.map(({ id, text = "", parts = [] }) => [
      id,
      text + parts.map((part) => below.get(part)).join(""),
    ]),
  );
}
