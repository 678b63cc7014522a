import { Budget, type BudgetJson } from "../budget/budget.ts";
import { Restriction, type RestrictionJson } from "../budget/restriction.ts";
import { isChainCapsError, StoreError } from "../errors.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { Region, type RegionJson } from "../scope/region.ts";
import { boundedMemo, isRecord } from "../text/values.ts";

/** What a conversation or a label is made of. Each is stored as JSON with `"v": 1`. */
export type Fact =
  | ({ readonly is: "budget"; readonly id: string } & BudgetJson)
  | RestrictionJson
  /** A message of the history that we have a record of. */
  | { readonly is: "seen"; readonly id: number }
  | { readonly is: "named" | "known"; readonly destination: RegionJson }
  /** The user's own words, kept only if `$named` is used for a kind other than email and url. */
  | { readonly is: "said"; readonly text: string }
  /** An approval was requested for the call with this binding. */
  | { readonly is: "asked"; readonly binding: string; readonly request: string }
  | {
      readonly is: "grant";
      readonly destination: string;
      readonly over: readonly string[];
      readonly request: string;
    }
  | { readonly is: "sealed" }
  | { readonly is: "parent" | "child"; readonly conversation: string }
  /** In a label: the resource that was written, as people know it. */
  | { readonly is: "resource"; readonly name: string };

export function corrupt(cause?: unknown): StoreError {
  return new StoreError("store-corrupt", "The store holds an entry that cannot be read.", {
    cause,
  });
}

/** The stored text of a fact or record. */
export function encode<T extends object = Fact>(value: NoInfer<T>): string {
  return JSON.stringify({ v: 1, ...value });
}

/** Reads what {@link encode} wrote. */
// eslint-disable-next-line @typescript-eslint/no-unnecessary-type-parameters -- the caller knows the space
export function decode<T extends object = Fact>(text: string): T {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    // The parser's message quotes the text.
    throw corrupt();
  }
  if (!isRecord(value) || typeof value.v !== "number") throw corrupt();
  if (value.v !== 1) {
    const message = `The store holds an entry of format ${value.v}; this release reads format 1.`;
    throw new StoreError("store-version", message);
  }
  return value as T;
}

/** Runs a step of decoding, in which any surprise means that the entry is damaged. */
export function decoding<T>(step: () => T): T {
  try {
    return step();
  } catch (error) {
    throw isChainCapsError(error) ? error : corrupt(error);
  }
}

const budgets = new Map<string, Budget>();

/** Equal budgets share one object, across conversations. */
export function decodeBudget(text: string, fact: BudgetJson & { id: string }): Budget {
  return boundedMemo(budgets, 10_000, text, () => {
    const budget = Budget.fromJson(fact);
    if (budget.id !== fact.id) throw corrupt();
    return budget;
  });
}

export function isRestrictionFact(fact: Fact): fact is RestrictionJson {
  return (
    fact.is === "source" || fact.is === "pass" || fact.is === "declassified" || fact.is === "given"
  );
}

export function decodeRestriction(
  { is: type, origin, rule: key, budget: id, readers, ...rest }: RestrictionJson,
  known: ReadonlyMap<string, Budget>,
  rules: Rulebook,
): Restriction {
  const budget = known.get(id);
  if (budget === undefined) throw corrupt();
  const { unseen, alias, frozen, shadow, missed, merged } = rest;
  return new Restriction({
    type,
    origin: Region.fromJson(origin),
    rule: rules.locate(type, key) ?? { key },
    budget,
    readers: readers?.map((reader) => Region.fromJson(reader)),
    marks: { unseen, alias, frozen, shadow, missed, merged },
  });
}

/** The restrictions in a label or a sealed value, as they were stored. */
export function decodeRestrictions(texts: readonly string[], rules: Rulebook): Restriction[] {
  return decoding(() => {
    const known = new Map<string, Budget>();
    const stored: RestrictionJson[] = [];
    for (const text of texts) {
      const fact = decode(text);
      if (fact.is === "budget") known.set(fact.id, decodeBudget(text, fact));
      else if (isRestrictionFact(fact)) stored.push(fact);
      else if (fact.is !== "resource") throw corrupt();
    }
    return stored.map((fact) => decodeRestriction(fact, known, rules));
  });
}

/** The space of the records that are deleted with a conversation. */
export function spaceOf(conversation: string): string {
  return `conversation:${conversation}`;
}
