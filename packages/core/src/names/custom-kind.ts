import { foldCase } from "../scope/fold.ts";
import { STAR, toSegment } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { NO_ALIASES, type Target } from "../scope/target.ts";
import { shortDigest } from "../text/digest.ts";
import type { KindInput } from "./context.ts";
import { AmbiguousScope } from "./context.ts";
import { canonicalNumber, hasNumbers, withoutSpacing } from "./numbers.ts";

const uuid =
  /^(?:urn:uuid:)?\{?([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})\}?$/i;

function canonicalSegment(segment: string, options: KindInput | undefined): string {
  if (segment === "") throw new AmbiguousScope("has an empty segment");
  if (segment.length <= 6 && /^(\.|%2e){1,2}$/i.test(segment))
    throw new AmbiguousScope("has a dot segment");
  if (segment.trim() !== segment) throw new AmbiguousScope("has a segment padded with spaces");
  const groups = options?.uuid === true ? uuid.exec(segment) : null;
  if (groups) return groups.slice(1).join("-").toLowerCase();
  const name =
    canonicalNumber(segment, options) ?? (options?.case === "fold" ? foldCase(segment) : segment);
  return options?.digest === true && !name.includes(STAR) ? shortDigest(name) : name;
}

/** The name as a service would read it if a tool put it into a URL unescaped. */
function asUrlPath(scope: string): string {
  const path = scope.replace(/(?<=[^/])[?#].*/s, "");
  try {
    return decodeURIComponent(path);
  } catch {
    return path;
  }
}

/** A scope of a kind that the operator defines. */
export function canonicalCustom(kind: string, scope: string, options?: KindInput): Target {
  if (/\\|%2f|%5c/i.test(scope)) throw new AmbiguousScope("has a backslash or an encoded slash");
  const toRegion = (text: string) => {
    const segments = text
      .slice(text.startsWith("/") ? 1 : 0, text.endsWith("/") ? -1 : undefined)
      .split("/");
    return new Region(
      kind,
      segments.map((segment) => toSegment(canonicalSegment(segment, options))),
    );
  };
  const region = toRegion(scope);
  if (!/[?#%]/.test(scope) && !hasNumbers(options)) return { region, aliases: NO_ALIASES };
  // What is no plain number may still be dialled as one, as `+1 900 CALL NOW` is.
  const tidy = (segment: string) => (hasNumbers(options) && withoutSpacing(segment)) || segment;
  const lenient = toRegion(
    asUrlPath(scope)
      .split("/")
      .map((segment) => tidy(segment).trim())
      .join("/"),
  );
  return { region, aliases: lenient.text === region.text ? NO_ALIASES : [lenient] };
}
