import { ChainCapsError } from "../errors.ts";
import type { FileAccess } from "../files.ts";
import type { Target } from "../scope/target.ts";

/** How the scopes of a kind compare. */
export interface KindInput {
  /** With `fold`, names that differ only in letter case are the same. */
  readonly case?: "exact" | "fold";
  /** UUIDs compare equal with or without dashes, in either case. */
  readonly uuid?: boolean;
  /** Phone numbers compare equal however they are spaced or bracketed. */
  readonly phone?: boolean;
  /** IBANs compare equal however they are spaced, in either case. */
  readonly iban?: boolean;
  /** `$named` holds only a name that directly follows one of these texts in the user's message. */
  readonly after?: string | readonly string[];
  /** Its scopes are secrets, such as passwords: records and the store hold only their digests. */
  readonly digest?: boolean;
  /** Writes leave a label that later reads meet. */
  readonly storage?: boolean;
  /** For `url`: `$linked` starts from a `$known` page as it does from a `$named` one. */
  readonly linkedFromKnown?: boolean;
  /** For `file`: the directory against which tools resolve relative paths. */
  readonly base?: string;
}

/** What canonical forms depend on. */
export interface ScopeContext {
  readonly kinds: ReadonlyMap<string, KindInput>;
  readonly files: FileAccess | undefined;
}

/** `problem` completes "The scope ..." and never quotes it. */
export class AmbiguousScope extends ChainCapsError {
  readonly problem: string;
  readonly fix: string | undefined;
  /** The narrowest region that holds every reading, if one is known. */
  readonly widest: Target | undefined;

  constructor(problem: string, fix?: string, widest?: Target) {
    super("ambiguous-argument", `The scope ${problem}.`);
    this.problem = problem;
    this.fix = fix;
    this.widest = widest;
  }
}
