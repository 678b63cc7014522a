// Bound scopes: the parts of a budget that are filled in as the conversation goes on.
import { type BoundTest, type Budget, UNRESTRICTED } from "../budget/budget.ts";
import type { Context } from "../budget/context.ts";
import { distinct, type Restriction } from "../budget/restriction.ts";
import { foldCase } from "../scope/fold.ts";
import { asSpelled } from "../scope/target.ts";
import { memo } from "../text/values.ts";
import { following, spellsOut } from "../text/words.ts";
import type { Write } from "./planned.ts";
import type { State } from "./state.ts";

/** Whether the user's own words spell this destination out whole. */
function isNamed(state: State, write: Write): boolean {
  const { written, foldsCase, isNumber, after = [] } = write;
  const region = asSpelled(write);
  if (!region.isSingle) return false;
  if (region.kind === "email" || region.kind === "url" || isNumber) return state.named.has(region);
  const fold = foldsCase ? foldCase : String;
  const leads = after.length > 0 ? after.flatMap((lead) => [lead, `${lead} `]) : [""];
  const spellings = [region.text.slice(region.kind.length + 1), written];
  const names = leads.flatMap((lead) => spellings.map((name) => fold(following(lead, name))));
  return [...state.said].some((text) => names.some((name) => spellsOut(fold(text), name)));
}

/** Says which bound scopes hold a write. `$origin` and `$readers` are those of one restriction. */
export function boundsOf(state: State, write: Write, of?: Restriction): BoundTest {
  const region = asSpelled(write);
  return (bound) => {
    if (bound === "named") return isNamed(state, write);
    if (bound === "known") return region.isSingle && state.known.has(region);
    if (bound === "linked") return write.isVisit === true && state.linked.has(region);
    if (of === undefined) return false;
    if (bound === "readers") return of.readers.some((one) => one.containsWithQuery(region));
    // Data that goes back to its own resource tells it nothing by a spelling.
    return of.origin.isSingle && of.origin.containsWithQuery(write.doubt?.exact ?? write.region);
  };
}

/**
 * Restrictions as another conversation will meet them, whose user names other destinations. Of a
 * kind that is found only by searching the user's words, we can list just the `writes` at hand.
 */
export function freeze(
  state: State,
  restrictions: readonly Restriction[],
  writes: readonly Write[],
): readonly Restriction[] {
  const destinations = (bound: "named" | "known", kind: string) => {
    const spelled = bound === "named" ? writes.filter((write) => isNamed(state, write)) : [];
    const regions = [...state[bound].all(), ...spelled.map(asSpelled)];
    return regions.filter((region) => region.kind === kind);
  };
  const budgets = new Map<Budget, Budget>();
  const frozen = (budget: Budget) => memo(budgets, budget, () => budget.frozen(destinations));
  return distinct(restrictions.map((one) => one.frozen(frozen(one.budget), state.terms.writer)));
}

/** A conversation that reads its own label meets the restriction that it froze, if it still has that. */
export function thaw(
  { terms, retired }: State,
  context: Context,
  restriction: Restriction,
): Restriction {
  const [writer, id = ""] = restriction.marks.was?.split("/") ?? [];
  if (writer !== terms.writer) return restriction;
  return context.find(id) ?? retired.get(id) ?? restriction;
}

/**
 * A restriction is frozen anew, with more destinations, each time that its user names one. Beside
 * an earlier and narrower freezing, a later one says nothing, and is left out.
 */
export function withoutWider(restrictions: readonly Restriction[]): Restriction[] {
  const size = ({ budget }: Restriction) => budget.allow.length + budget.ask.length;
  const frozen = restrictions.filter(({ marks }) => marks.was !== undefined);
  const narrowest = new Map<string, Restriction>();
  const wider = new Set<Restriction>();
  for (const one of frozen.toSorted((a, b) => size(a) - size(b))) {
    const first = memo(narrowest, one.with({ budget: UNRESTRICTED }).fact, () => one);
    if (first !== one && one.budget.includes(first.budget)) wider.add(one);
  }
  return restrictions.filter((one) => !wider.has(one));
}
