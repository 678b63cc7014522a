// What a command has changed on the disk.
import { dirname } from "node:path";
import { upFrom } from "../hosts/paths.ts";
import { hasChanged, statOf, walk } from "./walk.ts";

/** Past this many changes beneath it, a folder gets one label for them all. */
const MOST_IN_FOLDER = 100;

const identityOf = (path: string) => `${statOf(path)?.ino ?? 0} ${path}`;

/** The folders that there are. One that is moved keeps the times of all that is in it. */
export function foldersIn(roots: readonly string[]): string[] {
  const folders: string[] = [];
  for (const root of roots)
    walk(root, (path, isFolder) => isFolder && folders.push(identityOf(path)) > 0);
  return folders;
}

/** Never the root itself, or a formatter's run would label all that is ever put there. */
function gathered(folder: string, changed: readonly string[], isRoot: boolean): string[] {
  const childOf = (path: string) => upFrom(path).find((one) => dirname(one) === folder) ?? path;
  const paths = [...Map.groupBy(changed, childOf)].flatMap(([child, beneath]) =>
    beneath.length > MOST_IN_FOLDER ? gathered(child, beneath, false) : beneath,
  );
  return paths.length > MOST_IN_FOLDER && !isRoot ? [folder] : paths;
}

/** The files that have changed, and the folders that are new in their place. */
export function changedSince(root: string, since: number, before: ReadonlySet<string>): string[] {
  const changed = new Set<string>();
  walk(root, (path, isFolder) => {
    const isSame = isFolder ? before.has(identityOf(path)) : !hasChanged(path, since);
    // One label serves all of a repository's objects.
    if (!isSame) changed.add(path.replace(/(?<=\/\.git)\/.*/s, ""));
    return isSame;
  });
  return gathered(root, [...changed], true);
}
