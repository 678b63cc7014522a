import { existsSync, writeFileSync } from "node:fs";
import { devNull, userInfo } from "node:os";
import { join } from "node:path";
import { UsageError } from "./command.ts";
import { absolutePath, ensureHome, homePath } from "./home.ts";
import { keyFile } from "./key-file.ts";

export interface AuditValues {
  readonly audit?: string | undefined;
  readonly "audit-key"?: string | undefined;
  readonly "no-audit"?: boolean;
}

export function defaultAuditPath(): string {
  return join(homePath(), "audit.jsonl");
}

/** Who is on record for what this process does. */
export function userName(): string | undefined {
  try {
    return userInfo().username;
  } catch {
    // A container may run under a user id that has no name.
    return process.getuid && `uid ${process.getuid()}`;
  }
}

const auditKey = keyFile("audit-key", "CHAINCAPS_AUDIT_KEY_FILE", "Make one with");

export const auditKeyPath = auditKey.pathIn;

/** The text of the key file, without the white space around it. */
export function readAuditKey(values: Pick<AuditValues, "audit-key">): string | undefined {
  return auditKey.textIn(values)?.trim();
}

/** Opens the audit log that the options ask for, if any. */
export async function openAudit(values: AuditValues) {
  if (values["no-audit"]) {
    const other = (["audit", "audit-key"] as const).find((name) => values[name]);
    if (other) throw new UsageError(`--${other} and --no-audit exclude each other.`);
    return undefined;
  }
  const key = readAuditKey(values);
  if (!values.audit) ensureHome();
  const path = values.audit ? absolutePath(values.audit) : defaultAuditPath();
  // Once the log is rotated, one command without its key would begin a file that no hook may write.
  const note = path === defaultAuditPath() ? join(homePath(), "audit-is-keyed") : undefined;
  const wasKeyed = note !== undefined && existsSync(note);
  if (wasKeyed && key === undefined) {
    throw new UsageError(
      "the audit log was begun with a key. Name it with --audit-key or CHAINCAPS_AUDIT_KEY_FILE. " +
        `To do without one, rename the log and remove ${note}.`,
    );
  }
  const log = (await import("@chaincaps/audit")).auditLog(path, { key });
  if (note && !wasKeyed && key !== undefined) writeFileSync(note, "");
  return { path, log };
}

/** The key file to write into a host's settings. A key that does not fit would stop every call. */
export async function usableAuditKey(values: Pick<AuditValues, "audit-key">) {
  const key = readAuditKey(values);
  if (key === undefined) return undefined;
  const { auditLog } = await import("@chaincaps/audit");
  auditLog(existsSync(defaultAuditPath()) ? defaultAuditPath() : devNull, { key }).close();
  return auditKeyPath(values);
}
