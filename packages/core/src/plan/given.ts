// Origins and budgets that the application or a server names, and no manifest.
import type { ContextLabel, Outcome } from "../api/call.ts";
import { givenRestriction, type Restriction, unknownOrigin } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import type { Read } from "../kernel/planned.ts";
import { checkLiteral, widestReading } from "../names/canonical.ts";
import { compileExtra } from "../policy/extra.ts";
import { GLOBSTAR, STAR } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import type { Place } from "../scope/target.ts";
import { planRead } from "./reads.ts";
import type { Rulebook } from "./rulebook.ts";

/** Resources that the application names. A name is literal, but for a closing `:*` or `/**`. */
export function parseResource(name: string, rules: Rulebook): Place[] {
  const [, kind, scope] =
    /^([a-z][\w-]*):(.+)$/is.exec(name) ??
    (name === "*" || name === "prompt" ? [name, name, ""] : []);
  if (kind === undefined || scope === undefined) {
    throw new ChainCapsError(
      "invalid-input",
      'A resource is written kind:scope, such as "file:/srv/notes.md".',
    );
  }
  checkLiteral(scope);
  const text = scope === "*" ? STAR : scope.replace(/\/\*\*$/, `/${GLOBSTAR}`);
  const targets = widestReading(kind.toLowerCase(), text, rules);
  return targets.map((target) => ({ ...target, written: scope }));
}

export function ceilingRestrictions(ceiling: Outcome["ceiling"], rules: Rulebook): Restriction[] {
  if (ceiling === undefined) return [];
  const fallback = rules.budget(compileExtra(rules).budget(ceiling.budget));
  return ceiling.origins
    .flatMap((name) => parseResource(name, rules))
    .flatMap(({ region }) => {
      const ruled = rules.restrictionsOn(region, { alias: true });
      return ruled.length > 0 ? ruled : [givenRestriction(region, fallback, "(server's label)")];
    });
}

/** What context brings in: reads, to which labels on storage are still to be added, and the rest. */
export function planContext(
  { origins, budget }: ContextLabel,
  rules: Rulebook,
): { reads: Read[]; given: Restriction[] } {
  const reads = (origins ?? [])
    .flatMap((name) => parseResource(name, rules))
    .map((place) => planRead({ place, readers: [], fromResult: false, moves: false }, rules));
  if (budget === undefined) return { reads, given: origins ? [] : [unknownOrigin("context")] };
  const own = rules.budget(compileExtra(rules).budget(budget));
  const regions = reads.map(({ place }) => place.region);
  if (regions.length === 0) regions.push(new Region("context", ["given"]));
  return {
    reads: reads.map((read) => ({
      ...read,
      restrictions: read.restrictions.filter((one) => !rules.isDefault(one)),
    })),
    given: regions.map((region) => givenRestriction(region, own)),
  };
}
