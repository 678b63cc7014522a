// A host or git obeys the settings in whichever folder it is started, so those at any depth are
// protected. A mount protects only what exists, so what a command makes is put out of use afterwards.
import { readdirSync, readFileSync, renameSync } from "node:fs";
import { isSetting, isWithin } from "../hosts/paths.ts";
import { hasChanged, statOf, walk } from "./walk.ts";

export interface Guarded {
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
  /** Those of `readOnly` that did not exist. */
  readonly absent: readonly string[];
  readonly since: number;
}

/** The lines that `git init` and `git clone` write, none of which names a program. */
const plainGitLine =
  /^(\[(core|user|(remote|branch) "[\w./-]+")\]|\t(repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|name|email|fetch|remote|merge) = [^\\\r]*|\turl = (https:|\/)[^\\\r]*|)$/;

function settingsIn(roots: readonly string[], skips: (path: string) => boolean): string[] {
  const found: string[] = [];
  for (const root of roots)
    walk(root, (path, isFolder) => {
      if (skips(path) || path.endsWith("/.git/objects")) return false;
      // A file of this name points git to a repository elsewhere.
      const isOne = isSetting(path.slice(root.length)) && !(isFolder && path.endsWith("/.git"));
      if (isOne) found.push(path);
      return !isOne;
    });
  return found;
}

/** Not those that packages ship, as an install must be able to remove them. */
export function settingsToClose(writable: readonly string[]): string[] {
  return settingsIn(writable, (path) => path.endsWith("/node_modules"));
}

function isInForce(path: string, since: number): boolean {
  const found = statOf(path);
  if (found?.isDirectory()) {
    const from = hasChanged(path, since) ? 0 : since;
    return readdirSync(path).some((name) => isInForce(`${path}/${name}`, from));
  }
  if (!found?.size || found.ctimeMs < since || /\/\.git\/hooks\/[^/]+\.sample$/.test(path))
    return false;
  if (!found.isFile() || !path.endsWith("/.git/config")) return true;
  return readFileSync(path, "utf8")
    .split("\n")
    .some((line) => !plainGitLine.test(line));
}

/** Renames the settings that have been made or changed, and returns their paths. */
export function setAside({ writable, readOnly, absent, since }: Guarded): string[] {
  const closed = new Set(readOnly.filter((path) => !absent.includes(path)));
  const open = absent.filter((path) => ![...closed].some((folder) => isWithin(path, folder)));
  const all = new Set([...settingsIn(writable, (path) => closed.has(path)), ...open]);
  return [...all].filter((path) => {
    if (!isInForce(path, since)) return false;
    renameSync(path, `${path}.set-aside-by-chaincaps-${Date.now()}`);
    return true;
  });
}
