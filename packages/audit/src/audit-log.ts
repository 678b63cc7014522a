import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { type Action, ChainCapsError, type Decision, isChainCapsError } from "@chaincaps/core";
import { Chain } from "./chain.ts";
import type { AuditRecord } from "./format.ts";
import { type ChainKey, chainKey } from "./key.ts";
import { LogFile } from "./log-file.ts";

/** An `onDecision` listener. It throws if it cannot write, and the guard then denies the call. */
export interface AuditLog {
  (decision: Decision): void;
  /** Records an action. A guard that has this log as `onDecision` calls it by itself. */
  readonly onAction?: (action: Action) => void;
  /** Records a guard's policy, if the log last saw another. A guard calls this by itself too. */
  readonly onPolicy?: (action: Action & { readonly action: "policy" }) => void;
  /** Closes the file. Every record is already written, and a later one opens it again. */
  close(): void;
}

export interface AuditLogOptions {
  /** A secret of 32 bytes or more. Without it, nobody can rewrite the log so that it verifies. */
  readonly key?: string | Uint8Array | undefined;
}

/** A file has one key or none, since a line under any other would keep it from ever verifying. */
function open(path: string, key: ChainKey): { file: LogFile; chain: Chain } {
  const file = new LogFile(path);
  const first = file.first();
  if (!first || first.keyedBy === key.id) return { file, chain: new Chain(key) };
  file.close();
  const cure = first.keyedBy
    ? `with ${key.id ? "another" : "a"} key. Give that key, or rename the log to begin a new one`
    : "without a key. Rename it to begin a keyed one";
  throw new ChainCapsError("invalid-input", `The audit log ${path} was begun ${cure}.`);
}

/**
 * Appends each decision to a JSON Lines file before its tool runs, and each action, such as a reset,
 * before it is done. Many processes may share the file, each with a hash chain of its own. Rotate it
 * by renaming it.
 *
 * @example
 * const guard = createGuard({ policy: "policy.yaml", onDecision: auditLog("logs/audit.jsonl") });
 */
export function auditLog(
  path: string | URL,
  options: AuditLogOptions = {},
): AuditLog & Required<Pick<AuditLog, "onAction" | "onPolicy">> {
  const location = typeof path === "string" ? resolve(path) : fileURLToPath(path);
  const key = chainKey(options.key);
  const isKeyed = key.id !== undefined;
  let opened: ReturnType<typeof open> | undefined;
  let policy: string | undefined;

  function close(): void {
    opened?.file.close();
    opened = undefined;
  }

  function withFile<T>(work: (file: LogFile, chain: Chain) => T): T {
    try {
      // A keyed chain goes on in a file that was cut, so that the gap shows.
      if (opened?.file.isRotated(!isKeyed)) close();
      opened ??= open(location, key);
      return work(opened.file, opened.chain);
    } catch (error) {
      if (isChainCapsError(error)) throw error;
      const reason = (error as NodeJS.ErrnoException).code ?? "unknown error";
      const message = `The audit log ${location} cannot be written (${reason}).`;
      throw new ChainCapsError("guard-error", message, { cause: error });
    }
  }

  function append(record: AuditRecord): void {
    withFile((file, chain) =>
      chain.append(record, (line) => file.write(line), isKeyed ? file.othersLines() : []),
    );
  }

  function onPolicy(action: Action & { readonly action: "policy" }): void {
    const previous = policy ?? withFile((file) => file.lastPolicy());
    // A first policy is no change. In a keyed log its line keeps out writers that lack the key.
    if (previous === undefined ? isKeyed : previous !== action.policy)
      append({ ...action, previous });
    policy = action.policy;
  }

  // A path that cannot be written is an error now, and not a denial later.
  withFile(() => undefined);
  return Object.assign((decision: Decision) => append(decision), {
    onAction: append,
    onPolicy,
    close,
  });
}
