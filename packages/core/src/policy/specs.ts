import type { RuleLocation } from "../budget/source.ts";
import { type Field, type Hole, OTHER_ARGUMENTS, type Template } from "../template/parse.ts";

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

export type Literal = string | number | boolean;

/** One test of the value at a path. */
export type Condition = { readonly field: Field } & (
  | { readonly test: "is" | "not" | "has"; readonly literals: readonly Literal[] }
  | { readonly test: "over"; readonly limit: number }
  | { readonly test: "within"; readonly budget: BudgetSpec }
);

/** A manifest's template. It applies when all its conditions hold. */
export interface Clause extends Template {
  readonly when?: readonly Condition[] | undefined;
  /** A read from `shows`: it counts once there is a result. */
  readonly isShown?: boolean;
  /** A read from `mayRead`: the tool picks among the files of a folder. */
  readonly isPartial?: boolean;
}

export interface Declassifier {
  readonly from: readonly Template[];
  readonly to: BudgetSpec;
  readonly output: "boolean" | "number" | readonly string[] | { known: string } | undefined;
}

export interface Manifest {
  readonly location: RuleLocation;
  readonly reads: readonly Clause[];
  readonly writes: readonly Clause[];
  /** Undefined if the label goes on what the call writes. */
  readonly labels: readonly Clause[] | undefined;
  readonly readers: readonly Clause[];
  readonly vouches: readonly Clause[];
  readonly cap: number | undefined;
  readonly unsent: readonly string[];
  /** Every name on the path of an argument that its templates use. */
  readonly argumentNames: ReadonlySet<string>;
  readonly exec: BudgetSpec | undefined;
  readonly pass: BudgetSpec | undefined;
  readonly isolate: boolean;
  readonly declassifies: Declassifier | undefined;
  readonly dispatch: { readonly tool: string; readonly args?: string } | undefined;
}

/** Every value that decides what a clause names: those of its holes, their folders and its conditions. */
export function fieldsOf({ holes, when = [] }: Clause): Field[] {
  const filling = holes.flatMap(({ fields, folder }) => [...fields, ...(folder?.fields ?? [])]);
  return [...filling, ...when.map(({ field }) => field)];
}

export function clausesOf({ reads, writes, labels = [], readers, vouches }: Manifest): Clause[] {
  return [...reads, ...writes, ...labels, ...readers, ...vouches];
}

/** Whether a write of `{*|values|links}` searches the argument at this path. */
export function searchesAmongOthers({ writes, argumentNames }: Manifest, path: string): boolean {
  const searches = ({ fields, filters }: Hole) =>
    fields[0]?.path[0] === OTHER_ARGUMENTS && filters.includes("links");
  const [name = ""] = path.split(".");
  return !argumentNames.has(name) && writes.some(({ holes }) => holes.some(searches));
}

/** Every budget that a manifest holds. */
export function budgetsOf(manifest: Manifest): BudgetSpec[] {
  const { exec, pass, declassifies } = manifest;
  const tested = clausesOf(manifest)
    .flatMap(({ when = [] }) => when)
    .map((condition) => (condition.test === "within" ? condition.budget : undefined));
  return [exec, pass, declassifies?.to, ...tested].filter((budget) => budget !== undefined);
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
    ...manifests.flatMap(budgetsOf),
  ]);
  const grants = [...budgets].flatMap(({ allow, ask }) => [...allow, ...ask]);
  const templates = [
    ...sources.map(({ pattern }) => pattern),
    ...grants.flatMap(({ pattern, except }) => [pattern, ...except]),
    ...manifests.flatMap((one) => [...clausesOf(one), ...(one.declassifies?.from ?? [])]),
  ];
  const fields = templates.flatMap(({ holes }) => holes).flatMap((hole) => hole.fields);
  return new Set(fields.flatMap(({ from, path }) => (from === "vars" ? path.slice(0, 1) : [])));
}
