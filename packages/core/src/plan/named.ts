import type { Ledger } from "../kernel/state.ts";
import { canonicalise, checkLiteral } from "../names/canonical.ts";
import { findLinks } from "../names/links.ts";
import { foldCase } from "../scope/fold.ts";
import { ANY_SEGMENT } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import type { Target } from "../scope/target.ts";
import { encode } from "../store/format.ts";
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
function overEitherScheme(url: Region): Region {
  const [host = null, scheme, , ports, ...rest] = url.path;
  if (scheme !== "http" || ports !== "default") return url;
  return Region.fromJson(["url", [host, ANY_SEGMENT, ANY_SEGMENT, ports, ...rest], url.queryId]);
}

export function destinationFact(is: "named" | "known", region: Region): string {
  const destination = region.kind === "url" ? overEitherScheme(region) : region;
  return encode({ is, destination: destination.toJson({ query: true }) });
}

/** What to store of the user's own message, for `$named`. */
export function namingFacts(text: string, rules: Rulebook): string[] {
  const facts = new Set<string>();
  for (const kind of rules.policy.namedKinds) {
    const find = kind === "email" ? findAddresses : kind === "url" ? findLinks : undefined;
    // Other kinds have no shape to find them by, so the message is searched when it matters.
    if (find === undefined) facts.add(encode({ is: "said", text }));
    for (const scope of find?.(text) ?? []) {
      for (const region of regionsOf(kind, scope, rules))
        facts.add(destinationFact("named", region));
    }
  }
  return [...facts];
}

const opens = /(^|[\s([{<"“‘«`]|(^|\s)['*]+|[,;:] ?)[#@]?$/u;
const closes = /^(['’]s)?[.,;:!?'’*]*($|[\s)\]}>"”»`])|^[,;]\p{L}/u;

function spellsOut(message: string, name: string): boolean {
  for (
    let at = message.indexOf(name);
    at >= 0 && name;
    at = message.indexOf(name, at + name.length)
  ) {
    const before = message.slice(Math.max(0, at - 8), at);
    const after = message.slice(at + name.length, at + name.length + 16);
    if (opens.test(at > 8 ? `x${before}` : before) && closes.test(after)) return true;
  }
  return false;
}

/** Whether the user's own words spell this destination out whole. */
export function isNamed(
  destination: Target & { written?: string },
  ledger: Ledger,
  rules: Rulebook,
): boolean {
  const { region, written } = destination;
  if (!region.isSingle) return false;
  if (region.kind === "email" || region.kind === "url") return ledger.named.has(region);
  const fold = rules.kinds.get(region.kind)?.case === "fold" ? foldCase : (text: string) => text;
  const names = [region.text.slice(region.kind.length + 1), written ?? ""].map(fold);
  return ledger.said.some((message) => names.some((name) => spellsOut(fold(message), name)));
}
