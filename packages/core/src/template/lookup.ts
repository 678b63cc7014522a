import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { foldLoosely } from "../scope/fold.ts";
import { AmbiguousScope } from "../scope/target.ts";
import { isList } from "../text/values.ts";
import type { Field } from "./parse.ts";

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
}

export const EMPTY_LIST = Symbol("empty list");
/** The path goes on where the value has no fields. */
export const DEAD_END = Symbol("dead end");

function chosen(choice: Choice | undefined, list: string): Choice | undefined {
  while (choice !== undefined && choice.list !== list) choice = choice.earlier;
  return choice;
}

const lookalike = (key: string) => foldLoosely(key).replace(/[_-]/g, "");

function property(object: object, name: string, from: Field["from"]): unknown {
  if (from === "args") {
    // Some servers match keys without regard to case, so they would read a key that we did not.
    const wanted = name.replace(/[_-]/g, "").length;
    for (const key in object) {
      if (key !== name && key.length >= wanted && key.length <= name.length + 2) {
        if (lookalike(key) === lookalike(name)) {
          throw new AmbiguousScope("comes with a second spelling of its name");
        }
      }
    }
  }
  const value = (object as Record<string, unknown>)[name];
  return typeof value === "function" || name === "__proto__" ? undefined : value;
}

/** Every value at a field's path, fanning out over lists. */
export function lookUp(field: Field, root: unknown, choice: Choice | undefined): Found[] {
  const found: Found[] = [];
  const descend = (value: unknown, at: number, place: string, from: Omit<Found, "value">) => {
    const name = field.path[at];
    if (isList(value)) {
      if (from.lists > limits.argumentDepth)
        throw new ChainCapsError("limit-exceeded", "Too deep.");
      const taken = chosen(from.choice, place);
      if (taken) return descend(taken.element, at, `${place}[]`, from);
      if (value.length === 0) found.push({ value: EMPTY_LIST, ...from });
      for (const element of value) {
        const next = { list: place, element, earlier: from.choice };
        descend(element, at, `${place}[]`, { choice: next, lists: from.lists + 1 });
      }
    } else if (name === undefined || value === undefined || value === null) {
      found.push({ value, choice: from.choice, lists: from.lists });
    } else if (typeof value !== "object" || value instanceof Map) {
      found.push({ value: DEAD_END, ...from });
    } else {
      descend(property(value, name, field.from), at + 1, `${place}.${name}`, from);
    }
  };
  descend(root, 0, field.from, { choice, lists: 0 });
  return found;
}
