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

function format({ file, line, column, path, message, fix }: Diagnostic): string {
  const place =
    line === undefined ? `${file}${path && `: ${path}`}` : `${file}:${line}:${column ?? 1}`;
  return `${visible(`${place}: error: ${message}`)}\n  fix: ${visible(fix)}`;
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
