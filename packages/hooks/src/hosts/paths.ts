import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, isAbsolute, join } from "node:path";

/** A path as the host resolves it. Any `..` stays, for the guard to follow as the OS would. */
export function fromFolder(folder: string, path: string): string {
  return isAbsolute(path) || /^~([\\/]|$)/.test(path) ? path : `${folder}/${path}`;
}

export function withHome(path: string): string {
  return path.replace(/^~(?=[\\/]|$)/, () => homedir());
}

/** A folder and all those above it. */
export function upFrom(folder: string): string[] {
  return dirname(folder) === folder ? [folder] : [folder, ...upFrom(dirname(folder))];
}

export function isWithin(path: string, folder: string): boolean {
  return upFrom(path).includes(folder);
}

/** The repository that a folder is in, or else the folder. */
export function projectOf(cwd: string): string {
  const folder = existsSync(cwd) ? realpathSync(cwd) : cwd;
  return upFrom(folder).find((one) => existsSync(join(one, ".git"))) ?? folder;
}

export const claudeHome = () => process.env.CLAUDE_CONFIG_DIR ?? join(homedir(), ".claude");
export const codexHome = () => process.env.CODEX_HOME ?? join(homedir(), ".codex");

const inClaude = [
  "settings.json",
  "settings.local.json",
  "hooks",
  "skills",
  "commands",
  "agents",
  "plugins",
  "workflows",
  "shell-snapshots",
  "session-env",
];
const inGit = ["hooks", "config", "config.worktree", "commondir", "modules"];

/** What decides which programs run outside the sandbox, ours among them. No tool may change it. */
export function settingsOf(project: string): string[] {
  return [
    ...[join(project, ".claude"), claudeHome()].flatMap((folder) =>
      inClaude.map((name) => join(folder, name)),
    ),
    ...inGit.map((name) => join(project, ".git", name)),
    ...[".codex", ".mcp.json"].map((name) => join(project, name)),
    ...[".claude.json", ".gitconfig", ".config/git"].map((name) => join(homedir(), name)),
    codexHome(),
    ...(process.platform === "win32" ? [] : ["/etc/claude-code", "/etc/codex"]),
  ];
}

const anySetting = new RegExp(
  `/(\\.(claude|codex|agents|mcp\\.json)(/|$)|\\.git($|/(${inGit.join("|")})(/|$)))`,
);

/** By its name alone, for a path inside a project. */
export function isSetting(path: string): boolean {
  return anySetting.test(path);
}
