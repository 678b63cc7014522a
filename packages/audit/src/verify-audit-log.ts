import { type AuditProblem, readEntries } from "./entries.ts";
import { linkHash, withoutHash } from "./format.ts";

export interface AuditVerification {
  /** True if there are no problems and no missing heads. */
  readonly intact: boolean;
  readonly records: number;
  /** Keep each `head` somewhere else: only that can show a log that was cut off or made anew. */
  readonly chains: readonly {
    readonly id: string;
    readonly length: number;
    readonly head: string;
  }[];
  readonly problems: readonly AuditProblem[];
  /** Those of the given `heads` that no record has. */
  readonly missingHeads: readonly string[];
}

function describeGap(last: number, found: number): string {
  if (found <= last) return `Record ${found} comes after record ${last}`;
  if (found === last + 2) return `Record ${last + 1} is missing`;
  return `Records ${last + 1} to ${found - 1} are missing`;
}

/**
 * Checks every hash chain of a log for records that were changed, removed, added or reordered.
 * `heads` are hashes from an earlier check, which must all still be there.
 *
 * @example
 * const { intact, problems } = verifyAuditLog("logs/audit.jsonl");
 * if (!intact) console.error(problems);
 */
export function verifyAuditLog(
  path: string | URL,
  options: { readonly heads?: readonly string[] } = {},
): AuditVerification {
  const problems: AuditProblem[] = [];
  const chains = new Map<string, { id: string; length: number; head: string }>();
  const missing = new Set(options.heads);
  let records = 0;

  for (const { line, text, entry } of readEntries(path, (problem) => problems.push(problem))) {
    const { chain: id, sequence, hash } = entry;
    records++;
    if (id === undefined || sequence === undefined || hash === undefined) {
      problems.push({ line, message: "This record is in no chain." });
      continue;
    }
    const { length, head } = chains.get(id) ?? { length: 0, head: "" };
    if (sequence !== length + 1) {
      problems.push({ line, message: `${describeGap(length, sequence)} in chain ${id}.` });
    } else if (linkHash(head, withoutHash(text)) === hash) missing.delete(hash);
    else problems.push({ line, message: "This record, or the one before it, was changed." });
    // Going on from the stated hash reports one edit once, and not on every later line.
    if (sequence > length) chains.set(id, { id, length: sequence, head: hash });
  }
  return {
    intact: problems.length === 0 && missing.size === 0,
    records,
    chains: [...chains.values()],
    problems,
    missingHeads: [...missing],
  };
}
