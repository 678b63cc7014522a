import { type Budget, type Grant, grantText, UNRESTRICTED } from "../budget/budget.ts";
import type { Restriction } from "../budget/restriction.ts";

/** Whether one of `grants` takes in all of `candidate`, exceptions to parts of it aside. */
export function takesIn(grants: readonly Grant[], candidate: Grant): boolean {
  return grants.some(
    ({ region, except, bound }) =>
      (bound === undefined || bound === candidate.bound) &&
      region.contains(candidate.region) &&
      !except.some((taken) => taken.contains(candidate.region)),
  );
}

function widest(grants: readonly Grant[]): Grant[] {
  const unique = [...new Map(grants.map((grant) => [grantText(grant), grant])).values()];
  return unique.filter(
    (one) =>
      !takesIn(
        unique.filter((other) => other !== one),
        one,
      ),
  );
}

function budgetsOf(restrictions: readonly Restriction[]): Budget[] {
  const budgets = restrictions.map(({ budget }) => budget).filter((budget) => !budget.unrestricted);
  return [...new Map(budgets.map((budget) => [budget.id, budget])).values()];
}

/** The patterns that every restriction allows. For people and hints: verdicts never come from here. */
export function reachOf(restrictions: readonly Restriction[]) {
  const budgets = [UNRESTRICTED, ...budgetsOf(restrictions)];
  const candidates = budgets.flatMap((budget) => [...budget.allow, ...budget.ask]);
  const allowed = widest(
    candidates.filter((one) => budgets.every(({ allow }) => takesIn(allow, one))),
  );
  const possible = candidates.filter((one) =>
    budgets.every(({ allow, ask }) => takesIn(allow, one) || takesIn(ask, one)),
  );
  const askable = widest(possible.filter((one) => !takesIn(allowed, one)));
  const except = budgets
    .flatMap((budget) => budget.allow.flatMap((grant) => grant.except))
    .filter((taken) => allowed.some(({ region }) => taken.touches(region)));
  return {
    allowed: allowed.map(grantText),
    askable: askable.map(grantText),
    except: [...new Set(except.map((taken) => taken.text))],
  };
}
