import type { Bound } from "../budget/budget.ts";
import type { RuleLocation } from "../budget/source.ts";
import type { KindInput } from "../names/context.ts";
import type { Warning } from "./diagnostic.ts";
import type { AssertionInput, ServerInput } from "./input.ts";
import type { BudgetSpec, SourceSpec } from "./specs.ts";
import type { ToolTable } from "./tool-table.ts";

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
  /** The names in `vars` that it reads. */
  readonly variables: ReadonlySet<string>;
  /** The kinds for which some budget has `$named`, or `$linked`, which rests on it. */
  readonly namedKinds: ReadonlySet<string>;
  /** The bound scopes that some budget has. */
  readonly bounds: ReadonlySet<Bound>;
  readonly warnings: readonly Warning[];
}
