import { isAbsolute, resolve } from "node:path";
import { parseEnv } from "node:util";
import { visible } from "@chaincaps/core";
import {
  type ClientServer,
  type ConfigEntry,
  readConfigEntries,
} from "@chaincaps/mcp/client-config";
import type { PackName } from "@chaincaps/packs";
import { describeList } from "../describe.ts";
import { absolutePath } from "../home.ts";
import { warn } from "../output.ts";
import { type ConfigFile, configFile, currentProject, projectsOf } from "./hosts.ts";
import { fillAll, filler, readNamed } from "./placeholders.ts";

/** An entry with the file that it stands in. */
export interface Configured extends ConfigEntry {
  readonly config: ConfigFile;
}

/** A server that we may know only by its name. */
export type NamedServer = ClientServer | { readonly name: string; readonly transport?: undefined };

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
  [/mcp.server.git\b|mcp\/git\b/, "git"],
  [/mcp.server.sqlite\b|mcp\/sqlite\b/, "sqlite"],
  [/mcp.server.time\b|mcp\/time\b/, "time"],
];

export function packFor(server: NamedServer): PackName | undefined {
  if (!server.transport) return undefined;
  const line =
    server.transport === "stdio" ? [server.command, ...server.args].join(" ") : server.url;
  return launchers.find(([pattern]) => pattern.test(line))?.[1];
}

/** The folders that a filesystem server is given. Inside a container they would be other paths. */
function foldersOf(server: ClientServer): string[] {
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

/** The folders that hold the user's work. One budget covers them, so they are of one project. */
export function workFolders(servers: readonly StartedServer[]): string[] {
  const projects = projectsOf(servers.filter((server) => foldersOf(server).length > 0));
  const own = currentProject(projects) ?? projects[0];
  const folders = servers.filter(({ project = own }) => project === own).flatMap(foldersOf);
  const others = servers.flatMap(foldersOf).filter((folder) => !folders.includes(folder));
  if (others.length > 0) {
    warn(
      `another project's folders do not count as your work: ${describeList(others)}. Draft a policy for each project, or name them all with --folder.`,
    );
  }
  return folders;
}

/** The enabled entries of a config, for one project. It names each that it leaves out. */
export function configEntries(path: string): Configured[] {
  const config = configFile(absolutePath(path));
  const entries = readConfigEntries(config.path);
  const projects = projectsOf(entries);
  const own = projects.length > 1 ? currentProject(projects) : projects[0];
  for (const project of projects.filter((one) => one !== own)) {
    const names = entries.filter((entry) => entry.project === project).map(({ name }) => name);
    warn(
      `left out, as servers of the project ${visible(project)}: ${describeList(names)}. For them, run this in that folder.`,
    );
  }
  const ours = entries.filter(({ project = own }) => project === own);
  const disabled = ours.filter((entry) => entry.disabled).map(({ name }) => name);
  if (disabled.length > 0) warn(`left out, as disabled: ${describeList(disabled)}.`);
  return ours.filter((entry) => !entry.disabled).map((entry) => ({ ...entry, config }));
}

/** The folder in which the host starts an entry. */
export function workspaceOf({ project, config }: Configured): string {
  return project ?? config.project ?? process.cwd();
}

/** The variables that the host sets for an entry. It throws if a file that they name cannot be read. */
export function environmentOf(
  entry: Configured,
  { env, envFile }: { env: Record<string, string>; envFile?: string | undefined },
): Record<string, string> {
  const workspace = workspaceOf(entry);
  const fill = filler(entry.config, workspace);
  const fromFile = envFile && parseEnv(readNamed(workspace, fill(envFile)));
  return { ...(fromFile as Record<string, string> | undefined), ...fillAll(env, fill) };
}

export type StartedServer = ClientServer & { readonly project?: string | undefined };

/** A server as its host starts it. It throws if a file that the entry names cannot be read. */
export function asStarted(entry: Configured, server: ClientServer): StartedServer {
  const [workspace, project] = [workspaceOf(entry), entry.project ?? entry.config.project];
  const fill = filler(entry.config, workspace);
  if (server.transport !== "stdio")
    return { ...server, project, url: fill(server.url), headers: fillAll(server.headers, fill) };
  return {
    ...server,
    project,
    command: fill(server.command),
    args: server.args.map(fill),
    env: environmentOf(entry, server),
    cwd: resolve(workspace, fill(server.cwd ?? ".")),
  };
}
