import type { RuleLocation } from "@chaincaps/core";
import type { Chain } from "../flows/chain.ts";

/** Every kind of thing that `checkPolicy` finds. */
export const findingCodes = [
  "no-manifest",
  "ambiguous-tool",
  "unused-manifest",
  "unknown-argument",
  "uncovered-argument",
  "unchecked-links",
  "role-mismatch",
  "uncovered-origin",
  "dead-rule",
  "false-wildcard",
  "misspelled-kind",
  "wildcard-budget",
  "unusable-tool",
  "unlabelled-storage",
  "unlabelled-history",
  "assertion-failed",
  "assertion-unproven",
  "dead-condition",
  "unbounded-release",
  "named-secret",
  "linked-pages",
  "unusable-link",
] as const;

export type FindingCode = (typeof findingCodes)[number];

/** An error may open a leak or keeps a tool from running. A warning may well be intended. */
export interface Finding {
  readonly code: FindingCode;
  readonly severity: "error" | "warning";
  readonly message: string;
  readonly fix: string;
  /** As `tool` or `server/tool`. */
  readonly tool?: string;
  readonly argument?: string;
  readonly rule?: RuleLocation;
  /** Calls that show it. `replay` has confirmed them. */
  readonly chain?: Chain;
}

/** A pack serves many policies and versions of its server, so some of it always goes unused. */
export function isFromPack({ file = "" }: RuleLocation): boolean {
  return /[\\/]packs[\\/]manifests[\\/][\w-]+\.yaml$/.test(file);
}

export function someOf(names: readonly string[]): string {
  const more = names.length > 3 ? ` and ${names.length - 3} more` : "";
  return names.slice(0, 3).join(", ") + more;
}
