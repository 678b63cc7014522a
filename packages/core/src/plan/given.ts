import type { Outcome } from "../api/call.ts";
import { type Budget, DISPLAY_ONLY } from "../budget/budget.ts";
import { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { canonicalise, checkLiteral } from "../names/canonical.ts";
import { compileExtra } from "../policy/extra.ts";
import { GLOBSTAR, STAR } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import type { Named } from "../template/expand.ts";
import type { Rulebook } from "./rulebook.ts";

/** Resources that the application names. A name is literal, but for a closing `:*` or `/**`. */
export function parseResource(name: string, rules: Rulebook): Named[] {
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
  const rest = { written: scope, choice: undefined, lists: 0, guessed: false };
  return canonicalise(kind.toLowerCase(), text, rules).map((target) => ({ ...target, ...rest }));
}

export function givenRestriction(
  origin: Region,
  budget: Budget,
  key = "(application)",
): Restriction {
  return new Restriction({ type: "given", origin, rule: { key }, budget });
}

/** For data whose origin nobody can tell: it may reach the user's screen and nothing else. */
export function unknownOrigin(what: string): Restriction {
  return givenRestriction(new Region("unlabelled", [what]), DISPLAY_ONLY, "(unlabelled)");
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
