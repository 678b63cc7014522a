import { ChainCapsError, type Decision, type Source } from "@chaincaps/core";
import { type AuditProblem, readEntries } from "./entries.ts";

/**
 * Yields the decisions of a log, one at a time, each with its whole lineage. It checks no hashes.
 * A line that cannot be read is an error, unless `onProblem` takes it; reading then goes on.
 *
 * @example
 * for (const decision of readAuditLog("logs/audit.jsonl")) {
 *   if (decision.verdict === "deny") console.log(decision.tool, decision.code);
 * }
 */
export function* readAuditLog(
  path: string | URL,
  options: { readonly onProblem?: (problem: AuditProblem) => void } = {},
): Generator<Decision, void> {
  const report =
    options.onProblem ??
    (({ line, message }: AuditProblem) => {
      throw new ChainCapsError("invalid-input", `${String(path)}:${line}: ${message}`);
    });
  const bases = new Map<string, { sequence: number | undefined; lineage: readonly Source[] }>();

  for (const { line, entry } of readEntries(path, report)) {
    const { chain, sequence, hash, inherits, ...decision } = entry;
    const key = `${chain ?? ""} ${decision.conversation}`;
    let { lineage } = decision;
    if (inherits) {
      const base = bases.get(key);
      if (base?.sequence !== inherits.sequence || base.lineage.length < inherits.count) {
        report({ line, message: "The record that holds the start of this lineage is missing." });
        continue;
      }
      const unchanged = lineage.length === 0 && inherits.count === base.lineage.length;
      lineage = unchanged ? base.lineage : base.lineage.slice(0, inherits.count).concat(lineage);
    }
    if (decision.lineage.length > 0) bases.set(key, { sequence, lineage });
    yield { ...decision, lineage };
  }
}
