import type { Fact } from "../kernel/facts.ts";
import { canonicalise, checkLiteral } from "../names/canonical.ts";
import { findLinks } from "../names/links.ts";
import { ANY_SEGMENT } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import type { Rulebook } from "./rulebook.ts";

function findAddresses(text: string): string[] {
  const words = text
    .split(/[\s<>()[\],;:"“”«»`]+/)
    .filter((word) => word.includes("@") && word.length < 400);
  return words.map((word) => word.replace(/^['‘*]+|(['’]s)?[.!?'’*]*$/g, ""));
}

function regionsOf(kind: string, scope: string, rules: Rulebook): Region[] {
  try {
    checkLiteral(scope);
    return canonicalise(kind, scope, rules).map((target) => target.region);
  } catch {
    // What cannot be read without doubt names nothing.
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
    const find = kind === "email" ? findAddresses : kind === "url" ? findLinks : undefined;
    // Other kinds have no shape to find them by, so the message is searched when it matters.
    if (find === undefined) return [{ is: "said", text }];
    return find(text)
      .flatMap((scope) => regionsOf(kind, scope, rules))
      .map((region) => ({ is: "named", destination: overEitherScheme(region) }));
  });
}
