import type { Restriction } from "../budget/restriction.ts";
import type { Terms } from "../kernel/state.ts";
import { Region } from "../scope/region.ts";
import { memo } from "../text/values.ts";
import { missedRules } from "./read.ts";
import type { Rulebook } from "./rulebook.ts";

/** For a state that is only looked at, or that stands in for one which cannot be read. */
export const NO_TERMS: Terms = { prompt: [], writer: "", widen: (restriction) => restriction };

/** Throws if the prompt's budget needs a variable that is unset. */
export function termsOf(rules: Rulebook, writer: string): Terms {
  // Working these out costs by the size of the policy, and no call may.
  const missedByRegion = new Map<string, string[]>();

  function widen(restriction: Restriction, requests: number): Restriction {
    const { origin, rule } = restriction;
    const met = rules.touching(origin).find((one) => one.spec.location.key === rule.key);
    const region =
      met === undefined || met.region.kind === "*" ? Region.whole(origin.kind) : met.region;
    const missed = memo(missedByRegion, `${rule.key}\n${region.text}`, () =>
      missedRules(rules, region, new Set([met?.spec])),
    );
    return restriction.with({ origin: region, among: [], marks: { missed, merged: requests } });
  }

  return { prompt: rules.prompt().filter(({ budget }) => !budget.unrestricted), writer, widen };
}
