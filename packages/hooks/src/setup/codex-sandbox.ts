// Codex runs each command in a sandbox of its own. Where ours starts inside it, it stays as it is.
// Elsewhere it is narrowed to the policy, so that the launcher can rely on it.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseSyntax } from "@chaincaps/mcp/client-config";
import { codexHome, isWithin, upFrom } from "../hosts/paths.ts";
import type { Fence } from "../shell/ticket.ts";
import { findProgram, findSandbox, isInGit, isolation, toolchainOf } from "../shell/toolchain.ts";
import { ownToml } from "./edits/block-edit.ts";
import { valueAt } from "./edits/json-document.ts";
import { peek, readText } from "./files.ts";
import type { Note, Site } from "./site.ts";

export const CONFIG = ".codex/config.toml";
const PROFILE = "chaincaps";

/** The user's configs, the project's first, and without our lines. */
export function configLayers(project: string): unknown[] {
  const [own, home] = [join(project, CONFIG), codexHome()];
  const profiles = existsSync(home)
    ? readdirSync(home).filter((name) => name.endsWith(".config.toml"))
    : [];
  return [
    parseSyntax(ownToml(readText(own) ?? "", own), "toml", own).value,
    ...["config.toml", ...profiles].map((name) => peek(join(home, name))),
    peek("/etc/codex/config.toml"),
  ];
}

/** Each sandbox that the user's configs choose, the one that applies by default first. */
function chosenSandboxes(project: string): string[] {
  return configLayers(project)
    .flatMap((config) =>
      ["sandbox_mode", "default_permissions"].map((key) => valueAt(config, [key])),
    )
    .filter((name) => typeof name === "string");
}

/** Codex's sandbox is bubblewrap too, with no privileges left. */
function nests(bwrap: string): boolean {
  const root = ["--ro-bind", "/", "/"];
  const outer = [...root, ...isolation.whole, "--cap-drop", "ALL"];
  const inner = [bwrap, ...root, ...isolation.nested, "/bin/true"];
  return spawnSync(bwrap, [...outer, ...inner], { stdio: "ignore" }).status === 0;
}

/** The folder that holds a program and all that it loads: its packages, or else its checkout. */
function installationOf(program: string): string {
  const folders = upFrom(program);
  return (
    folders.findLast((folder) => basename(folder) === "node_modules") ??
    folders.find((folder) => existsSync(join(folder, "node_modules/@chaincaps"))) ??
    program
  );
}

/** Access by path. It allows nothing that Codex's `workspace-write` does not. */
export function profileOf(site: Site, fence: Fence): Map<string, "read" | "write" | "deny"> {
  const { project, state, launcher } = site;
  const inProject = (paths: readonly string[]) => paths.filter((path) => isWithin(path, project));
  const git = join(project, ".git");
  const hidden = [...fence.hidden, ...(isInGit(project, inProject(fence.hidden)) ? [git] : [])];
  const codex = findProgram("codex", project);
  const programs = [
    ...[codex ?? [], launcher.at(-1) ?? []]
      .flat()
      .map((path) => installationOf(realpathSync(path))),
    join(codexHome(), "packages"),
  ];
  const readable = [...fence.sees, ...toolchainOf(project), ...programs].filter(existsSync);
  const closed = [git, join(project, ".codex"), join(project, ".claude")];
  const readOnly = [
    ...closed,
    ...inProject(fence.readOnly).filter((path) => !closed.some((one) => isWithin(path, one))),
  ];
  // A folder with an entry of its own cannot be moved away with what we protect in it.
  const pinned = inProject(
    [...hidden, ...readOnly].flatMap((path) => upFrom(dirname(path))),
  ).filter((folder) => existsSync(folder) && !readOnly.some((one) => isWithin(folder, one)));
  const writable = fence.writable.includes(project) ? pinned : [];
  return new Map([
    ...[...readable, join(state, "runs"), ...readOnly].map((path) => [path, "read"] as const),
    ...writable.map((path) => [path, "write"] as const),
    ...hidden.map((path) => [path, "deny"] as const),
  ]);
}

export function sandboxSettings(site: Site): { pairs?: [string, string][]; notes?: Note[] } {
  const bwrap = findSandbox(site.project);
  const chosen = chosenSandboxes(site.project);
  const isOff = (name = "") => name.endsWith("danger-full-access");
  if (!bwrap || !site.fence || isOff(chosen[0]) || nests(bwrap)) return {};

  const cause = "Our sandbox cannot start inside Codex's here, as is usual for root.";
  // Ours would override it, and might allow more.
  const own = chosen.find((name) => !isOff(name) && !/^(workspace-write|:workspace)$/.test(name));
  if (own !== undefined) {
    const text =
      `${cause} Your choice of "${own}" stays, so a command runs only if that hides all that ` +
      "the policy hides, or if you let it out of Codex's sandbox.";
    return { notes: [{ is: "warning", text }] };
  }
  const text =
    `${cause} Commands run under Codex's alone, narrowed to the policy. Tests work; git commit, ` +
    "installs and dev servers do not, even with your approval. Run set-up again when a secret " +
    "file is added. As an ordinary user you have none of these limits.";
  const entries = [...profileOf(site, site.fence)].map(([path, access]): [string, string] => [
    `permissions.${PROFILE}.filesystem.${JSON.stringify(path)}`,
    access,
  ]);
  return {
    pairs: [["default_permissions", PROFILE], ...entries],
    notes: [{ is: "warning", text }],
  };
}
