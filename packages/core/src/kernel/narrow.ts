import { distinct, type Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { type Fact, restrictedBy } from "./facts.ts";
import { batched } from "./batch.ts";
import type { State } from "./state.ts";

export function isNew(state: State, { fact }: Restriction): boolean {
  return !state.stored.has(fact);
}

/** A restriction in the forms that are stored already, so that reading an origin again adds nothing. */
function inStoredForms(state: State, one: Restriction): Restriction[] {
  const formOf = (each: Restriction) => (isNew(state, each) ? state.listed.get(each.fact) : each);
  const whole = formOf(one);
  if (whole) return [whole];
  // It will be merged into its region whatever it lists, so it need not be gone through.
  if (one.among.length > limits.namedOriginsPerRule) return [one];
  // A batch does not keep the queries of its origins, and `$origin` depends on them.
  const members = one.budget.uses("origin") ? [] : one.members();
  return members.some(formOf) ? members.map((member) => formOf(member) ?? member) : [one];
}

/** What to keep of these restrictions: past the cap, a rule's region in place of each origin. */
export function toKeep(state: State, restrictions: readonly Restriction[]): readonly Restriction[] {
  const counts = new Map<string, number>();
  const all = distinct(restrictions.flatMap((one) => inStoredForms(state, one)));
  const fresh = all.filter((one) => isNew(state, one));
  const kept = batched(state.terms.widen, fresh).map((restriction) => {
    if (restriction.type !== "source") return restriction;
    const { key } = restriction.rule;
    const count = (counts.get(key) ?? state.perRule.get(key) ?? 0) + restriction.origins.length;
    counts.set(key, count);
    if (count <= limits.namedOriginsPerRule) return restriction;
    return state.terms.widen(restriction, state.requests.size);
  });
  const unique = distinct([...all.filter((one) => !isNew(state, one)), ...kept]);
  if (state.stored.size + unique.filter((one) => isNew(state, one)).length > limits.restrictions) {
    const message = `The conversation would hold more than ${limits.restrictions} restrictions.`;
    throw new ChainCapsError("limit-exceeded", message);
  }
  return unique;
}

/**
 * The facts that meet `Bctx` with these restrictions. The prompt's go along until they are stored.
 * The others always do, since the conversation may have been reset since this state was read.
 */
export function narrow(state: State, restrictions: readonly Restriction[]): Fact[] {
  const prompt = state.terms.prompt.filter((one) => isNew(state, one));
  return [...prompt, ...toKeep(state, restrictions)].map(restrictedBy);
}

/** The same, for what an enforcing guard would have kept from the model. */
export function letIn(state: State, restrictions: readonly Restriction[]): Fact[] {
  return narrow(
    state,
    restrictions.map((one) => one.with({ marks: { shadow: true } })),
  );
}
