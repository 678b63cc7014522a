// From one value of an argument or a result to the texts that fill a hole.
import { checkLiteral } from "../names/canonical.ts";
import { AmbiguousScope } from "../names/context.ts";
import { findLinks } from "../names/links.ts";
import { urlsIn } from "../names/written.ts";
import { unpack } from "../text/json-text.ts";
import { isRecord } from "../text/values.ts";
import { DEAD_END } from "./lookup.ts";
import type { Filter, Hole } from "./parse.ts";

/** Every string beneath a value, and in whatever JSON text it holds, whose escapes could hide a link. */
export function stringsIn(value: unknown): string[] {
  const strings: string[] = [];
  const seen = new Set<unknown>([value]);
  for (const part of seen) {
    seen.add(unpack(part));
    if (typeof part === "string") strings.push(part);
    else if (typeof part === "object" && part)
      Object.values(part).forEach((inner) => seen.add(inner));
  }
  return strings;
}

function scalarText(value: unknown): string {
  if (typeof value === "string") return value;
  if (typeof value === "boolean" || typeof value === "bigint") return String(value);
  if (typeof value !== "number") throw new AmbiguousScope("is not a plain value");
  if (!(Math.abs(value) <= Number.MAX_SAFE_INTEGER)) {
    throw new AmbiguousScope("is a number too large to be read exactly");
  }
  return String(value);
}

/** With `grants`, only the links that are spelled out whole count. Otherwise all that could be one do. */
export function textsOf({ filters, renderer }: Hole, value: unknown, grants: boolean): string[] {
  if (value === DEAD_END) throw new AmbiguousScope("lies inside a value that has no fields");
  const linksIn = (text: string) => (grants ? urlsIn(text) : findLinks(text, renderer));
  const apply = (filter: Filter, one: unknown): string[] => {
    if (filter === "links") return stringsIn(scalarText(one)).flatMap(linksIn);
    if (filter === "values") return stringsIn(one);
    if (!isRecord(one)) throw new AmbiguousScope("is not a map");
    return Object.keys(one);
  };
  let values = [value];
  for (const filter of filters) values = [...new Set(values.flatMap((one) => apply(filter, one)))];
  return values.map(scalarText);
}

/** Refuses a text that would not stay in its hole's place. */
export function checkPlace({ place, spans }: Hole, text: string): void {
  checkLiteral(text);
  if (place === "subpath" && /^([\\/]|~([\\/]|$)|[a-z]:[\\/])/i.test(text))
    throw new AmbiguousScope("is an absolute path where the rest of a path belongs");
  if (place === "inner" ? /[?#]/.test(text) : place === "tail" && /^[^?#]*[?#].*\.\./.test(text))
    throw new AmbiguousScope("has a ? or # that some tools would encode");
  if (!spans && text.includes("/")) throw new AmbiguousScope("has a / in one of several holes");
}
