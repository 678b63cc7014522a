import { ChainCapsError } from "./errors.ts";
import { limits } from "./limits.ts";

/** What is at a path, without following a link in its last component. */
export type FileEntry =
  { readonly type: "file" | "directory" } | { readonly type: "link"; readonly target: string };

/** The guard's view of the file system on which the tools work. Paths are absolute. */
export interface FileAccess {
  readonly windows: boolean;
  /** What `~` stands for. */
  readonly home: string;
  /** What `~` stands for in a call's arguments, if the tools run with another home. */
  readonly toolHome?: string;
  /** Against this, a relative path to a policy file is resolved. */
  cwd(): string;
  /** The project's folder, if a launcher runs the program in another. A policy file may be there. */
  project?(): string | undefined;
  /** Undefined if nothing is there. Throws if that cannot be known. */
  inspect(path: string): FileEntry | undefined;
  list(directory: string): { readonly name: string; readonly type: FileEntry["type"] }[];
  read(path: string): Uint8Array;
}

/**
 * Looks a built-in module up without importing it, so that the core bundles for edge runtimes.
 * @internal
 */
export const builtin: NodeJS.Process["getBuiltinModule"] | undefined = (
  globalThis as { process?: Partial<NodeJS.Process> }
).process?.getBuiltinModule;

interface TypedEntry {
  isSymbolicLink(): boolean;
  isDirectory(): boolean;
}

function typeOf(entry: TypedEntry): FileEntry["type"] {
  if (entry.isSymbolicLink()) return "link";
  return entry.isDirectory() ? "directory" : "file";
}

/** `mastra dev` and `mastra start` run their server in a folder of their own choosing. */
function mastraProject(): string | undefined {
  const entry = /^(.+)([\\/]\.mastra)[\\/]output[\\/]index\.mjs$/.exec(process.argv[1] ?? "");
  if (!entry) return undefined;
  // The variable alone would not do, as the server's children inherit it. `dev` adds `.mastra` to it.
  const [, root = "", suffix = ""] = entry;
  const told = process.env.MASTRA_PROJECT_ROOT;
  return told === root || told === root + suffix ? root : undefined;
}

/**
 * Reads a file, or with 0 standard input. Past `limit` it throws `limit-exceeded` and reads no
 * further, so a pipe or device that never ends is refused too.
 */
export function readWhole(file: string | 0, limit: number = limits.inputBytes): Buffer {
  const fs = builtin?.("node:fs");
  if (!fs) throw new ChainCapsError("unsupported", "This runtime has no files.");
  const descriptor = file === 0 ? file : fs.openSync(file, "r");
  try {
    const { size } = fs.fstatSync(descriptor);
    const chunks: Buffer[] = [];
    const buffer = Buffer.allocUnsafe(65_536);
    for (let total = 0; Math.max(size, total) <= limit;) {
      const length = fs.readSync(descriptor, buffer);
      if (length === 0) return Buffer.concat(chunks);
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      total += length;
    }
  } finally {
    if (file !== 0) fs.closeSync(descriptor);
  }
  const name = file === 0 ? "Standard input" : file;
  throw new ChainCapsError("limit-exceeded", `${name} is larger than ${limit / 2 ** 20} MiB.`);
}

/** The runtime's own files, where it has any. */
export function localFiles(): FileAccess | undefined {
  const fs = builtin?.("node:fs");
  const os = builtin?.("node:os");
  if (fs?.lstatSync === undefined || os === undefined) return undefined;
  return {
    windows: process.platform === "win32",
    get home() {
      return os.homedir();
    },
    cwd: () => process.cwd(),
    project: mastraProject,
    inspect(path) {
      try {
        const stats = fs.lstatSync(path, { throwIfNoEntry: false });
        const type = stats && typeOf(stats);
        if (type === "link") return { type, target: fs.readlinkSync(path) };
        return type && { type };
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
        throw error;
      }
    },
    list: (directory) =>
      fs
        .readdirSync(directory, { withFileTypes: true })
        .map((entry) => ({ name: entry.name, type: typeOf(entry) })),
    read: (path) => readWhole(path, limits.policyBytes),
  };
}
