import { Context } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import { limits } from "../limits.ts";
import { memo } from "../text/values.ts";
import { Destinations } from "./destinations.ts";
import type { Fact } from "./facts.ts";
import { isLoose, batchOf, type Widen } from "./batch.ts";

/** What the policy says of every conversation. */
export interface Terms {
  /** The restrictions on the user's own words, which hold from the start. */
  readonly prompt: readonly Restriction[];
  /** Stands for this conversation in the labels that it writes, until it is reset. */
  readonly writer: string;
  readonly widen: Widen;
}

/** A conversation's facts, arranged for looking up. Only {@link fold} changes it. */
export class State {
  readonly terms: Terms;
  /** The restrictions in force, by their stored form. */
  readonly active: Map<string, Restriction>;
  /** The stored form of each restriction that is in the store. */
  readonly stored = new Set<string>();
  /** The batches among those, by the stored form of each member. */
  readonly listed = new Map<string, Restriction>();
  /** How many origins each rule has given. */
  readonly perRule = new Map<string, number>();
  /** Those in force that are still to be batched, by their kin. */
  readonly loose = new Map<string, Set<Restriction>>();
  /** By id, those that another now stands for, and that a label of this conversation may name. */
  readonly retired = new Map<string, Restriction>();
  readonly seen = new Set<number>();
  readonly named = new Destinations();
  readonly known = new Destinations();
  readonly linked = new Destinations();
  /** For each tool that has a cap, its calls in the order in which they were stored. */
  readonly calls = new Map<string, Set<string>>();
  readonly said = new Set<string>();
  /** The calls that have needed an approval, and the requests made for them. */
  readonly asked = new Set<string>();
  readonly requests = new Set<string>();
  /** For each destination, the restrictions that a person has lifted, and by which request. */
  readonly grants = new Map<string, Map<string, string>>();
  readonly children = new Set<string>();
  parent: string | undefined;
  /** `Bctx`. */
  context: Context;

  constructor(terms: Terms) {
    this.terms = terms;
    this.active = new Map(terms.prompt.map((one) => [one.fact, one]));
    this.context = new Context(terms.prompt);
  }
}

/** Whether a merged restriction says all that another does. */
function standsFor(merged: Restriction, other: Restriction, requests: number): boolean {
  if (other.marks.merged !== undefined) {
    const isSame = other.with({ marks: { merged: requests } }).fact === merged.fact;
    return isSame && other.marks.merged < requests;
  }
  const same = other.rule.key === merged.rule.key && other.budget.id === merged.budget.id;
  return same && merged.readers.length === 0 && merged.origin.contains(other.origin);
}

function retire({ active, loose, retired }: State, one: Restriction): void {
  active.delete(one.fact);
  loose.get(one.kin)?.delete(one);
  if (one.budget.isPersonal) retired.set(one.id, one);
}

function enforce(state: State, one: Restriction): void {
  const { active } = state;
  const { merged } = one.marks;
  if (active.has(one.fact)) return;
  if (merged !== undefined)
    for (const other of active.values()) if (standsFor(one, other, merged)) retire(state, other);
  active.set(one.fact, one);
  if (!isLoose(one)) return;
  const kin = memo(state.loose, one.kin, () => new Set<Restriction>()).add(one);
  if (kin.size <= limits.originsPerRule) return;
  enforce(state, batchOf(state.terms.widen, [...kin]));
  for (const member of kin) retire(state, member);
}

function restrict(state: State, stored: Restriction, today: readonly Restriction[]): void {
  const { perRule } = state;
  for (const one of [stored, ...today]) enforce(state, one);
  state.stored.add(stored.fact);
  for (const { fact } of stored.members()) state.listed.set(fact, stored);
  perRule.set(stored.rule.key, (perRule.get(stored.rule.key) ?? 0) + stored.origins.length);
}

function apply(state: State, fact: Fact): unknown {
  switch (fact.is) {
    case "restriction":
      if (state.stored.has(fact.restriction.fact)) return;
      return restrict(state, fact.restriction, fact.today ?? []);
    case "seen":
      return state.seen.add(fact.id);
    case "named":
    case "known":
    case "linked":
      return state[fact.is].add(fact.destination);
    case "called":
      return memo(state.calls, fact.tool, () => new Set()).add(fact.id);
    case "said":
      return state.said.add(fact.text);
    case "asked":
      state.asked.add(fact.binding);
      return state.requests.add(fact.request);
    case "grant": {
      const lifted = memo(state.grants, fact.destination, () => new Map());
      return fact.over.map((id) => lifted.set(id, fact.request));
    }
    case "child":
      return state.children.add(fact.conversation);
    case "parent":
      return (state.parent = fact.conversation);
    case "sealed":
      return;
  }
}

/** Adds facts to a state and returns it. It grows in place, so that old facts cost nothing. */
export function fold(state: State, facts: readonly Fact[]): State {
  const before = state.stored.size;
  for (const fact of facts) apply(state, fact);
  if (state.stored.size > before) state.context = new Context([...state.active.values()]);
  return state;
}
