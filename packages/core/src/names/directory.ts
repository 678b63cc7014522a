import { ChainCapsError } from "../errors.ts";
import type { FileAccess } from "../files.ts";
import { limits } from "../limits.ts";
import { foldCase } from "../scope/fold.ts";
import { literalPrefix, type Path } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { NO_ALIASES, type Target } from "../scope/target.ts";
import { resolvePath } from "./file.ts";
import { joinPath } from "./file-path.ts";
import { isFirmlink } from "./firmlinks.ts";

/**
 * Visits what exists of a local region. Returns what it leads to without holding: the targets of
 * links, and folders that could not be listed, which count as whole regions.
 */
export function walkRegion(
  { region, found }: Target,
  files: FileAccess,
  visit: (entry: Region) => void,
): Target[] {
  const beyond: Target[] = [];
  const root = literalPrefix(region.path);
  const depth = region.path.includes(null) ? Infinity : region.path.length;
  const directories = found === "directory" ? [root] : [];
  let count = 0;
  const offer = (path: readonly string[]) => {
    const entry = new Region("file", path);
    if (region.touches(entry)) visit(entry);
  };
  offer(root);
  for (let directory = directories.pop(); directory; directory = directories.pop()) {
    let entries: ReturnType<FileAccess["list"]> = [];
    try {
      entries = files.list(joinPath(directory, files.windows));
    } catch {
      beyond.push({ region: new Region("file", [...directory, null]), aliases: NO_ALIASES });
    }
    if ((count += entries.length) > limits.directoryEntries) {
      const message = `The directory holds more than ${limits.directoryEntries} entries.`;
      throw new ChainCapsError("limit-exceeded", message);
    }
    for (const { name, type } of entries) {
      const path = [...directory, files.windows ? foldCase(name) : name];
      offer(path);
      if (type === "link" || (type === "directory" && isFirmlink(path, files)))
        beyond.push(...linkTargets(path, files));
      else if (type === "directory" && path.length < depth) directories.push(path);
    }
  }
  return beyond;
}

function linkTargets(parts: readonly string[], files: FileAccess): Target[] {
  try {
    return resolvePath({ parts, windows: files.windows }, files)
      .filter((target) => target.found !== undefined)
      .map((target) => (target.found === "directory" ? andBeneath(target) : target));
  } catch {
    // Where a link leads is unknown, so it may lead to any file.
    return [{ region: Region.whole("file"), aliases: NO_ALIASES }];
  }
}

export function andBeneath<T extends Target>(target: T): T {
  const aliases = target.aliases.map((alias) => alias.andBeneath());
  return { ...target, region: target.region.andBeneath(), aliases };
}

/**
 * Whether a rule names something beneath a path that is not on this disk, which shows it to be a
 * folder. A `*` in its place shows that only if its name has no extension.
 */
export function showsFolder(rule: Region, path: Region): boolean {
  const depth = path.path.length;
  if (rule.kind !== "file" || rule.path.length <= depth || rule.path.slice(0, depth).includes(null))
    return false;
  const name = path.path.at(-1);
  const isSpelled = typeof rule.path[depth - 1] === "string";
  if (!isSpelled && typeof name === "string" && /.\.\w+$/.test(name)) return false;
  return rule.touches(path.andBeneath());
}

/** Whether an exception touches what exists of a local folder, once that is put at `root`. */
export function touchesEntries(
  taken: Region,
  folder: Target,
  root: Path,
  files: FileAccess,
): boolean {
  if (!taken.touches(folder.region.withPath([...root, null]))) return false;
  const depth = literalPrefix(folder.region.path).length;
  let touched = false;
  walkRegion(andBeneath(folder), files, (entry) => {
    touched ||= taken.touches(entry.withPath([...root, ...entry.path.slice(depth)]));
  });
  return touched;
}
