// The MCP hosts that we know, and where they keep their configs.
import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { HostName } from "@chaincaps/hooks";

export interface Host {
  readonly title: string;
  /** Its name for `chaincaps setup`, if that can guard its built-in tools. */
  readonly hooks?: HostName;
  /** Whether its servers inherit its environment, so that they need no copy of the proxy variables. */
  readonly passesEnv?: boolean;
  readonly inProject: readonly string[];
  /** The configs that serve every project. */
  readonly forUser: readonly string[];
}

export interface ConfigFile {
  readonly path: string;
  readonly host: Host | undefined;
  /** The folder that it belongs to, unless it serves every project. */
  readonly project: string | undefined;
}

export function knownHosts(): Host[] {
  const { APPDATA, CLAUDE_CONFIG_DIR, CODEX_HOME, XDG_CONFIG_HOME } = process.env;
  const home = homedir();
  const xdg = XDG_CONFIG_HOME || join(home, ".config");
  const windows = process.platform === "win32" ? APPDATA : undefined;
  const apps =
    process.platform === "darwin" ? join(home, "Library/Application Support") : (windows ?? xdg);
  const opencode = ["opencode.json", "opencode.jsonc"];
  // prettier-ignore
  return [
    { title: "Claude Code", hooks: "claude-code", passesEnv: true, inProject: [".mcp.json"], forUser: [join(CLAUDE_CONFIG_DIR ?? home, ".claude.json")] },
    { title: "Codex", hooks: "codex", inProject: [".codex/config.toml"], forUser: [join(CODEX_HOME ?? join(home, ".codex"), "config.toml")] },
    { title: "Claude Desktop", inProject: [], forUser: [join(apps, "Claude/claude_desktop_config.json")] },
    { title: "Cursor", inProject: [".cursor/mcp.json"], forUser: [join(home, ".cursor/mcp.json")] },
    { title: "VS Code", passesEnv: true, inProject: [".vscode/mcp.json"], forUser: [join(apps, "Code/User/mcp.json"), join(apps, "Code/User/settings.json")] },
    { title: "Gemini CLI", passesEnv: true, inProject: [".gemini/settings.json"], forUser: [join(home, ".gemini/settings.json")] },
    { title: "Windsurf", inProject: [], forUser: [join(home, ".codeium/windsurf/mcp_config.json")] },
    { title: "Zed", passesEnv: true, inProject: [".zed/settings.json"], forUser: [join(windows ?? xdg, "zed/settings.json")] },
    { title: "opencode", passesEnv: true, inProject: opencode.flatMap((name) => [name, `.opencode/${name}`]), forUser: opencode.map((name) => join(xdg, "opencode", name)) },
  ];
}

export const realPath = (path: string) => (existsSync(path) ? realpathSync(path) : resolve(path));

/** What the place of a config says about it. */
export function configFile(path: string): ConfigFile {
  const hosts = knownHosts();
  const forUser = hosts.find((host) => host.forUser.map(realPath).includes(realPath(path)));
  if (forUser) return { path, host: forUser, project: undefined };
  const folder = dirname(path);
  return {
    path,
    host: hosts.find((host) => host.inProject.some((name) => path.endsWith(join(sep, name)))),
    project: basename(folder).startsWith(".") ? dirname(folder) : folder,
  };
}

/** The configs that apply here: those up to the root of the repository, and the user's. */
export function findConfigs(): ConfigFile[] {
  const upFrom = (folder: string): string[] =>
    existsSync(join(folder, ".git")) || folder === dirname(folder)
      ? [folder]
      : [folder, ...upFrom(dirname(folder))];
  const folders = upFrom(process.cwd());
  const paths = knownHosts().flatMap(({ inProject, forUser }) => [
    ...folders.flatMap((folder) => inProject.map((name) => join(folder, name))),
    ...forUser,
  ]);
  return [...new Set(paths)].filter(existsSync).map(configFile);
}

/** The innermost of these folders that the command runs in. */
export function currentProject(projects: readonly string[]): string | undefined {
  const holdsUs = (project: string) => {
    const way = relative(realPath(project), process.cwd());
    return way.split(sep)[0] !== ".." && !isAbsolute(way);
  };
  return projects.filter(holdsUs).sort((a, b) => b.length - a.length)[0];
}

export function projectsOf(items: readonly { project?: string | undefined }[]): string[] {
  return [...new Set(items.flatMap(({ project }) => project ?? []))];
}
