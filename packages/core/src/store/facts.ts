// Facts as they are stored, in conversations, labels and sealed values. Only batches need format 2.
import { Budget, type BudgetJson } from "../budget/budget.ts";
import { Restriction, type RestrictionJson } from "../budget/restriction.ts";
import { isChainCapsError } from "../errors.ts";
import { type Fact, restrictedBy } from "../kernel/facts.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { Region, type RegionJson } from "../scope/region.ts";
import { boundedMemo, flatMap } from "../text/values.ts";
import { corrupt, decode, encode } from "./format.ts";

export type StoredFact =
  | ({ readonly is: "budget"; readonly id: string } & BudgetJson)
  | RestrictionJson
  | { readonly is: "named" | "known" | "linked"; readonly destination: RegionJson }
  | Exclude<Fact, { is: "restriction" | "named" | "known" | "linked" }>;

/** Says where a rule stands in today's policy. */
export type Locator = Pick<Rulebook, "locate">;

function textsOf(fact: Fact): string[] {
  switch (fact.is) {
    case "restriction":
      return [fact.restriction.budget.fact, fact.restriction.fact];
    case "named":
    case "known":
    case "linked":
      return [encode({ is: fact.is, destination: fact.destination.toJson({ query: true }) })];
    default:
      return [encode(fact)];
  }
}

/** Each budget comes once, before its first use. */
export function encodeFacts(facts: readonly Fact[]): string[] {
  return [...new Set(flatMap(facts, textsOf))];
}

export function encodeRestrictions(restrictions: readonly Restriction[]): string[] {
  return encodeFacts(restrictions.map(restrictedBy));
}

/** Equal budgets share one object across conversations, since one can hold thousands of patterns. */
const sharedBudgets = new Map<string, Budget>();

function decodeBudget(text: string, stored: BudgetJson & { id: string }): Budget {
  return boundedMemo(sharedBudgets, 10_000, text, () => {
    const budget = Budget.fromJson(stored);
    if (budget.id !== stored.id) throw corrupt();
    return budget;
  });
}

function decodeRestriction(stored: RestrictionJson, budget: Budget | undefined, rules: Locator) {
  const { is: type, origin, rule: key, readers, among } = stored;
  const { unseen, alias, frozen, was, shadow, missed, merged } = stored;
  if (budget === undefined) throw corrupt();
  return new Restriction({
    type,
    origin: Region.fromJson(origin),
    rule: rules.locate(type, key) ?? { key },
    budget,
    readers: readers?.map((reader) => Region.fromJson(reader)),
    among: among?.map((one) => Region.fromJson(one)),
    marks: { unseen, alias, frozen, was, shadow, missed, merged },
  });
}

function factsIn(stored: StoredFact, budgets: ReadonlyMap<string, Budget>, rules: Locator): Fact[] {
  switch (stored.is) {
    case "source":
    case "pass":
    case "declassified":
    case "given":
      return [restrictedBy(decodeRestriction(stored, budgets.get(stored.budget), rules))];
    case "named":
    case "known":
    case "linked":
      return [{ is: stored.is, destination: Region.fromJson(stored.destination) }];
    case "seen":
    case "said":
    case "called":
    case "asked":
    case "grant":
    case "sealed":
    case "parent":
    case "child":
      return [stored];
    case "budget":
      return [];
    default:
      throw corrupt();
  }
}

/** `budgets` holds those of earlier pages, and gains these. Any surprise means a damaged entry. */
export function decodeFacts(
  texts: readonly string[],
  rules: Locator,
  budgets = new Map<string, Budget>(),
): Fact[] {
  try {
    const entries = texts.map((text) => {
      const stored = decode<StoredFact>(text, 2);
      if (stored.is === "budget") budgets.set(stored.id, decodeBudget(text, stored));
      return stored;
    });
    return entries.flatMap((stored) => factsIn(stored, budgets, rules));
  } catch (error) {
    throw isChainCapsError(error) ? error : corrupt(error);
  }
}

/** The restrictions in a label or a sealed value, as they were stored. */
export function decodeRestrictions(texts: readonly string[], rules: Locator): Restriction[] {
  return decodeFacts(texts, rules).map((fact) => {
    if (fact.is !== "restriction") throw corrupt();
    return fact.restriction;
  });
}

/** The same, with what today's policy adds to them. */
export function restrictionsToday(texts: readonly string[], rules: Rulebook): Restriction[] {
  return decodeRestrictions(texts, rules).flatMap((stored) => [stored, ...rules.today(stored)]);
}
