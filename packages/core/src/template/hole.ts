import { ChainCapsError } from "../errors.ts";
import { AmbiguousScope } from "../names/context.ts";
import { pathsFrom } from "../names/file-path.ts";
import { STAR } from "../scope/glob.ts";
import { unpack } from "../text/json-text.ts";
import { flatMap, parseStructure } from "../text/values.ts";
import { type Choice, DEAD_END, EMPTY_LIST, type Found, lookUp, NO_ITEMS } from "./lookup.ts";
import type { Field, Hole } from "./parse.ts";
import { checkPlace, textsOf } from "./values.ts";

/** Stands for the result before there is one, and for an error. */
export const NO_RESULT = Symbol("no result");

/** Stands for the arguments of calls that nobody will get to check. They could name anything. */
export const ANY_ARGUMENTS = Symbol.for("chaincaps.any-arguments");

/** Fills a hole whose value in the result cannot be read, and so could lead anywhere in its kind. */
export const ANYWHERE = "\u0003";

/** How an argument's text starts to stand for a sealed value. */
export const HANDLE_START = "[[sealed:";

export const JSON_TEXT = "is JSON inside a string";

export interface Inputs {
  /** The argument names that the manifest uses, none of which is a misspelling of another. */
  readonly declared?: ReadonlySet<string>;
  readonly args?: unknown;
  readonly vars?: unknown;
  /** One item of the result, or {@link NO_RESULT}. */
  readonly result?: unknown;
  /** What the names are for: to be read, to be written, or to become allowed destinations. */
  readonly use?: "read" | "write" | "grant";
}

/** Scope text for a hole; {@link STAR} if it could be anything. */
export interface Filling extends Omit<Found, "value"> {
  readonly text: string;
  /** It is JSON text, taken as it stands. */
  readonly isRaw?: boolean | undefined;
  /** Why it names no resource in this place. */
  readonly flaw?: unknown;
  /** A hole had no value, and stands for anything. */
  readonly guessed?: boolean | undefined;
}

export function isMissing(value: unknown): boolean {
  return (
    value === undefined ||
    value === null ||
    value === "" ||
    value === EMPTY_LIST ||
    value === NO_ITEMS
  );
}

function filled({ choice, lists, inText }: Found, text: string, isRaw = false, flaw?: unknown) {
  return { text, choice, lists, inText, isRaw, flaw } satisfies Filling;
}

function whenMissing(hole: Hole, last: Field, at: Found): Filling[] {
  if (hole.fallback !== undefined) return [filled(at, hole.fallback)];
  if (hole.optional) return [];
  if (hole.fields.some((field) => field.from === "result")) return [filled(at, STAR)];
  if (last.from === "vars") {
    const message = `The policy needs ${hole.text}, which the application has not set in "vars".`;
    throw new ChainCapsError("unset-variable", message);
  }
  throw new ChainCapsError("missing-argument", `The argument ${hole.text} is missing or empty.`);
}

function fillingOf(hole: Hole, field: Field, text: string, at: Found): Filling {
  // Nothing in a query can change which resource is meant.
  if (hole.place === "query") return filled(at, encodeURIComponent(text.toWellFormed()));
  const isRaw = field.from === "args" && unpack(text) !== undefined;
  try {
    checkPlace(hole, text);
    if (!isRaw && parseStructure(text)) throw new AmbiguousScope(JSON_TEXT);
    return filled(at, text, isRaw);
  } catch (flaw) {
    return filled(at, "", isRaw, flaw);
  }
}

function fillFrom(hole: Hole, inputs: Inputs, choice: Choice | undefined, at: number): Filling[] {
  const field = hole.fields[at];
  if (field === undefined) return [];
  const fromResult = field.from === "result";
  if (fromResult && inputs.result === NO_RESULT) return [{ text: STAR, choice, lists: 0 }];
  if (field.from === "args" && inputs.args === ANY_ARGUMENTS)
    return [{ text: hole.place === "query" ? STAR : ANYWHERE, choice, lists: 0 }];
  const [filter] = hole.filters;
  const unpacks = hole.place !== "query" && (filter === undefined || filter === "keys");
  const isLast = at + 1 === hole.fields.length;
  const mayLack = !isLast || hole.optional || hole.fallback !== undefined;
  // As in {result.repo.name ?? result.repo}, for a field that is a record or a plain name.
  const next = hole.fields[at + 1];
  const endsAtNext =
    next?.from === field.from && next.path.join() === field.path.slice(0, -1).join();
  const found = lookUp(field, inputs[field.from], choice, { declared: inputs.declared, unpacks });
  return flatMap(found, (where): Filling[] => {
    const { value } = where;
    // An item with nothing for one part of its name is still there, under a name that we do not know.
    if (fromResult && (value === NO_ITEMS || (value === EMPTY_LIST && hole.spans))) return [];
    const without = () =>
      isLast ? whenMissing(hole, field, where) : fillFrom(hole, inputs, where.choice, at + 1);
    if (isMissing(value) || (value === DEAD_END && endsAtNext)) return without();
    const unpacked = field.from === "args" ? unpack(value) : undefined;
    const others = unpacked === null && mayLack ? without() : [];
    if (unpacked !== undefined && filter === "keys") return others;
    try {
      const texts = textsOf(hole, value, inputs.use === "grant");
      const own = texts.map((text) => fillingOf(hole, field, text, where));
      // Where a value is required, the word "null" is nothing but a name.
      return unpacked === null && !mayLack
        ? own.map((one) => ({ ...one, isRaw: false }))
        : [...own, ...others];
    } catch (error) {
      if (!fromResult) throw error;
      return [filled(where, value === DEAD_END ? STAR : ANYWHERE)];
    }
  });
}

/** Both fillings at once, as this text. */
export function joined(first: Filling, second: Filling, text: string, guessed = false): Filling {
  return {
    text,
    choice: second.choice,
    lists: Math.max(first.lists, second.lists),
    inText: first.inText === true || second.inText,
    isRaw: first.isRaw === true || second.isRaw,
    flaw: first.flaw ?? second.flaw,
    guessed: first.guessed === true || guessed,
  };
}

/** Each way to fill a hole, given the list elements that earlier holes took. */
export function fillHole(hole: Hole, inputs: Inputs, choice: Choice | undefined): Filling[] {
  const { folder } = hole;
  const own = fillFrom(hole, inputs, choice, 0);
  if (folder === undefined) return own;
  return own.flatMap((path) => {
    const folders = path.text === STAR ? [] : fillFrom(folder, inputs, path.choice, 0);
    const whole = folders.flatMap((one) =>
      pathsFrom(one.text, path.text).map((text) => joined(path, one, text)),
    );
    return whole.length > 0 ? whole : path;
  });
}
