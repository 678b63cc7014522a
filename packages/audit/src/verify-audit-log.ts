import { type AuditProblem, readEntries } from "./entries.ts";
import { shortHash, withoutHash } from "./format.ts";
import { chainKey } from "./key.ts";

export interface AuditVerification {
  /** True if there are no problems and no missing heads. */
  readonly intact: boolean;
  /** The log is keyed and no key was given, so nothing is known of its keyed records. */
  readonly needsKey?: true;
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

function describeKey(found: string | undefined, given: string | undefined): string {
  if (given === undefined) return "The log is keyed, and cannot be verified without its key.";
  return found === undefined
    ? "This record is not keyed, so anyone could have written it."
    : "This record was written with another key.";
}

/** The hashes of the latest lines. A line names only those just before it. */
class Recent {
  #older = new Set<string>();
  #newer = new Set<string>();

  add(hash: string): void {
    if (this.#newer.size >= 100_000) [this.#older, this.#newer] = [this.#newer, new Set()];
    this.#newer.add(hash);
  }

  has(hash: string): boolean {
    return this.#newer.has(hash) || this.#older.has(hash);
  }
}

/**
 * Checks every hash chain of a log for records that were changed, removed, added or reordered.
 * `heads` are hashes from an earlier check, which must all still be there. With `key`, every
 * record must have been written with it.
 *
 * @example
 * const { intact, problems } = verifyAuditLog("logs/audit.jsonl");
 * if (!intact) console.error(problems);
 */
export function verifyAuditLog(
  path: string | URL,
  options: {
    readonly heads?: readonly string[];
    readonly key?: string | Uint8Array | undefined;
  } = {},
): AuditVerification {
  const problems: AuditProblem[] = [];
  const chains = new Map<string, { id: string; length: number; head: string }>();
  const missing = new Set(options.heads);
  const key = chainKey(options.key);
  const recent = new Recent();
  const otherKeys = new Set<string | undefined>();
  let records = 0;

  for (const { line, text, entry } of readEntries(path, (problem) => problems.push(problem))) {
    const { chain: id, sequence, keyedBy, after = [], hash } = entry;
    records++;
    if (id === undefined || sequence === undefined || hash === undefined) {
      problems.push({ line, message: "This record is in no chain." });
      continue;
    }
    const { length, head } = chains.get(id) ?? { length: 0, head: "" };
    const lost = after.filter((earlier) => !recent.has(earlier));
    if (keyedBy !== key.id) {
      const message = `${describeKey(keyedBy, key.id)} Later records like it are not listed.`;
      if (!otherKeys.has(keyedBy)) problems.push({ line, message });
      otherKeys.add(keyedBy);
    } else if (sequence !== length + 1) {
      problems.push({ line, message: `${describeGap(length, sequence)} in chain ${id}.` });
    } else if (key.link(head, withoutHash(text)) !== hash) {
      problems.push({ line, message: "This record, or the one before it, was changed." });
    } else {
      missing.delete(hash);
      if (lost.length > 0)
        problems.push({ line, message: "A record that came shortly before this one is missing." });
    }
    if (keyedBy !== undefined) for (const known of [...lost, shortHash(hash)]) recent.add(known);
    // Going on from the stated hash reports one edit once, and not on every later line.
    if (sequence > length) chains.set(id, { id, length: sequence, head: hash });
  }
  return {
    intact: problems.length === 0 && missing.size === 0,
    ...(key.id === undefined && otherKeys.size > 0 && { needsKey: true }),
    records,
    chains: [...chains.values()],
    problems,
    missingHeads: [...missing],
  };
}
