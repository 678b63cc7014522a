import type { Fact } from "../kernel/facts.ts";
import { checkLiteral, widestReading } from "../names/canonical.ts";
import { numbersIn } from "../names/numbers.ts";
import { addressesIn, urlsIn } from "../names/written.ts";
import { ANY_SEGMENT } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { asGranted } from "../scope/target.ts";
import type { Rulebook } from "./rulebook.ts";

/** The destinations that a text may add to a bound scope. */
export function spelledRegions(kind: string, scope: string, rules: Rulebook): Region[] {
  try {
    checkLiteral(scope);
    return widestReading(kind, scope, rules).flatMap(asGranted);
  } catch {
    // What cannot be read names nothing.
    return [];
  }
}

/** Whoever accepts a URL over http accepts it over https too. */
export function overEitherScheme(url: Region): Region {
  const [host = null, scheme, , ports, ...rest] = url.path;
  if (url.kind !== "url" || scheme !== "http" || ports !== "default") return url;
  return Region.fromJson(["url", [host, ANY_SEGMENT, ANY_SEGMENT, ports, ...rest], url.queryId]);
}

/** What to store of the user's own message, for `$named`. */
export function namingFacts(text: string, rules: Rulebook): Fact[] {
  return [...rules.policy.namedKinds].flatMap((kind): Fact[] => {
    const named = (scopes: readonly string[]) =>
      scopes
        .flatMap((scope) => spelledRegions(kind, scope, rules))
        .map((region): Fact => ({ is: "named", destination: overEitherScheme(region) }));
    if (kind === "email") return named(addressesIn(text));
    if (kind === "url") return named(urlsIn(text));
    // Other names have no shape to find them by, so the message is searched when it matters.
    return [{ is: "said", text }, ...named(numbersIn(text, rules.kinds.get(kind) ?? {}))];
  });
}
