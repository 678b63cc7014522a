import type { RuleLocation } from "../api/decision.ts";
import type { Template } from "../template/parse.ts";
import type { AssertionInput, KindInput, ServerInput } from "./input.ts";
import type { ToolTable } from "./tool-table.ts";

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

/** A policy with its files merged and every pattern parsed. */
export interface CompiledPolicy {
  /** SHA-256 of what it says; comments, order and layout do not count. */
  readonly hash: string;
  /** Absolute paths of the files that it is made of. */
  readonly files: readonly string[];
  readonly kinds: ReadonlyMap<string, KindInput>;
  readonly servers: ReadonlyMap<string, ServerInput>;
  readonly budgets: ReadonlyMap<
    string,
    { readonly location: RuleLocation; readonly budget: BudgetSpec }
  >;
  /** All but the one for `prompt`. */
  readonly sources: readonly SourceSpec[];
  readonly prompt: readonly SourceSpec[];
  readonly tools: ToolTable;
  readonly assertions: readonly (AssertionInput & { readonly location: RuleLocation })[];
  /** Whether a result may come back as a handle. */
  readonly seals: boolean;
  /** The kinds for which some budget has `$named`. */
  readonly namedKinds: ReadonlySet<string>;
}
