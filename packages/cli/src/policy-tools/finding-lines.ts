import type { Finding } from "@chaincaps/analysis";
import { visible } from "@chaincaps/core";
import type { Options } from "../command.ts";
import { count, style } from "../output.ts";
import { chainLines, placeOf } from "./chain-lines.ts";

/** A finding about a policy, or about a host's config. */
export type AnyFinding = Omit<Finding, "code"> & { readonly code: string };

export const strictOption = {
  strict: { type: "boolean", help: "Exit 1 on a warning too" },
} as const satisfies Options;

export function findingLines({ severity, code, message, fix, rule, chain = [] }: AnyFinding) {
  const label = style(severity === "error" ? "red" : "yellow", severity);
  const head = [placeOf(rule), label, `${visible(message)} [${code}]`].filter(Boolean).join(": ");
  return [head, ...chainLines(chain, "    "), `  fix: ${visible(fix)}`];
}

export function tally(findings: readonly AnyFinding[], strict: boolean) {
  const errors = findings.filter(({ severity }) => severity === "error").length;
  return {
    ok: (strict ? findings.length : errors) === 0,
    summary: `${count(errors, "error")} and ${count(findings.length - errors, "warning")}`,
  };
}
