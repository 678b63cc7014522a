import { ChainCapsError, type Decision } from "@chaincaps/core";
import { type AuditProblem, readEntries } from "./entries.ts";
import type { AuditRecord } from "./format.ts";
import { Lineages } from "./lineages.ts";

interface ReadOptions {
  readonly onProblem?: (problem: AuditProblem) => void;
}

const gap =
  "The record that holds the start of this lineage is missing. From here on, some of this " +
  "conversation's sources are not known.";

/**
 * Like {@link readAuditLog}, and yields the actions too, such as resets.
 *
 * @example
 * for (const record of readAuditRecords("logs/audit.jsonl")) {
 *   if ("action" in record) console.log(record.time, record.action, record.by);
 * }
 */
export function* readAuditRecords(
  path: string | URL,
  options: ReadOptions = {},
): Generator<AuditRecord, void> {
  const report =
    options.onProblem ??
    (({ line, message }: AuditProblem) => {
      throw new ChainCapsError("invalid-input", `${String(path)}:${line}: ${message}`);
    });
  const lineages = new Lineages(path);

  for (const { line, entry } of readEntries(path, report)) {
    if (lineages.isBeyond(line)) return;
    const { chain, sequence, keyedBy, after, hash, inherits, ...record } = entry;
    if ("action" in record) {
      if (record.action === "reset") lineages.noteReset(record.conversation);
      yield record;
    } else {
      const decision = Object.assign(record, { version: 1 } as const);
      yield lineages.complete(decision, entry, line, () => report({ line, message: gap }));
    }
  }
}

/**
 * Yields the decisions of a log, one at a time, each with its whole lineage. It checks no hashes.
 * A line that cannot be read is an error, unless `onProblem` takes it; reading then goes on, and a
 * decision whose lineage needed that line has `lostSources`.
 *
 * @example
 * for (const decision of readAuditLog("logs/audit.jsonl")) {
 *   if (decision.verdict === "deny") console.log(decision.tool, decision.code);
 * }
 */
export function* readAuditLog(
  path: string | URL,
  options: ReadOptions = {},
): Generator<Decision, void> {
  for (const record of readAuditRecords(path, options)) if (!("action" in record)) yield record;
}
