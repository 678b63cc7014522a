// What is worth showing to a confined call. No verdict comes from here: the kernel judges all that is shown.
import type { Budget, Grant } from "../budget/budget.ts";
import type { Restriction } from "../budget/restriction.ts";
import { fateOf } from "../kernel/show.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { takesIn } from "../records/reach.ts";
import type { Region } from "../scope/region.ts";
import { memo } from "../text/values.ts";

/** The fixed places that a conversation can still reach once it has read a folder. */
export class Reach {
  readonly grants: readonly Grant[];
  readonly #exceptions: readonly Region[];
  readonly #rules: Rulebook;
  readonly #keeps = new Map<Budget, boolean>();

  constructor(restrictions: readonly Restriction[], rules: Rulebook) {
    const budgets = [...new Set(restrictions.map(({ budget }) => budget))];
    const fixed = budgets.flatMap(({ allow }) => allow).filter(({ bound }) => bound === undefined);
    const common = fixed.filter((grant) => budgets.every(({ allow }) => takesIn(allow, grant)));
    this.grants = [...new Map(common.map((grant) => [grant.region.text, grant])).values()];
    this.#exceptions = fixed.flatMap(({ except }) => except);
    this.#rules = rules;
  }

  #isKeptBy(budget: Budget): boolean {
    const isOld = (taken: Region) => this.#exceptions.some((old) => old.contains(taken));
    const keeps = ({ region }: Grant) =>
      budget.allow.some(
        (grant) =>
          grant.bound === undefined &&
          grant.region.contains(region) &&
          grant.except.every((taken) => isOld(taken) || !taken.touches(region)),
      );
    return memo(this.#keeps, budget, () => this.grants.every(keeps));
  }

  /** Whether data under this restriction may be shown, and costs the conversation no place. */
  isFree(restriction: Restriction): boolean {
    if (fateOf([restriction]) !== "shown") return false;
    if (this.#isKeptBy(restriction.budget)) return true;
    // Or else a place that is added to the policy would hide every file that was written before.
    const today = restriction.marks.frozen ? this.#rules.today(restriction) : [];
    return today.length > 0 && today.every(({ budget }) => this.#isKeptBy(budget));
  }
}
