import { foldCase } from "../scope/fold.ts";
import { GLOBSTAR, STAR } from "../scope/glob.ts";
import { AmbiguousScope, type ScopeContext } from "./context.ts";

/** An absolute path, split, with its `..` still in place. A drive or share is its first part. */
export interface SplitPath {
  readonly parts: readonly string[];
  readonly windows: boolean;
}

const windowsRoot = /^(?:[a-z]:[\\/]|\\\\)/i;

export function isAbsolutePath(path: string): boolean {
  return path.startsWith("/") || windowsRoot.test(path);
}

/** Not relative to every tool: a URI, or what starts with a quote, a drive or a variable. */
const unclearStart = /^[a-z][a-z\d+.-]*:\/|^[a-z]:|^["'\\]|^\$[{A-Z_]|^%\w+%/i;

/** The paths that a tool may open when it resolves `path` against `folder`. */
export function pathsFrom(folder: string, path: string): string[] {
  if (windowsRoot.test(path) && windowsRoot.test(folder)) return [path];
  // Alone it is refused for its padding, which the folder before it would hide.
  if (path.trim() !== path) return [path];
  // Some tools let such a path replace the folder, and others append it all the same.
  const mayReplace = /^[/~]/.test(path) || unclearStart.test(path);
  return [...(mayReplace ? [path] : []), `${folder}/${path}`];
}

function checkWindowsName(name: string): void {
  if (name === "..") return;
  if (/[. ]$|:|~\d/.test(name)) {
    throw new AmbiguousScope("has a stream, a short name, or a trailing dot or space");
  }
  if (/^(con|prn|aux|nul|com\d|lpt\d)(\.|$)/i.test(name))
    throw new AmbiguousScope("names a device");
}

function splitWindows(path: string): SplitPath {
  const plain = path
    .replaceAll("\\", "/")
    .replace(/^\/\/\?\/unc\//i, "//")
    .replace(/^\/\/\?\/(?=[a-z]:\/)/i, "");
  const [root] = /^(?:[a-z]:(?=\/)|\/\/[^/?.][^/]*\/[^/$]+(?=\/|$))/i.exec(plain) ?? [];
  if (root === undefined)
    throw new AmbiguousScope("has no drive, or names a device or hidden share");
  const names = splitNames(plain.slice(root.length));
  names.forEach(checkWindowsName);
  // Another system would take the drive for a folder, and climb out of it.
  let depth = 0;
  if (names.some((name) => (depth += name === ".." ? -1 : 1) < 0))
    throw new AmbiguousScope("climbs above its drive");
  return { parts: [root, ...names].map(foldCase), windows: true };
}

function splitNames(path: string): string[] {
  return path.split("/").filter((name) => name !== "" && name !== ".");
}

function absolute(path: string, { kinds, files }: ScopeContext): string {
  if (path.startsWith("~")) {
    if (!/^~([\\/]|$)/.test(path)) throw new AmbiguousScope("starts with another user's home");
    if (files === undefined) throw new AmbiguousScope("starts with ~, and no home is known here");
    return files.home + path.slice(1);
  }
  const base = kinds.get("file")?.base;
  if (windowsRoot.test(path) && files?.windows === false && base?.startsWith("/") === true) {
    throw new AmbiguousScope("is absolute on Windows but relative here");
  }
  if (isAbsolutePath(path)) return path;
  if (unclearStart.test(path)) {
    throw new AmbiguousScope(
      "is a URI, or starts with a quote, a drive or a variable",
      "Write an absolute path.",
    );
  }
  if (base === undefined) {
    throw new AmbiguousScope(
      "is a relative path, and the policy declares no base",
      'Write an absolute path, start with "**/" for any folder, or set kinds.file.base.',
    );
  }
  return `${absolute(base, { kinds: new Map(), files })}/${path}`;
}

export function splitPath(scope: string, context: ScopeContext): SplitPath {
  if (scope.trim() !== scope) throw new AmbiguousScope("is padded with spaces");
  const windows = context.files?.windows === true;
  if (scope.startsWith(GLOBSTAR)) {
    const parts = splitNames(scope.replaceAll("\\", "/"));
    return { parts, windows };
  }
  const path = absolute(scope, context);
  if (!windows && windowsRoot.test(path) && path.includes("\\") && path.split("/").includes("..")) {
    throw new AmbiguousScope("has a .. that climbs by another distance on Windows than here");
  }
  if (windows || windowsRoot.test(path)) return splitWindows(path);
  if (path.includes("\\")) throw new AmbiguousScope("has a backslash", "Separate folders with /.");
  const parts = splitNames(path);
  const wild = parts.findIndex((part) => part.includes(STAR));
  if (wild >= 0 && parts.includes("..", wild)) throw new AmbiguousScope("has .. after a wildcard");
  return { parts, windows };
}

export function joinPath(parts: readonly string[], windows: boolean): string {
  if (!windows) return `/${parts.join("/")}`;
  return parts.length === 1 ? `${parts.join()}/` : parts.join("/");
}
