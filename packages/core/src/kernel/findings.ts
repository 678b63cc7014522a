import type { Restriction } from "../budget/restriction.ts";
import type { DenialCode } from "../errors.ts";
import type { Place } from "../scope/target.ts";

export type Verdict = "allow" | "ask" | "deny";

/** A restriction, and the way by which it reaches a call. */
export interface Inflow {
  readonly restriction: Restriction;
  readonly through: "conversation" | "read" | "sealed";
  /** The read that brings it. */
  readonly read?: Place | undefined;
}

/** One thing that stands in the way of a call. */
export interface Finding extends Partial<Inflow> {
  readonly code: DenialCode;
  /** Whether a person's approval would lift it. */
  readonly askable: boolean;
  /** For findings that are not about a budget. */
  readonly message?: string;
  readonly write?: Place;
  /** The request by which a person has already granted this. */
  readonly grantedBy?: string | undefined;
}

/** The findings that decide a verdict: those that no approval lifts, or else those not yet granted. */
export function deciding(findings: readonly Finding[]): readonly Finding[] {
  const firm = findings.filter(({ askable }) => !askable);
  return firm.length > 0 ? firm : findings.filter(({ grantedBy }) => grantedBy === undefined);
}

export function verdictOf(findings: readonly Finding[]): Verdict {
  const [first] = deciding(findings);
  if (first === undefined) return "allow";
  return first.askable ? "ask" : "deny";
}
