// What set-up did in a project, kept in the state directory so that it can be undone.
import { createHash } from "node:crypto";
import { mkdirSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { ChainCapsError } from "@chaincaps/core";
import type { HostName } from "../hosts/host.ts";
import type { Setting } from "./edits/edit.ts";
import { valueAt } from "../event.ts";
import { peek, writeText } from "./files.ts";

export interface FileReceipt {
  /** The file without us, if there is one without us. */
  readonly original?: string | undefined;
  readonly written: string;
  readonly owned: readonly Setting[];
  readonly madeFolder: boolean;
}

export interface Receipt {
  /** 2 with a key's file, which a release that does not know it would take out of the hooks. */
  readonly version: 1 | 2;
  readonly auditKey?: string | undefined;
  readonly storeKey?: string | undefined;
  readonly hosts: readonly HostName[];
  readonly policyFile?: string;
  readonly inShadow?: readonly HostName[];
  /** By path. */
  readonly files: Readonly<Record<string, FileReceipt | undefined>>;
}

function pathOf(state: string, project: string): string {
  const name = createHash("sha256").update(project).digest("hex").slice(0, 32);
  return join(state, "setups", `${name}.json`);
}

/** Without one, our hooks are still known by their command. */
export function readReceipt(state: string, project: string): Receipt {
  const path = pathOf(state, project);
  const stored = peek(path);
  if (stored === undefined) return { version: 1, hosts: [], files: {} };
  const version = valueAt(stored, ["version"]);
  if (version === 1 || version === 2) return stored as Receipt;
  throw new ChainCapsError("invalid-input", `${path} is from a newer ChainCaps. Use that one.`);
}

export function writeReceipt(state: string, project: string, receipt: Receipt): void {
  const path = pathOf(state, project);
  if (receipt.hosts.length === 0) return rmSync(path, { force: true });
  // It holds copies of settings, which may hold keys.
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const version = (receipt.auditKey ?? receipt.storeKey) ? 2 : 1;
  writeText(path, JSON.stringify({ ...receipt, version }), 0o600);
}
