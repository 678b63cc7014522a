// How one conversation's budget passes to another.
import type { Restriction } from "../budget/restriction.ts";
import { freeze } from "./bound.ts";
import { type Fact, restrictedBy, seen } from "./facts.ts";
import type { State } from "./state.ts";

/** A child starts with what its parent's user has named, and with its records, but no grant. */
export function childFacts(parent: State, id: string, budget: readonly Restriction[]): Fact[] {
  const destinations = (is: "named" | "known" | "linked") =>
    parent[is].all().map((destination): Fact => ({ is, destination }));
  return [
    { is: "parent", conversation: id },
    ...budget.map(restrictedBy),
    ...destinations("named"),
    ...destinations("known"),
    ...destinations("linked"),
    ...[...parent.said].map((text): Fact => ({ is: "said", text })),
    ...[...parent.seen].map(seen),
  ];
}

/** What `to` lacks of the restrictions under which a tool in `from` may have handed it data. */
export function handOver(from: State, restrictions: readonly Restriction[], to: State) {
  const lacking = restrictions.filter(({ fact }) => !to.active.has(fact) && !to.stored.has(fact));
  return freeze(from, lacking, []);
}
