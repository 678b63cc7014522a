import { ChainCapsError } from "../errors.ts";
import { ANY_SEGMENT, pathContains, type Segment } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { RegionIndex } from "../scope/region-index.ts";
import { boundedMemo } from "../text/values.ts";
import type { Manifest } from "./specs.ts";

interface Entry {
  /** The tool, then the server. */
  readonly path: readonly [Segment, Segment];
  readonly manifest: Manifest;
}

export interface ToolMatch extends Entry {
  /** The server that was given, or that the name's prefix stands for. */
  readonly server: string | undefined;
  /** Whether the key spells the tool's name out. */
  readonly exact: boolean;
}

const glob = (text: string): Segment => (text.includes("*") ? text.split(/\*+/) : text);

/** How frameworks and hosts put a server's name before its tools' names. */
const prefixesOf = (server: string) =>
  ["_", "__", ".", "-"].flatMap((joint) => [server + joint, `mcp${joint}${server}${joint}`]);

function tie(entries: readonly Entry[]): ChainCapsError {
  const keys = entries.map(({ manifest }) => `"${manifest.location.key}"`).join(" and ");
  const message = `The keys ${keys} match this tool equally well. Give it a key of its own.`;
  return new ChainCapsError("ambiguous-tool", message);
}

/** Finds the manifest for a tool's name. */
export class ToolTable {
  readonly manifests = new Map<string, Manifest>();
  readonly #index = new RegionIndex<Entry>();
  readonly #prefixes = new Map<string, string>();
  readonly #found = new Map<string, ToolMatch | null>();

  constructor(manifests: Iterable<Manifest>, servers: Iterable<string>) {
    const names = new Set(servers);
    for (const manifest of manifests) {
      const { key } = manifest.location;
      const slash = key.indexOf("/");
      const server = slash < 0 ? ANY_SEGMENT : glob(key.slice(0, slash));
      const path = [glob(key.slice(slash + 1)), server] as const;
      this.manifests.set(key, manifest);
      this.#index.add(new Region("tool", path), { path, manifest });
      if (typeof server === "string") names.add(server);
    }
    for (const name of names)
      for (const prefix of prefixesOf(name)) this.#prefixes.set(prefix, name);
  }

  /** Throws if two keys tie. */
  find(tool: string, server?: string, alias?: string): ToolMatch | undefined {
    const own = this.#find(tool, server);
    const other = alias === undefined || own?.exact ? undefined : this.#find(alias, server);
    if (!own || !other || pathContains(other.path, own.path)) return own ?? other;
    if (other.exact || pathContains(own.path, other.path)) return other;
    throw tie([own, other]);
  }

  #find(tool: string, server: string | undefined): ToolMatch | undefined {
    if (tool.length > 1024) return undefined;
    const key = server === undefined ? `/${tool}` : `${server.length}/${server}${tool}`;
    return (
      boundedMemo(this.#found, 10_000, key, () => this.#search(tool, server) ?? null) ?? undefined
    );
  }

  #search(tool: string, server: string | undefined): ToolMatch | undefined {
    const readings = [{ tool, server }];
    for (let end = server === undefined ? tool.length - 1 : 0; end > 0; end--) {
      const slashed = tool[end - 1] === "/" ? tool.slice(0, end - 1) : undefined;
      const named = this.#prefixes.get(slashed === undefined ? tool.slice(0, end) : `${slashed}_`);
      if (named !== undefined) readings.push({ tool: tool.slice(end), server: named });
    }
    const matching = readings.map((reading) => ({ ...reading, entries: this.#entries(reading) }));
    const spellsOut = (entry: Entry) => typeof entry.path[0] === "string";
    const best =
      matching.find(({ entries }) => entries.some(spellsOut)) ??
      matching.find(({ entries }) => entries.some((entry) => typeof entry.path[1] === "string")) ??
      matching.find(({ entries }) => entries.length > 0);
    const [winner, ...tied] = best?.entries ?? [];
    if (winner === undefined) return undefined;
    if (tied.length > 0) throw tie([winner, ...tied]);
    return { ...winner, server: best?.server, exact: spellsOut(winner) };
  }

  /** The keys that match, less those that another lies strictly inside. */
  #entries({ tool, server = "" }: { tool: string; server: string | undefined }): Entry[] {
    const name = new Region("tool", [tool, server]);
    const all = this.#index.candidates(name).filter((entry) => pathContains(entry.path, name.path));
    return all.filter(
      (outer) =>
        !all.some(({ path }) => pathContains(outer.path, path) && !pathContains(path, outer.path)),
    );
  }
}
