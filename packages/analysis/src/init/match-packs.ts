import { fileURLToPath } from "node:url";
import { loadPolicy } from "@chaincaps/core";
import {
  argumentsOf,
  type CompiledPolicy,
  compiledOf,
  isFreeText,
  type Manifest,
  memo,
} from "@chaincaps/core/engine";
import { type PackName, packNames, packUrl } from "@chaincaps/packs";
import type { CatalogTool } from "../catalog/catalog.ts";
import { lintManifest } from "../check/manifests.ts";
import { requestParts } from "../infer/argument-role.ts";

/** A pack, and the tools for which it is right. */
export interface PackMatch {
  readonly pack: PackName;
  /** The server to tie it to: the catalog's name, or what the tools' names start with. */
  readonly server: string | undefined;
  readonly tools: readonly CatalogTool[];
}

/** These have too few tools to tell a server by, so each of its tools must fit. */
const generic: readonly PackName[] = [
  "postgres",
  "time",
  "sequential-thinking",
  "fetch",
  "web-search",
  "mail",
  "shell",
];

/** A host's built-in tools are no server's, whatever they are called. */
const ofServers = packNames.filter((pack) => pack !== "claude-code" && pack !== "codex");

const loaded = new Map<PackName, CompiledPolicy>();

export function compiledPack(pack: PackName): CompiledPolicy {
  return memo(loaded, pack, () => compiledOf(loadPolicy(fileURLToPath(packUrl(pack)))));
}

const manifestsOf = (pack: PackName) => compiledPack(pack).tools.manifests;

/** Each way to read a name as a server's prefix and a tool. */
function readings({ name, server }: CatalogTool): [server: string | undefined, tool: string][] {
  if (server !== undefined) return [[server, name]];
  const prefixed = [...name.matchAll(/__|[_./-]/g)].flatMap(
    ({ 0: joint, index }): [string, string][] => {
      const start = name.slice(0, index);
      const prefix = start.startsWith(`mcp${joint}`) ? start.slice(3 + joint.length) : start;
      return /^[\w.-]+$/.test(prefix) ? [[prefix, name.slice(index + joint.length)]] : [];
    },
  );
  return [[undefined, name], ...prefixed];
}

function fits(manifest: Manifest | undefined, tool: CatalogTool, pack: PackName): boolean {
  if (!manifest || lintManifest(manifest, [tool]).length > 0) return false;
  if (pack === "fetch") return requestParts(tool).length === 0;
  // A header can name more recipients.
  if (pack === "mail") return !argumentsOf(tool).some(({ name }) => /header/i.test(name));
  // Any search box is called "query".
  const isSql = () => argumentsOf(tool).some((one) => one.name === "sql" && isFreeText(one));
  return pack !== "postgres" || isSql();
}

/** Whether so many tools fit that this is the pack's server, and not one with a few names alike. */
function isConvincing(
  { pack, tools }: PackMatch,
  group: readonly CatalogTool[],
  prefixed: boolean,
) {
  if (generic.includes(pack)) return !prefixed && tools.length === group.length;
  const share = tools.length / Math.min(group.length, manifestsOf(pack).size);
  return tools.length >= 3 && share >= 0.6;
}

function matchGroup(group: readonly CatalogTool[]): PackMatch[] {
  const candidates = ofServers.flatMap((pack) => {
    const byServer = new Map<string | undefined, CatalogTool[]>();
    for (const tool of group) {
      for (const [server, name] of readings(tool)) {
        if (fits(manifestsOf(pack).get(name), tool, pack))
          memo(byServer, server, () => []).push(tool);
      }
    }
    return [...byServer]
      .map(([server, tools]) => ({ pack, server, tools }))
      .filter((match) => isConvincing(match, group, match.server !== group[0]?.server));
  });
  const taken = new Set<CatalogTool>();
  return candidates
    .sort((a, b) => b.tools.length - a.tools.length)
    .flatMap((match) => {
      const tools = match.tools.filter((tool) => !taken.has(tool));
      for (const tool of tools) taken.add(tool);
      return tools.length > 0 ? [{ ...match, tools }] : [];
    });
}

/** The packs that fit, by the tools' names and schemas. A server's own name proves nothing. */
export function matchPacks(tools: readonly CatalogTool[]): PackMatch[] {
  return [...Map.groupBy(tools, (tool) => tool.server).values()].flatMap(matchGroup);
}
