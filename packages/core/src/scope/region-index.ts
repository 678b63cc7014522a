import { memo } from "../text/values.ts";
import type { Path } from "./glob.ts";
import type { Region } from "./region.ts";

/** Children reached through a segment with a `*`, by the literal text at one of its ends. */
class Affixes<T> {
  readonly nodes = new Map<string, Node<T>>();
  readonly lengths = new Set<number>();

  child(affix: string): Node<T> {
    this.lengths.add(affix.length);
    return memo(this.nodes, affix, () => new Node());
  }
}

class Node<T> {
  readonly ending: T[] = [];
  /** Entries that go on with `**`, by their last segment; `""` if that has a wildcard. */
  open?: Map<string, T[]>;
  literals?: Map<string, Node<T>>;
  prefixes?: Affixes<T>;
  suffixes?: Affixes<T>;

  children(): Node<T>[] {
    const maps = [this.literals, this.prefixes?.nodes, this.suffixes?.nodes];
    return maps.flatMap((map) => [...(map?.values() ?? [])]);
  }
}

function append<T>(found: T[], more: readonly T[] | undefined): void {
  if (more) for (const entry of more) found.push(entry);
}

function collect<T>(node: Node<T> | undefined, path: Path, at: number, found: T[]): void {
  if (node === undefined) return;
  const [segment, last] = [path[at], path.at(-1)];
  if (node.open && typeof last === "string") {
    append(found, node.open.get(""));
    if (last !== "") append(found, node.open.get(last));
  } else if (node.open) {
    for (const entries of node.open.values()) append(found, entries);
  }
  if (segment === undefined || segment === null) append(found, node.ending);
  if (segment === undefined) return;
  if (typeof segment !== "string") {
    for (const child of node.children()) collect(child, path, segment ? at + 1 : at, found);
    return;
  }
  collect(node.literals?.get(segment), path, at + 1, found);
  for (const length of node.prefixes?.lengths ?? []) {
    if (length > segment.length) continue;
    collect(node.prefixes?.nodes.get(segment.slice(0, length)), path, at + 1, found);
  }
  for (const length of node.suffixes?.lengths ?? []) {
    if (length > segment.length) continue;
    collect(node.suffixes?.nodes.get(segment.slice(-length)), path, at + 1, found);
  }
}

/** Finds the few entries that a region may touch, however many there are in all. */
export class RegionIndex<T> {
  readonly #kinds = new Map<string, Node<T>>();

  add(region: Region, entry: T): void {
    let node = memo(this.#kinds, region.kind, () => new Node());
    for (const segment of region.loose) {
      if (segment === null) {
        const last = region.loose.at(-1);
        node.open ??= new Map();
        memo(node.open, typeof last === "string" ? last : "", () => []).push(entry);
        return;
      }
      if (typeof segment === "string") {
        node = memo((node.literals ??= new Map<string, Node<T>>()), segment, () => new Node());
      } else if (segment.at(-1)) {
        node = (node.suffixes ??= new Affixes()).child(segment.at(-1) ?? "");
      } else {
        node = (node.prefixes ??= new Affixes()).child(segment[0] ?? "");
      }
    }
    node.ending.push(entry);
  }

  /** Every entry whose region touches this one, and perhaps some that do not. */
  candidates(region: Region): T[] {
    const found: T[] = [];
    if (region.kind === "*") {
      for (const root of this.#kinds.values()) collect(root, region.path, 0, found);
    } else {
      collect(this.#kinds.get(region.kind), region.loose, 0, found);
      collect(this.#kinds.get("*"), region.loose, 0, found);
    }
    return found;
  }
}
