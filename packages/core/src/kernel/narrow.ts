import { distinct, type Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { type Fact, restrictedBy } from "./facts.ts";
import { batched } from "./batch.ts";
import type { State } from "./state.ts";

export function isNew(state: State, { fact }: Restriction): boolean {
  return !state.stored.has(fact);
}

/** What to keep of these restrictions: past the cap, a rule's region in place of each origin. */
export function toKeep(state: State, restrictions: readonly Restriction[]): readonly Restriction[] {
  const counts = new Map<string, number>();
  const kept = batched(state.terms.widen, restrictions).map((restriction) => {
    if (restriction.type !== "source" || !isNew(state, restriction)) return restriction;
    const { key } = restriction.rule;
    const count = (counts.get(key) ?? state.perRule.get(key) ?? 0) + restriction.origins.length;
    counts.set(key, count);
    if (count <= limits.namedOriginsPerRule) return restriction;
    return state.terms.widen(restriction, state.requests.size);
  });
  const unique = distinct(kept);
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
