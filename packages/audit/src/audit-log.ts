import { closeSync, fstatSync, mkdirSync, openSync, statSync, writeSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { ChainCapsError, type Decision } from "@chaincaps/core";
import { Chain } from "./chain.ts";

/** An `onDecision` listener. It throws if it cannot write, and the guard then denies the call. */
export interface AuditLog {
  (decision: Decision): void;
  /** Closes the file. Every record is already written, and a later one opens it again. */
  close(): void;
}

interface OpenFile {
  readonly descriptor: number;
  readonly inode: number;
  readonly chain: Chain;
  /** The least that the file can hold, unless someone has cut it short. */
  size: number;
  checkedAt: number;
}

/** How long we go on without looking whether the file has been rotated. */
const recheckMs = 250;

function open(path: string): OpenFile {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const descriptor = openSync(path, "a", 0o600);
  const { ino, size } = fstatSync(descriptor);
  return { descriptor, inode: ino, size, chain: new Chain(), checkedAt: performance.now() };
}

function isRotated(path: string, file: OpenFile): boolean {
  const now = performance.now();
  if (now - file.checkedAt < recheckMs) return false;
  file.checkedAt = now;
  const found = statSync(path, { throwIfNoEntry: false });
  return found?.ino !== file.inode || (found.isFile() && found.size < file.size);
}

// One write to a file in append mode, so that the lines of several processes never mix.
function write(file: OpenFile, line: string): void {
  const written = writeSync(file.descriptor, line, null, "latin1");
  file.size += written;
  if (written < line.length) throw Object.assign(new Error("short write"), { code: "ENOSPC" });
}

/**
 * Appends each decision to a JSON Lines file before its tool runs, as a hash chain. Many processes
 * may share the file, each with a chain of its own. Rotate it by renaming it.
 *
 * @example
 * const guard = createGuard({ policy: "policy.yaml", onDecision: auditLog("logs/audit.jsonl") });
 */
export function auditLog(path: string | URL): AuditLog {
  const location = typeof path === "string" ? resolve(path) : fileURLToPath(path);
  let file: OpenFile | undefined;

  function close(): void {
    if (file) closeSync(file.descriptor);
    file = undefined;
  }

  function record(decision?: Decision): void {
    try {
      if (file && isRotated(location, file)) close();
      const current = (file ??= open(location));
      if (decision) current.chain.append(decision, (line) => write(current, line));
    } catch (error) {
      const reason = (error as NodeJS.ErrnoException).code ?? "unknown error";
      const message = `The audit log ${location} cannot be written (${reason}).`;
      throw new ChainCapsError("guard-error", message, { cause: error });
    }
  }

  // A path that cannot be written is an error now, and not a denial later.
  record();
  return Object.assign((decision: Decision) => record(decision), { close });
}
