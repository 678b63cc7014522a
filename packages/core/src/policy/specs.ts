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

/** The names in `vars` that these parts of a policy read. */
export function variablesOf(
  sources: readonly SourceSpec[],
  manifests: readonly Manifest[],
  named: readonly BudgetSpec[],
): Set<string> {
  const budgets = new Set([
    ...named,
    ...sources.map(({ budget }) => budget),
    ...manifests.flatMap(({ exec, pass, declassifies }) => [exec, pass, declassifies?.to]),
  ]);
  const grants = [...budgets].flatMap((one) => (one ? [...one.allow, ...one.ask] : []));
  const templates = [
    ...sources.map(({ pattern }) => pattern),
    ...grants.flatMap(({ pattern, except }) => [pattern, ...except]),
    ...manifests.flatMap(({ reads, writes, readers, vouches, declassifies }) =>
      [reads, writes, readers, vouches, declassifies?.from ?? []].flat(),
    ),
  ];
  const fields = templates.flatMap(({ holes }) => holes).flatMap((hole) => hole.fields);
  return new Set(fields.flatMap(({ from, path }) => (from === "vars" ? path.slice(0, 1) : [])));
}
