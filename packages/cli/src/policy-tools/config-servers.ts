import { homedir } from "node:os";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { type ClientServer, readClientConfig } from "@chaincaps/mcp/client-config";
import type { PackName } from "@chaincaps/packs";
import { absolutePath } from "../home.ts";

/** How each server that has a pack is started. */
const launchers: readonly [RegExp, PackName][] = [
  [/server-filesystem|mcp\/filesystem/, "filesystem"],
  [/server-memory|mcp\/memory/, "memory"],
  [/github-mcp-server|api\.githubcopilot\.com\/mcp/, "github"],
  [/server-github/, "github-legacy"],
  [/server-slack|mcp\/slack/, "slack"],
  [/notion-mcp-server/, "notion"],
  [/@playwright\/mcp/, "playwright"],
  [/server-postgres|mcp\/postgres/, "postgres"],
  [/server-everything/, "everything"],
  [/mcp.server.fetch|mcp\/fetch/, "fetch"],
  [/server-brave-search/, "web-search"],
];

export function packFor(server: ClientServer): PackName | undefined {
  const line =
    server.transport === "stdio" ? [server.command, ...server.args].join(" ") : server.url;
  return launchers.find(([pattern]) => pattern.test(line))?.[1];
}

/** The folders that a filesystem server is given. Inside a container they would be other paths. */
export function foldersOf(server: ClientServer): string[] {
  if (server.transport !== "stdio" || /docker|podman/.test(server.command)) return [];
  const words = [server.command, ...server.args];
  const start = words.findLastIndex((word) => word.includes("server-filesystem"));
  return (start < 0 ? [] : words.slice(start + 1))
    .filter((word) => !word.startsWith("-") && !word.includes("${"))
    .map((word) =>
      isAbsolute(word) || word.startsWith("~")
        ? absolutePath(word)
        : resolve(server.cwd ?? "", word),
    );
}

/** The enabled servers of a host's config, with the placeholders filled in that we can fill. */
export function configServers(path: string): ClientServer[] {
  const folder = dirname(absolutePath(path));
  const workspaceFolder = basename(folder).startsWith(".") ? dirname(folder) : folder;
  const values: Record<string, string | undefined> = {
    ...process.env,
    workspaceFolder,
    userHome: homedir(),
  };
  const fill = (text: string) =>
    text.replace(
      /\$\{(?:env:)?(\w+)(?::-([^}]*))?\}/g,
      (all, name: string, fallback: string | undefined) => values[name] ?? fallback ?? all,
    );
  const fillAll = (map: Record<string, string>) =>
    Object.fromEntries(Object.entries(map).map(([key, value]) => [key, fill(value)]));
  return readClientConfig(absolutePath(path))
    .filter((server) => !server.disabled)
    .map((server) =>
      server.transport === "stdio"
        ? {
            ...server,
            command: fill(server.command),
            args: server.args.map(fill),
            env: fillAll(server.env),
            cwd: resolve(workspaceFolder, fill(server.cwd ?? ".")),
          }
        : { ...server, url: fill(server.url), headers: fillAll(server.headers) },
    );
}
