// Where our sandbox cannot start inside a host's, that one is narrowed to a new chat's fence.
import { existsSync, lstatSync, realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { isWithin, upFrom } from "../hosts/paths.ts";
import { hiddenWithGit } from "../shell/git.ts";
import { settingsToClose } from "../shell/settings.ts";
import type { Fence } from "../shell/ticket.ts";
import { toolchainOf } from "../shell/toolchain.ts";
import type { Site } from "./site.ts";

export type Access = "read" | "write" | "deny";

interface Needs {
  /** The host's own, which it starts inside its sandbox. */
  readonly programs?: readonly string[];
  /** More of the project's folders that stay read-only. */
  readonly closed?: readonly string[];
}

/** The folder that holds a program and all that it loads: its packages, or else its checkout. */
function installationOf(program: string): string {
  const folders = upFrom(realpathSync(program));
  return (
    folders.findLast((folder) => basename(folder) === "node_modules") ??
    folders.find((folder) => existsSync(join(folder, "node_modules/@chaincaps"))) ??
    program
  );
}

/** Access by path. The innermost entry decides, and a path under none cannot be read. */
export function profileOf(site: Site, fence: Fence, needs: Needs = {}): Map<string, Access> {
  const { project, state, launcher } = site;
  const inProject = (paths: readonly string[]) => paths.filter((path) => isWithin(path, project));
  const hidden = hiddenWithGit(project, fence.hidden);
  const programs = [...(needs.programs ?? []), ...launcher.slice(-1)].filter(existsSync);
  const isMountable = (path: string) => !lstatSync(path).isSymbolicLink();
  const readable = [...fence.sees, ...toolchainOf(project), ...programs.map(installationOf)];
  const closed = [".codex", ".claude", ...(needs.closed ?? [])].map((name) => join(project, name));
  const readOnly = [
    ...closed,
    ...inProject([site.policyFile]),
    // A host would put an empty file in the place of a missing one, which git cannot bear.
    ...inProject([...fence.readOnly.filter(existsSync), ...settingsToClose([project])]).filter(
      (path) => !closed.some((one) => isWithin(path, one)),
    ),
  ];
  // A folder with an entry of its own cannot be moved away with what we protect in it.
  const pinned = inProject(
    [...hidden, ...readOnly].flatMap((path) => upFrom(dirname(path))),
  ).filter((folder) => existsSync(folder) && !readOnly.some((one) => isWithin(folder, one)));
  const entries = (access: Access, paths: readonly string[]) =>
    paths.map((path) => [path, access] as const);
  return new Map([
    ...entries("read", [...readable.filter(isMountable), join(state, "runs"), ...readOnly]),
    ...entries("write", fence.writable.includes(project) ? pinned : []),
    ...entries("deny", hidden),
  ]);
}
