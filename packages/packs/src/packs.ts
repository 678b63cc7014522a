/** Every pack. A policy extends one as `@chaincaps/packs/NAME`. */
export const packNames = [
  "filesystem",
  "memory",
  "github",
  "github-legacy",
  "slack",
  "notion",
  "playwright",
  "postgres",
  "everything",
  "fetch",
  "web-search",
  "mail",
  "shell",
  "deepagents",
  "claude-code",
  "codex",
  "git",
  "sqlite",
  "time",
  "sequential-thinking",
] as const;

export type PackName = (typeof packNames)[number];

/**
 * Where a pack's YAML file is.
 *
 * @example
 * const text = readFileSync(packUrl("filesystem"), "utf8");
 */
export function packUrl(name: PackName): URL {
  return new URL(`../manifests/${name}.yaml`, import.meta.url);
}
