// What a command has changed on the disk.
import { lstatSync, readdirSync, renameSync } from "node:fs";
import { join } from "node:path";

/** Visits all beneath a folder, and goes into the folders for which `visit` says so. */
function walk(folder: string, visit: (path: string, isFolder: boolean) => boolean): void {
  let entries;
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    // One that cannot be listed is hidden from commands, and a file in it is found by its own label.
    visit(folder, false);
    return;
  }
  for (const entry of entries) {
    const path = join(folder, entry.name);
    if (visit(path, entry.isDirectory()) && entry.isDirectory()) walk(path, visit);
  }
}

const statOf = (path: string) => lstatSync(path, { throwIfNoEntry: false });
const identityOf = (path: string) => `${statOf(path)?.ino ?? 0} ${path}`;

/** The folders that there are. One that is moved keeps the times of all that is in it. */
export function foldersIn(roots: readonly string[]): string[] {
  const folders: string[] = [];
  for (const root of roots)
    walk(root, (path, isFolder) => isFolder && folders.push(identityOf(path)) > 0);
  return folders;
}

/** The files that have changed, and the folders that are new in their place. No program can set a ctime back. */
export function changedSince(roots: readonly string[], since: number, before: ReadonlySet<string>) {
  const changed = new Set<string>();
  const visit = (path: string, isFolder: boolean) => {
    const isSame = isFolder ? before.has(identityOf(path)) : (statOf(path)?.ctimeMs ?? 0) < since;
    // One label serves all of a repository's objects.
    if (!isSame) changed.add(path.replace(/(?<=\/\.git)\/.*/s, ""));
    return isSame;
  };
  for (const root of roots) walk(root, visit);
  return [...changed];
}

/** A mount can protect only what exists, so a setting that a command has made is put out of use. */
export function setAside(paths: readonly string[]): string[] {
  const made = paths.filter(statOf);
  for (const path of made) renameSync(path, `${path}.set-aside-by-chaincaps-${Date.now()}`);
  return made;
}
