// How one conversation's budget passes to another.
import type { Restriction } from "../budget/restriction.ts";
import { freeze } from "./bound.ts";
import { type Fact, restrictedBy, seen } from "./facts.ts";
import type { State } from "./state.ts";

/** A child starts with what its parent's user has named, and with its records, but no grant. */
export function childFacts(parent: State, id: string, budget: readonly Restriction[]): Fact[] {
  const destinations = (is: "named" | "known") =>
    parent[is].all().map((destination): Fact => ({ is, destination }));
  return [
    { is: "parent", conversation: id },
    ...budget.map(restrictedBy),
    ...destinations("named"),
    ...destinations("known"),
    ...[...parent.said].map((text): Fact => ({ is: "said", text })),
    ...[...parent.seen].map(seen),
  ];
}

/** What a conversation lacks of another, whose tool may have handed it data under `restrictions`. */
export function handOver(from: State, restrictions: readonly Restriction[], to: State) {
  const lacking = restrictions.filter(({ fact }) => !to.active.has(fact) && !to.stored.has(fact));
  return {
    restrictions: freeze(from, lacking, []),
    records: [...from.seen].filter((id) => !to.seen.has(id)).map(seen),
  };
}
