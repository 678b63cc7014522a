// What the policy says of messages in a history that the guard has no record of.
import type { Call, Outcome } from "../api/call.ts";
import type { Context } from "../budget/context.ts";
import type { Restriction } from "../budget/restriction.ts";
import type { Read } from "../kernel/planned.ts";
import { ANY_ARGUMENTS } from "../template/hole.ts";
import { planAfterwards, type Planner } from "./call.ts";
import { isFailure, planResultReads } from "./result.ts";
import type { Rulebook } from "./rulebook.ts";

/** Only this very key counts. The key `*` is for what tools read. */
export const UNLABELLED = "unlabelled:*";

/** The policy's own restriction in place of `fallback`, if it has one. */
export function ruledUnlabelled(fallback: Restriction, rules: Rulebook): Restriction[] {
  const ruled = rules.restrictionsOn(fallback.origin).filter(({ rule }) => rule.key === UNLABELLED);
  return ruled.length > 0 ? ruled : [fallback];
}

/** What the call behind such a result read, as far as its manifest can tell. */
export function planUnrecorded(
  call: Call,
  outcome: Outcome,
  context: Context,
  planner: Planner,
): { reads: Read[]; pass: Restriction[] } {
  const planWith = (args: unknown) =>
    planAfterwards({ ...call, args }, { context, hasSealed: false, carried: [] }, planner.rules);
  const failed = isFailure(outcome);
  // Arguments that do not fit today's manifest may have named anything, unless the call failed too.
  const exact = planWith(call.args);
  const plan = exact.resolved || failed ? exact : planWith(ANY_ARGUMENTS);
  const reads = planResultReads(plan, outcome, planner).filter(
    ({ isGuess }) => !(failed && isGuess),
  );
  return { reads, pass: plan.pass ? [plan.pass] : [] };
}
