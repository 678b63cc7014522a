import { Context } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import { memo } from "../text/values.ts";
import { Destinations } from "./destinations.ts";
import type { Fact } from "./facts.ts";

/** What the policy says of every conversation. */
export interface Terms {
  /** The restrictions on the user's own words, which hold from the start. */
  readonly prompt: readonly Restriction[];
  /** Stands for this conversation in the labels that it writes, until it is reset. */
  readonly writer: string;
  /** The same restriction on its rule's whole region, as of so many requests for approval. */
  readonly widen: (restriction: Restriction, requests: number) => Restriction;
}

/** A conversation's facts, arranged for looking up. Only {@link fold} changes it. */
export class State {
  readonly terms: Terms;
  /** The restrictions in force, by their stored form. */
  readonly active: Map<string, Restriction>;
  /** The stored form of each restriction that is in the store. */
  readonly stored = new Set<string>();
  /** How many of those each rule has given. */
  readonly perRule = new Map<string, number>();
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

/** Whether a merged restriction says all that a single one does. */
function standsFor(merged: Restriction, { rule, budget, origin, marks }: Restriction): boolean {
  const same = rule.key === merged.rule.key && budget.id === merged.budget.id;
  return same && marks.merged === undefined && merged.origin.contains(origin);
}

function restrict(state: State, stored: Restriction, today: readonly Restriction[]): void {
  const { active, perRule } = state;
  if (stored.marks.merged !== undefined && stored.readers.length === 0) {
    for (const [fact, one] of active) if (standsFor(stored, one)) active.delete(fact);
  }
  for (const one of [stored, ...today]) active.set(one.fact, one);
  state.stored.add(stored.fact);
  perRule.set(stored.rule.key, (perRule.get(stored.rule.key) ?? 0) + 1);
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
