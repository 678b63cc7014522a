// Where each host keeps its servers, and how it spells one.
import { ChainCapsError } from "@chaincaps/core";
import { at, isObject, type JsonObject, objectAt, stringAt } from "../wire/packet.ts";
import type { ConfigDocument } from "./config-document.ts";

/** A server in a host's config. */
export interface Entry {
  readonly name: string;
  readonly path: readonly string[];
  /** Empty if the entry is no object. */
  readonly fields: JsonObject;
  /** The folder that it is for, in a file that serves several projects. */
  readonly project: string | undefined;
}

/** The keys of an entry that hold a local server's command line and environment. */
export interface Layout {
  /** Absent where the program is the first item of `args`. */
  readonly program?: readonly string[];
  readonly args: readonly string[];
  readonly env: readonly string[];
}

const rootNames = ["mcpServers", "servers", "mcp_servers", "context_servers", "mcp", "mcp.servers"];

/** Gemini CLI's, Windsurf's, and everyone's. */
export const urlKeys = ["httpUrl", "serverUrl", "url"];

/** opencode keeps servers right under `mcp`, where other hosts keep settings. */
function isServerUnderMcp(name: string, value: unknown): boolean {
  const hasServerKey = ["type", "url"].some((key) => stringAt(value, key) !== undefined);
  // opencode can switch on a server that is defined elsewhere, and Gemini CLI start one from a line.
  const isShorthand = at(value, "enabled") === true || name === "serverCommand";
  return hasServerKey || Array.isArray(at(value, "command")) || isShorthand;
}

export function entriesOf(document: ConfigDocument): Entry[] {
  const projects = Object.keys(objectAt(document.get(["projects"])));
  const roots = [
    ...rootNames.map((name) => [name]),
    ...(isServerUnderMcp("", document.get(["mcp", "servers"])) ? [] : [["mcp", "servers"]]),
    ...projects.map((project) => ["projects", project, "mcpServers"]),
  ];
  return roots.flatMap((root) => {
    const servers = document.get(root) ?? {};
    if (Array.isArray(servers) && servers.length > 0) {
      const message = `${document.file}: ${root.join(".")} is a list. Give each server under its name.`;
      throw new ChainCapsError("invalid-input", message);
    }
    return Object.entries(objectAt(servers))
      .filter(([name, value]) =>
        root.at(-1) === "mcp"
          ? isServerUnderMcp(name, value)
          : isObject(value) || !/^(\/\/|[_$#])/.test(name),
      )
      .map(([name, value]) => ({
        name,
        path: [...root, name],
        fields: objectAt(value),
        project: root[0] === "projects" ? root[1] : undefined,
      }));
  });
}

/** Throws for a file that has no place for servers, which is most likely the wrong file. */
export function requireServers(document: ConfigDocument): void {
  if ([...rootNames, "projects"].some((name) => document.get([name]) !== undefined)) return;
  const names = rootNames.map((name) => `"${name}"`).join(", ");
  const message = `${document.file} lists no MCP servers: it has none of ${names}.`;
  throw new ChainCapsError("invalid-input", message);
}

export function layoutOf({ path, fields }: Entry): Layout {
  const isOpencode = Array.isArray(fields.command) || fields.type === "remote";
  if (isOpencode && path[0] === "mcp") return { args: ["command"], env: ["environment"] };
  // Zed's older form.
  if (isObject(fields.command))
    return { program: ["command", "path"], args: ["command", "args"], env: ["command", "env"] };
  return { program: ["command"], args: ["args"], env: ["env"] };
}

/** The program of a local server. */
export function programOf(entry: Entry): string | undefined {
  const { program, args } = layoutOf(entry);
  const first: unknown = program
    ? at(entry.fields, ...program)
    : [at(entry.fields, ...args)].flat()[0];
  return typeof first === "string" && first !== "" ? first : undefined;
}

/** The keys under which an entry gives an address. A sound remote entry has one. */
export function urlKeysOf({ fields }: Entry): string[] {
  return urlKeys.filter((key) => stringAt(fields, key));
}

/** In a policy "/" ends a server's name, and on a command line "-" starts a flag. */
export function policyName({ name }: Entry): string {
  return name.replaceAll("/", "-").replace(/^-/, "_");
}

/** The key under which this format keeps a remote server's headers. */
export function headersKey({ format }: ConfigDocument): string {
  return format === "toml" ? "http_headers" : "headers";
}

export function isLegacySse({ fields }: Entry): boolean {
  const type = stringAt(fields, "type") ?? "remote";
  const url = stringAt(fields, "serverUrl") ?? stringAt(fields, "url") ?? "";
  return type === "remote" ? /\/sse\/?(\?|$)/.test(url) : type === "sse";
}
