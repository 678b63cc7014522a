import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { AmbiguousScope } from "../names/context.ts";
import { foldLoosely } from "../scope/fold.ts";
import { unpack } from "../text/json-text.ts";
import { boundedMemo, isList } from "../text/values.ts";
import { type Field, OTHER_ARGUMENTS } from "./parse.ts";

/** The element taken from each list so far. Holes that pass through one list advance together. */
export interface Choice {
  readonly list: string;
  readonly element: unknown;
  readonly earlier: Choice | undefined;
}

export interface Found {
  readonly value: unknown;
  readonly choice: Choice | undefined;
  /** How many lists this look-up fanned out over. */
  readonly lists: number;
  /** It was found inside JSON text, which the tool may or may not unpack. */
  readonly inText?: boolean | undefined;
}

export const EMPTY_LIST = Symbol("empty list");
/** The path goes on through an empty list. */
export const NO_ITEMS = Symbol("no items");
/** The path goes on where the value has no fields. */
export const DEAD_END = Symbol("dead end");

function chosen(choice: Choice | undefined, list: string): Choice | undefined {
  while (choice !== undefined && choice.list !== list) choice = choice.earlier;
  return choice;
}

const lookalikes = new Map<string, string>();

function lookalike(key: string): string {
  return boundedMemo(lookalikes, 10_000, key, () =>
    foldLoosely(key).replace(/(?<=[^_-])[_-]+/g, ""),
  );
}

interface Options {
  /** The names of arguments that are no second spelling of another. */
  readonly declared?: ReadonlySet<string> | undefined;
  /** An argument that is JSON text is found both as it is and unpacked. On the way to one, it always is unpacked. */
  readonly unpacks?: boolean | undefined;
}

interface Search extends Options {
  readonly field: Field;
  readonly found: Found[];
}

function property(object: object, name: string, { field, declared }: Search): unknown {
  if (name === OTHER_ARGUMENTS) {
    const isOther = ([key]: [string, unknown]) => key === name || !declared?.has(key);
    return Object.fromEntries(Object.entries(object).filter(isOther));
  }
  if (field.from === "args") {
    // Some servers match keys without regard to case, so they would read a key that we did not.
    const wanted = lookalike(name);
    for (const key in object) {
      if (
        key !== name &&
        key.length <= name.length * 2 &&
        lookalike(key) === wanted &&
        !declared?.has(key)
      ) {
        throw new AmbiguousScope("comes with a second spelling of its name");
      }
    }
  }
  const value = (object as Record<string, unknown>)[name];
  return typeof value === "function" || name === "__proto__" ? undefined : value;
}

function descend(search: Search, start: Found, at: number, place: string): void {
  const { field, found } = search;
  const { choice, lists, inText } = start;
  let { value } = start;
  for (; !isList(value); at++) {
    const name = field.path[at];
    const unpacked = field.from === "args" ? unpack(value) : undefined;
    if (name === undefined ? unpacked && search.unpacks : unpacked !== undefined) {
      if (name === undefined) found.push({ ...start, value });
      return descend(search, { ...start, value: unpacked, inText: true }, at, place);
    }
    if (name === undefined || value === undefined || value === null) break;
    if (typeof value !== "object" || value instanceof Map) {
      value = DEAD_END;
      break;
    }
    value = property(value, name, search);
    place += `.${name}`;
  }
  if (!isList(value)) {
    found.push({ value, choice, lists, inText });
    return;
  }
  const taken = chosen(choice, place);
  if (taken) return descend(search, { ...start, value: taken.element }, at, `${place}[]`);
  if (value.length === 0)
    found.push({ ...start, value: at < field.path.length ? NO_ITEMS : EMPTY_LIST });
  if (lists > limits.argumentDepth) {
    throw new ChainCapsError(
      "limit-exceeded",
      `Lists nest more than ${limits.argumentDepth} deep.`,
    );
  }
  for (const element of value) {
    const next = { list: place, element, earlier: choice };
    descend(search, { value: element, choice: next, lists: lists + 1, inText }, at, `${place}[]`);
  }
}

/** Every value at a field's path, fanning out over lists. */
export function lookUp(
  field: Field,
  root: unknown,
  choice: Choice | undefined,
  { declared, unpacks }: Options = {},
): Found[] {
  const found: Found[] = [];
  descend({ declared, unpacks, field, found }, { value: root, choice, lists: 0 }, 0, field.from);
  return found;
}
