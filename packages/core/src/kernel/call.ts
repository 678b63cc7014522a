import type { Reason, Verdict } from "../api/decision.ts";
import type { BoundTest, Budget } from "../budget/budget.ts";
import type { Context } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError, type DenialCode } from "../errors.ts";
import { limits } from "../limits.ts";
import { isNamed } from "../plan/named.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import type { Target } from "../scope/target.ts";
import type { Named } from "../template/expand.ts";
import type { Ledger } from "./state.ts";

/** A restriction that a call brings with it, apart from its conversation's. */
export interface Inflow {
  readonly restriction: Restriction;
  readonly through: "read" | "sealed";
  /** The read that brings it. */
  readonly read?: Named | undefined;
}

/** One thing that stands in the way of a call. */
export interface Finding {
  readonly code: DenialCode;
  readonly askable: boolean;
  /** For findings that are not about a budget. */
  readonly message?: string;
  readonly write?: Named;
  readonly restriction?: Restriction;
  readonly through?: Reason["through"];
  readonly read?: Named | undefined;
  /** The request by which a person has already granted this. */
  readonly grantedBy?: string | undefined;
}

export interface Write extends Named {
  /** The remote server that runs the call, which receives its arguments. */
  readonly isOwnServer?: boolean;
}

export interface Flow {
  readonly writes: readonly Write[];
  readonly exec: Budget | undefined;
  readonly context: Context;
  readonly inflows: readonly Inflow[];
}

/** Once a call is denied, more findings than this tell nobody anything. */
export const ENOUGH = 32;

export function verdictOf(findings: readonly Finding[]): Verdict {
  let verdict: Verdict = "allow";
  for (const finding of findings) {
    if (!finding.askable) return "deny";
    if (finding.grantedBy === undefined) verdict = "ask";
  }
  return verdict;
}

/** Decides the bound scopes, for one restriction or for none in particular. */
export function boundTest(ledger: Ledger, rules: Rulebook, restriction?: Restriction): BoundTest {
  return (bound, destination) => {
    const { region } = destination;
    if (bound === "named") return isNamed(destination, ledger, rules);
    if (bound === "known") return region.isSingle && ledger.known.has(region);
    if (restriction === undefined) return false;
    if (bound === "readers")
      return restriction.readers.some((reader) => reader.containsWithQuery(region));
    return restriction.origin.isSingle && restriction.origin.containsWithQuery(region);
  };
}

export function isSameResource(read: Target, write: Target): boolean {
  const { region } = read;
  return region.isSingle && write.region.isSingle && region.containsWithQuery(write.region);
}

/** Whether a write takes a read's data nowhere new: back to its resource, or to the server reading it. */
export function holdsAlready(write: Write, read: Target): boolean {
  return write.isOwnServer === true || isSameResource(read, write);
}

function tooManyPairs(): ChainCapsError {
  const message = `The call joins more than ${limits.pairs} pairs of a source and a destination.`;
  return new ChainCapsError("limit-exceeded", message);
}

/** The rule itself: every write must lie within `exec` and within every budget that feeds the call. */
export function judge(
  { writes, exec, context, inflows }: Flow,
  ledger: Ledger,
  rules: Rulebook,
): Finding[] {
  const findings: Finding[] = [];
  if (writes.length === 0) return findings;
  if (writes.length * inflows.length > limits.pairs) throw tooManyPairs();
  const common = boundTest(ledger, rules);
  let denied = false;

  /** Returns false once there is no point in going on. */
  const test = (
    write: Named,
    restriction: Restriction,
    through: Reason["through"],
    read?: Named,
  ) => {
    const isBound = boundTest(ledger, rules, restriction);
    if (restriction.budget.allows(write, isBound)) return true;
    const askable = restriction.budget.asks(write, isBound);
    const grantedBy = askable
      ? ledger.grants.get(write.region.text)?.get(restriction.id)
      : undefined;
    findings.push({
      code: "budget-exceeded",
      askable,
      write,
      restriction,
      through,
      read,
      grantedBy,
    });
    denied ||= !askable;
    if (findings.length > limits.pairs) throw tooManyPairs();
    return !denied || findings.length < ENOUGH;
  };

  for (const write of writes) {
    if (exec && !write.isOwnServer && !exec.allows(write, common)) {
      findings.push({ code: "exec-exceeded", askable: exec.asks(write, common), write });
    }
    for (const { budget, members } of context.groups) {
      if (budget.allows(write, common)) continue;
      for (const member of members) if (!test(write, member, "conversation")) return findings;
    }
    for (const { restriction, through, read } of inflows) {
      if (read && holdsAlready(write, read)) continue;
      if (!test(write, restriction, through, read)) return findings;
    }
  }
  return findings;
}
