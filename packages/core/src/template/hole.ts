import { ChainCapsError } from "../errors.ts";
import { checkLiteral } from "../names/canonical.ts";
import { AmbiguousScope } from "../names/context.ts";
import { findLinks } from "../names/links.ts";
import { STAR } from "../scope/glob.ts";
import { isRecord, parseStructure } from "../text/values.ts";
import { type Choice, DEAD_END, EMPTY_LIST, type Found, lookUp, NO_ITEMS } from "./lookup.ts";
import type { Field, Filter, Hole } from "./parse.ts";

/** Stands for the result before there is one, and for an error. */
export const NO_RESULT = Symbol("no result");

/** Stands for the arguments of calls that nobody will get to check. They could name anything. */
export const ANY_ARGUMENTS = Symbol.for("chaincaps.any-arguments");

/** Fills a hole whose value in the result cannot be read, and so could lead anywhere in its kind. */
export const ANYWHERE = "\u0003";

export interface Inputs {
  /** The argument names that the manifest uses, none of which is a misspelling of another. */
  readonly declared?: ReadonlySet<string>;
  readonly args?: unknown;
  readonly vars?: unknown;
  /** One item of the result, or {@link NO_RESULT}. */
  readonly result?: unknown;
}

/** Scope text for a hole; {@link STAR} if it could be anything. */
export interface Filling extends Omit<Found, "value"> {
  readonly text: string;
}

function stringsIn(value: unknown): string[] {
  const strings: string[] = [];
  const seen = new Set<unknown>([value]);
  for (const part of seen) {
    // Some servers unpack JSON that arrives as a string, and its escapes could hide a link.
    const unpacked = typeof part === "string" ? parseStructure(part) : undefined;
    if (unpacked) seen.add(unpacked);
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

function applyFilter(filter: Filter, value: unknown): string[] {
  if (filter === "links") return findLinks(scalarText(value));
  if (filter === "values") return stringsIn(value);
  if (!isRecord(value)) throw new AmbiguousScope("is not a map");
  return Object.keys(value);
}

function textsOf(hole: Hole, value: unknown): string[] {
  if (value === DEAD_END) throw new AmbiguousScope("lies inside a value that has no fields");
  let values = [value];
  for (const filter of hole.filters) {
    values = [...new Set(values.flatMap((one) => applyFilter(filter, one)))];
  }
  return values.map((one) => {
    const text = scalarText(one);
    // Nothing in a query can change which resource is meant.
    if (hole.place === "query") return encodeURIComponent(text.toWellFormed());
    checkLiteral(text);
    if (hole.place === "subpath" && /^([\\/]|~([\\/]|$)|[a-z]:[\\/])/i.test(text)) {
      throw new AmbiguousScope("is an absolute path where the rest of a path belongs");
    }
    if (
      hole.place === "inner"
        ? /[?#]/.test(text)
        : hole.place === "tail" && /^[^?#]*[?#].*\.\./.test(text)
    ) {
      throw new AmbiguousScope("has a ? or # that some tools would encode");
    }
    if (!hole.spans && text.includes("/"))
      throw new AmbiguousScope("has a / in one of several holes");
    // Some frameworks and servers turn such a string into the list that it spells.
    if (parseStructure(text)) throw new AmbiguousScope("is JSON inside a string");
    return text;
  });
}

function isMissing(value: unknown): boolean {
  return (
    value === undefined ||
    value === null ||
    value === "" ||
    value === EMPTY_LIST ||
    value === NO_ITEMS
  );
}

function whenMissing(hole: Hole, last: Field, at: Omit<Found, "value">): Filling[] {
  if (hole.fallback !== undefined) return [{ ...at, text: hole.fallback }];
  if (hole.optional) return [];
  if (hole.fields.some((field) => field.from === "result")) return [{ ...at, text: STAR }];
  if (last.from === "vars") {
    const message = `The policy needs ${hole.text}, which the application has not set in "vars".`;
    throw new ChainCapsError("unset-variable", message);
  }
  throw new ChainCapsError("missing-argument", `The argument ${hole.text} is missing or empty.`);
}

/** Each way to fill a hole, given the list elements that earlier holes took. */
export function fillHole(
  hole: Hole,
  inputs: Inputs,
  choice: Choice | undefined,
  at = 0,
): Filling[] {
  const field = hole.fields[at];
  if (field === undefined) return [];
  const fromResult = field.from === "result";
  if (fromResult && inputs.result === NO_RESULT) return [{ text: STAR, choice, lists: 0 }];
  if (field.from === "args" && inputs.args === ANY_ARGUMENTS)
    return [{ text: hole.place === "query" ? STAR : ANYWHERE, choice, lists: 0 }];
  const fillings: Filling[] = [];
  for (const { value, choice: taken, lists } of lookUp(
    field,
    inputs[field.from],
    choice,
    inputs.declared,
  )) {
    // An item with nothing for one part of its name is still there, under a name that we do not know.
    if (fromResult && (value === NO_ITEMS || (value === EMPTY_LIST && hole.spans))) continue;
    if (isMissing(value)) {
      const more = at + 1 < hole.fields.length;
      const where = { choice: taken, lists };
      const others = more ? fillHole(hole, inputs, taken, at + 1) : whenMissing(hole, field, where);
      for (const other of others) fillings.push(other);
      continue;
    }
    try {
      for (const text of textsOf(hole, value)) fillings.push({ text, choice: taken, lists });
    } catch (error) {
      if (!fromResult) throw error;
      fillings.push({ text: value === DEAD_END ? STAR : ANYWHERE, choice: taken, lists });
    }
  }
  return fillings;
}
