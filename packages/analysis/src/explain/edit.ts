import type {
  BudgetInput,
  ManifestInput,
  Policy,
  PolicyInput,
  Reason,
  Source,
} from "@chaincaps/core";
import {
  type BudgetSpec,
  type CompiledPolicy,
  compiledOf,
  DEFAULT_RULE,
  memo,
  parseTemplate,
  Rulebook,
} from "@chaincaps/core/engine";
import { blindFiles } from "../flows/model.ts";
import type { Note } from "./notes.ts";

/** Keys to add to a policy, or to put in place of the same keys. */
export type PolicyEdit = {
  readonly [Key in "budgets" | "sources" | "tools"]?: Key extends "tools"
    ? Readonly<Record<string, PlainManifest>>
    : PolicyInput[Key];
};

type Templates = "reads" | "writes" | "readers" | "vouches";
type Declassifier = NonNullable<ManifestInput["declassifies"]>;

/** A manifest with no conditions, whose templates are all text. */
type PlainManifest = Omit<ManifestInput, Templates | "declassifies"> & {
  readonly [Key in Templates]?: string | readonly string[];
} & {
  readonly declassifies?: Omit<Declassifier, "output"> & {
    readonly output?: "boolean" | "number" | readonly string[];
  };
};

interface Widening {
  readonly budget: BudgetSpec | undefined;
  readonly add: Set<string>;
}

/** Whether the text, as a pattern, stands for just the resource or region that it names. */
function isSpellable(text: string): boolean {
  try {
    return parseTemplate(text).holes.length === 0 && !text.includes("\\*");
  } catch {
    return false;
  }
}

/** The narrowest key that can carry the change: the origin's own, where that overrides no other rule. */
function keyFor(policy: CompiledPolicy, { origin, rule }: Source): string {
  const isDefault = rule.key === DEFAULT_RULE.key;
  if (origin === "prompt" || !isSpellable(origin)) return isDefault ? "*" : rule.key;
  if (isDefault) return origin;
  try {
    const rules = new Rulebook(policy, blindFiles);
    const [region] = rules.regions(parseTemplate(origin));
    // A URL with no path would be read as its whole site.
    return region?.isSingle && rules.restrictionsOn(region).length === 1 ? origin : rule.key;
  } catch {
    return rule.key;
  }
}

/** Says so where the edit has to cover more than the one resource that was read. */
export function widthNotes(reasons: readonly Reason[]): Note[] {
  const origins = new Set(reasons.flatMap(({ source }) => source?.origin ?? []));
  return [...origins]
    .filter((origin) => /(?<!\\)\*/.test(origin))
    .map((origin) => ({
      about: "edit",
      message: `The edit covers all of ${origin}. The read counted as that much, for a wildcard, a folder or an argument in doubt.`,
    }));
}

/** Spells a compiled budget again. Grants with exceptions need a named budget to keep them apart. */
function spell({ budget, add }: Widening, name: (budget: BudgetInput) => string): BudgetInput {
  const list = (grants: BudgetSpec["allow"]) => {
    const groups = new Map<string, string[]>();
    for (const { pattern, except } of grants) {
      memo(groups, JSON.stringify(except.map(({ text }) => text)), () => []).push(pattern.text);
    }
    return [...groups].flatMap(([except, allow]) =>
      except === "[]" ? allow : name({ allow, except: JSON.parse(except) as string[] }),
    );
  };
  const allow = [...new Set([...(budget ? list(budget.allow) : ["display"]), ...add])];
  const ask = list(budget?.ask ?? []);
  if (ask.length === 0 && !budget?.seal) return allow;
  return { allow, ...(ask.length > 0 && { ask }), ...(budget?.seal && { seal: true }) };
}

/** The edit to `sources` that lifts these reasons and no more, unless one of them lies elsewhere. */
export function sourceEdit(policy: Policy, reasons: readonly Reason[]): PolicyEdit | undefined {
  const compiled = compiledOf(policy);
  const widenings = new Map<string, Widening>();
  for (const { code, source, destination } of reasons) {
    const needed = code === "budget-exceeded" ? destination : "display";
    const isAboutBudget = /^(budget-exceeded|not-displayable|result-withheld)$/.test(code);
    if (!isAboutBudget || source?.type !== "source" || !needed || !isSpellable(needed))
      return undefined;
    const specs = [...compiled.sources, ...compiled.prompt];
    const budget = specs.find(({ location }) => location.key === source.rule.key)?.budget;
    memo(widenings, keyFor(compiled, source), () => ({ budget, add: new Set() })).add.add(needed);
  }
  if (widenings.size === 0) return undefined;
  const budgets: Record<string, BudgetInput> = {};
  const name = (budget: BudgetInput) => {
    let number = 1;
    while (compiled.budgets.has(`as-before-${number}`) || `as-before-${number}` in budgets)
      number++;
    budgets[`as-before-${number}`] = budget;
    return `as-before-${number}`;
  };
  const sources = Object.fromEntries([...widenings].map(([key, one]) => [key, spell(one, name)]));
  return Object.keys(budgets).length > 0 ? { budgets, sources } : { sources };
}
