import { type Budget, type Grant, grantText, UNRESTRICTED } from "../budget/budget.ts";
import type { Restriction } from "../budget/restriction.ts";
import { boundTest } from "../kernel/call.ts";
import type { Ledger } from "../kernel/state.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { Region } from "../scope/region.ts";

/** Whether one of `grants` takes in all of `candidate`, exceptions to parts of it aside. */
function takesIn(grants: readonly Grant[], candidate: Grant): boolean {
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

const MOST_CANDIDATES = 24;
const MOST_HINTS = 6;

function concreteRegions(
  { region, bound }: Grant,
  of: Restriction,
  kind: string,
  ledger: Ledger,
): readonly Region[] {
  if (bound === undefined) return [region.kind === "*" ? Region.whole(kind) : region];
  if (bound === "named" || bound === "known") return ledger[bound].ofKind(kind);
  // These would name something that the model has not seen.
  if (bound === "frozen" || of.marks.unseen) return [];
  return bound === "origin" ? [of.origin] : of.readers;
}

/** Destinations of one kind to which this very call could write instead. */
export function alternatives(
  kind: string,
  {
    restrictions,
    exec,
    ledger,
    rules,
  }: {
    restrictions: readonly Restriction[];
    exec: Budget | undefined;
    ledger: Ledger;
    rules: Rulebook;
  },
): string[] {
  const candidates = new Map<string, Region>();
  for (const { region } of exec?.allow ?? [])
    if (region.kind === kind) candidates.set(region.text, region);
  for (const restriction of restrictions) {
    for (const grant of restriction.budget.allow) {
      if (candidates.size >= MOST_CANDIDATES) break;
      if (grant.region.kind !== kind && grant.region.kind !== "*") continue;
      for (const region of concreteRegions(grant, restriction, kind, ledger).slice(
        0,
        MOST_CANDIDATES,
      )) {
        if (region.kind === kind && !region.queryId) candidates.set(region.text, region);
      }
    }
  }
  const fits = (budget: Budget, region: Region, restriction?: Restriction) =>
    budget.allows({ region, aliases: [] }, boundTest(ledger, rules, restriction)) ||
    (!region.isSingle && !region.isWhole && takesIn(budget.allow, { region, except: [] }));
  return [...candidates.values()]
    .filter(
      (region) =>
        (!exec || fits(exec, region)) && restrictions.every((one) => fits(one.budget, region, one)),
    )
    .slice(0, MOST_HINTS)
    .map((region) => region.text);
}
