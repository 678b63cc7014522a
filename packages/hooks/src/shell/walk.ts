import { lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";

/** Visits all beneath a folder, and goes into the folders for which `visit` says so. */
export function walk(folder: string, visit: (path: string, isFolder: boolean) => boolean): void {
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

export function statOf(path: string) {
  try {
    return lstatSync(path);
  } catch (error) {
    if (/^(ENOENT|ENOTDIR)$/.test((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** No program can set a ctime back. */
export function hasChanged(path: string, since: number): boolean {
  return (statOf(path)?.ctimeMs ?? 0) >= since;
}
