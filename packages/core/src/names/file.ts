import type { FileAccess, FileEntry } from "../files.ts";
import { foldCase, isAscii } from "../scope/fold.ts";
import { STAR, toSegment } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { NO_ALIASES, type Target } from "../scope/target.ts";
import { memo } from "../text/values.ts";
import { AmbiguousScope, type ScopeContext } from "./context.ts";
import { isAbsolutePath, joinPath, splitPath, type SplitPath } from "./file-path.ts";
import { isDataVolume, isFirmlink } from "./firmlinks.ts";

const MAX_LINKS = 40;

function fileRegion(parts: readonly string[]): Region {
  return new Region("file", parts.map(toSegment));
}

function withoutDotDot(parts: readonly string[], windows: boolean): string[] {
  const plain: string[] = [];
  for (const part of parts) {
    if (part !== "..") plain.push(part);
    else if (plain.length > Number(windows)) plain.pop();
  }
  return plain;
}

function ask<T>(question: () => T): T {
  try {
    return question();
  } catch {
    throw new AmbiguousScope("is a path that cannot be resolved");
  }
}

function inspect(files: FileAccess, parts: readonly string[]): FileEntry | undefined {
  const path = joinPath(parts, files.windows);
  if (path === "/proc/self" || path === "/proc/thread-self") {
    throw new AmbiguousScope("means something else in each process");
  }
  return ask(() => files.inspect(path));
}

/** What is at a path, with a firmlink shown as the link that it is. `next` is the name after it. */
function entryAt(files: FileAccess, parts: readonly string[], next = STAR): FileEntry | undefined {
  const entry = inspect(files, parts);
  if (entry?.type !== "directory") return entry;
  const isRoot = isDataVolume(parts) && next.includes(STAR);
  const isLink = isRoot || ask(() => isFirmlink(parts, files));
  return isLink ? { type: "link", target: joinPath(parts.slice(3), false) } : entry;
}

/** Directories' entries by their normal form, kept until the code that is running yields. */
const listings = new WeakMap<FileAccess, Map<string, Map<string, string[]>>>();

function entriesByForm(directory: string, files: FileAccess): Map<string, string[]> {
  const known = listings.get(files) ?? new Map<string, Map<string, string[]>>();
  if (!listings.has(files)) {
    listings.set(files, known);
    void Promise.resolve().then(() => listings.delete(files));
  }
  return memo(known, directory, () => {
    const byForm = new Map<string, string[]>();
    for (const { name } of ask(() => files.list(directory)))
      memo(byForm, name.normalize("NFC"), () => []).push(name);
    return byForm;
  });
}

/** Entries that differ from `name` in Unicode form alone. Some servers open those in its place. */
function twinsOf(name: string, directory: readonly string[], files: FileAccess): string[] {
  // These are the ASCII characters to which others normalise.
  if (isAscii(name) && !/[K;`]/.test(name)) return [];
  const entries = entriesByForm(joinPath(directory, files.windows), files);
  return entries.get(name.normalize("NFC"))?.filter((other) => other !== name) ?? [];
}

function linkParts(target: string, directory: readonly string[], files: FileAccess): string[] {
  if (files.windows) {
    const path = isAbsolutePath(target) ? target : `${joinPath(directory, true)}/${target}`;
    return [...splitPath(path, { kinds: new Map(), files }).parts];
  }
  const names = target.split("/").filter((name) => name !== "" && name !== ".");
  if (target.includes(STAR)) throw new AmbiguousScope("is a path that cannot be resolved");
  return target.startsWith("/") ? names : [...directory, ...names];
}

/** Walks the path as the OS would, and notes how it was spelled before each link. */
function follow(parts: readonly string[], files: FileAccess, before: readonly Region[]): Target[] {
  if (before.length > MAX_LINKS) throw new AmbiguousScope("goes through too many links");
  const real: string[] = [];
  const twins: Target[] = [];
  let found: Target["found"] = "directory";
  for (const [at, part] of parts.entries()) {
    if (part.includes(STAR)) {
      real.push(...parts.slice(at));
      break;
    }
    if (part === "..") {
      if (real.length > Number(files.windows)) real.pop();
      found = inspect(files, real) && "directory";
      continue;
    }
    const inDirectory: boolean = found === "directory";
    const entry: FileEntry | undefined = inDirectory
      ? entryAt(files, [...real, part], parts[at + 1])
      : undefined;
    if (entry?.type === "link" || (entry === undefined && inDirectory)) {
      const rest = parts.slice(at + 1);
      const via = (start: readonly string[]) => {
        const spelled = fileRegion(withoutDotDot(parts, files.windows));
        return follow([...start, ...rest], files, [...before, spelled]);
      };
      if (entry !== undefined) {
        if (before.length === 0 && rest.includes(".."))
          throw new AmbiguousScope("has .. after a link");
        return [...via(linkParts(entry.target, real, files)), ...twins];
      }
      for (const twin of twinsOf(part, real, files)) twins.push(...via([...real, twin]));
    }
    found = entry?.type;
    real.push(part);
  }
  return [{ region: fileRegion(real), aliases: before, found }, ...twins];
}

/** What is at a path that is already split, such as an entry found in a directory. */
export function resolvePath(
  { parts, windows }: SplitPath,
  files: FileAccess | undefined,
): Target[] {
  if (parts[0]?.includes(STAR) === true) {
    return [{ region: fileRegion(windows ? parts.map(foldCase) : parts), aliases: NO_ALIASES }];
  }
  if (files?.windows === windows) return follow(parts, files, NO_ALIASES);
  return [{ region: fileRegion(withoutDotDot(parts, windows)), aliases: NO_ALIASES }];
}

/** The file that the OS would open, and any that a lenient server might open in its place. */
export function canonicalFiles(scope: string, context: ScopeContext): Target[] {
  return resolvePath(splitPath(scope, context), context.files);
}
