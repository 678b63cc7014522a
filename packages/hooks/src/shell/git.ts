import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isWithin, upFrom } from "../hosts/paths.ts";
import { findProgram } from "./toolchain.ts";

/** What git prints, unless there is no repository or it cannot be asked. */
function git(project: string, ...args: string[]): string | undefined {
  if (!existsSync(join(project, ".git"))) return undefined;
  const program = findProgram("git", project) ?? "git";
  const options = ["-c", "core.fsmonitor=false", "-c", "log.showSignature=false", "-C", project];
  const ran = spawnSync(program, [...options, ...args], { encoding: "utf8", maxBuffer: Infinity });
  return ran.status === 0 ? ran.stdout : undefined;
}

const names = (output = "") => [...new Set(output.split("\0").filter(Boolean))];

/** Relative to the project. */
export function trackedFiles(project: string): string[] {
  return names(git(project, "ls-files", "-z"));
}

/** Every path that some commit has added, relative to the project. */
export function committedFiles(project: string): string[] {
  const added = ["--diff-filter=A", "--no-renames", "--name-only", "--format=", "-z"];
  return names(git(project, "log", "--all", "--reflog", "--root", ...added));
}

/** The list of ignored files that is not shared with the team. */
export function excludeFile(project: string): string | undefined {
  const path = git(project, "rev-parse", "--git-path", "info/exclude")?.trimEnd();
  return path && resolve(project, path);
}

/** Tests for the paths without which the project is not whole: the repository, and what it tracks. */
export function partOfRepository(project: string): (path: string) => boolean {
  let parts: Set<string> | undefined;
  const list = () =>
    [".git", ...trackedFiles(project)].flatMap((name) => upFrom(join(project, name)));
  return (path) => (parts ??= new Set(list())).has(path);
}

/** A repository shows every file that was ever committed, so it is hidden with any of them. */
export function hiddenWithGit(project: string, hidden: readonly string[]): string[] {
  const [folder, paths] = [join(project, ".git"), hidden.filter((path) => isWithin(path, project))];
  // One that cannot be asked may hold anything.
  const holdsOne = (command: string[]) =>
    git(project, "--literal-pathspecs", ...command, "--", ...paths) !== "";
  const asks = [["ls-files"], ["rev-list", "--all", "--reflog", "-1"]];
  const isHidden = paths.length > 0 && existsSync(folder) && asks.some(holdsOne);
  return [...hidden, ...(isHidden ? [folder] : [])];
}
