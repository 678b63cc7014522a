import type { RuleLocation } from "../budget/source.ts";
import type { Template } from "../template/parse.ts";

export interface GrantSpec {
  readonly pattern: Template;
  readonly except: readonly Template[];
}

/** A budget with its names expanded, and its variables not yet filled in. */
export interface BudgetSpec {
  readonly allow: readonly GrantSpec[];
  readonly ask: readonly GrantSpec[];
  readonly seal: boolean;
}

export interface SourceSpec {
  readonly location: RuleLocation;
  readonly pattern: Template;
  readonly budget: BudgetSpec;
}

export interface Declassifier {
  readonly from: readonly Template[];
  readonly to: BudgetSpec;
  readonly output: "boolean" | "number" | readonly string[] | undefined;
}

export interface Manifest {
  readonly location: RuleLocation;
  readonly reads: readonly Template[];
  readonly writes: readonly Template[];
  readonly readers: readonly Template[];
  readonly vouches: readonly Template[];
  /** Every name on the path of an argument that its templates use. */
  readonly argumentNames: ReadonlySet<string>;
  readonly exec: BudgetSpec | undefined;
  readonly pass: BudgetSpec | undefined;
  readonly isolate: boolean;
  readonly declassifies: Declassifier | undefined;
  readonly dispatch: { readonly tool: string; readonly args?: string } | undefined;
}
