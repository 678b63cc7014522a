import type { RuleLocation } from "../budget/source.ts";
import { ChainCapsError } from "../errors.ts";
import { visible } from "../text/visible.ts";

export interface Position {
  readonly file: string;
  /** From 1. A policy given as an object has no lines. */
  readonly line?: number;
  readonly column?: number;
}

/** One mistake in a policy. */
export interface Diagnostic extends Position {
  /** The keys that lead to it, such as `tools.send_email.writes.0`. */
  readonly path: string;
  readonly message: string;
  readonly fix: string;
}

/** A rule that loads, but hardly means what it seems to. */
export interface Warning extends Diagnostic {
  readonly rule: RuleLocation;
}

export function isWarning(diagnostic: Diagnostic): diagnostic is Warning {
  return "rule" in diagnostic;
}

export function format(diagnostic: Diagnostic): string {
  const { file, line, column, path, message, fix } = diagnostic;
  const severity = isWarning(diagnostic) ? "warning" : "error";
  const place =
    line === undefined ? `${file}${path && `: ${path}`}` : `${file}:${line}:${column ?? 1}`;
  return `${visible(`${place}: ${severity}: ${message}`)}\n  fix: ${visible(fix)}`;
}

/** Throws if any of these is a mistake, and not only a warning. */
export function refuseMistakes(diagnostics: readonly Diagnostic[]): void {
  const mistakes = diagnostics.filter((one) => !isWarning(one));
  if (mistakes.length > 0) throw new PolicyError(mistakes);
}

/** A policy could not be loaded. The message lists every mistake, as a compiler would. */
export class PolicyError extends ChainCapsError {
  override readonly name = "PolicyError";
  readonly diagnostics: readonly Diagnostic[];

  constructor(diagnostics: readonly Diagnostic[]) {
    const unique = [...new Map(diagnostics.map((one) => [format(one), one])).values()];
    unique.sort(
      (a, b) =>
        a.file.localeCompare(b.file) ||
        (a.line ?? 0) - (b.line ?? 0) ||
        (a.column ?? 0) - (b.column ?? 0),
    );
    super("invalid-policy", unique.map(format).join("\n"));
    this.diagnostics = unique;
  }
}
