import { ChainCapsError } from "@chaincaps/core";
import { isObject, type JsonObject, listAt, objectAt, stringAt } from "../wire/packet.ts";
import type { ConfigDocument } from "./config-document.ts";

/** A server in a host's config. */
export interface Entry {
  readonly name: string;
  readonly path: readonly string[];
  readonly fields: JsonObject;
}

/** Our own command line in an entry. */
export interface Wrapping {
  readonly args: readonly string[];
  /** The index of the server's own command in `args`, or their length for a remote server. */
  readonly command: number;
  /** The index of each value given for a flag of the proxy. */
  indexesOf(flag: string): number[];
  /** The proxy's own arguments. */
  readonly flags: readonly string[];
}

/** The environment variables that carry a wrapped server's headers, out of sight of `ps`. */
export const headerVariablePrefix = "CHAINCAPS_HEADER_";

export function entriesOf(document: ConfigDocument): Entry[] {
  const projects = Object.keys(objectAt(document.get(["projects"])));
  const roots = [
    ...[["mcpServers"], ["servers"], ["mcp", "servers"], ["mcp_servers"]],
    ...projects.map((project) => ["projects", project, "mcpServers"]),
  ].filter((root) => isObject(document.get(root)));
  if (!roots.length) {
    throw new ChainCapsError(
      "invalid-input",
      `${document.file} lists no MCP servers: it has no "mcpServers", "servers" or "mcp_servers".`,
    );
  }
  return roots.flatMap((root) =>
    Object.entries(objectAt(document.get(root))).flatMap(([name, fields]) =>
      isObject(fields) ? [{ name, path: [...root, name], fields }] : [],
    ),
  );
}

/** In a policy "/" ends a server's name, and on a command line "-" starts a flag. */
export function policyName({ name }: Entry): string {
  return name.replaceAll("/", "-").replace(/^-/, "_");
}

export function wrappingOf({ fields }: Entry): Wrapping | undefined {
  const args = listAt(fields, "args").map(String);
  const start = args.indexOf("proxy");
  const dashes = args.indexOf("--", start);
  const end = dashes < 0 ? args.length : dashes;
  const indexesOf = (flag: string) =>
    args.flatMap((arg, index) =>
      arg === flag && index > start && index < end - 1 ? [index + 1] : [],
    );
  const launcher = [stringAt(fields, "command"), ...args.slice(0, start)].join(" ");
  // Run from a checkout, the command need not have our name in it.
  const isOurs =
    /chaincaps/i.test(launcher) || (args[start + 1] === "--policy" && args[start + 3] === "--name");
  const hasServer = end < args.length - 1 || (dashes < 0 && indexesOf("--url").length > 0);
  if (start < 0 || !isOurs || !hasServer) return undefined;
  return {
    args,
    command: Math.min(end + 1, args.length),
    indexesOf,
    flags: args.slice(start + 1, end),
  };
}

/** The key under which this format keeps a remote server's headers. */
export function headersKey({ format }: ConfigDocument): string {
  return format === "toml" ? "http_headers" : "headers";
}

export function isLegacySse({ fields }: Entry): boolean {
  const type = stringAt(fields, "type");
  return type === undefined ? /\/sse\/?(\?|$)/.test(stringAt(fields, "url") ?? "") : type === "sse";
}
