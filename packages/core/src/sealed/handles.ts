import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { HANDLE_START } from "../template/hole.ts";
import { jsonText } from "../template/result.ts";
import { isList, parseStructure } from "../text/values.ts";

/**
 * A new expression that finds handles: `[[sealed:ID]]`, or `[[sealed:ID.field.0]]` for a field.
 *
 * @example
 * const handles = reply.match(handlePattern()) ?? [];
 */
export function handlePattern(): RegExp {
  return /\[\[sealed:([\da-f]{32})((?:\.[^.[\]\s]{1,128}){0,32})\]\]/g;
}

export interface Contents {
  readonly text: string;
  /** Where fields are found, if not in the text. */
  readonly data?: unknown;
  /** It stands for an error, and must not be passed on as if it were the data. */
  readonly failed?: boolean | undefined;
}

/** The text of a value, or of the field at `path` (`.a.0`); undefined if there is no such field. */
export function fieldText(value: Contents, path: string): string | undefined {
  if (path === "") return value.text;
  let field: unknown = value.data ?? parseStructure(value.text);
  for (const name of path.slice(1).split(".")) {
    if (typeof field !== "object" || field === null || !Object.hasOwn(field, name))
      return undefined;
    field = (field as Record<string, unknown>)[name];
  }
  return typeof field === "string" ? field : jsonText(field);
}

function isPlain(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype: unknown = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** The ids of the handles anywhere in a call's arguments. Throws if those nest too deeply. */
export function handleIds(value: unknown, depth = 0, ids: string[] = []): string[] {
  if (typeof value === "string") {
    if (value.includes(HANDLE_START))
      for (const [, id = ""] of value.matchAll(handlePattern())) ids.push(id);
  } else if (typeof value === "object" && (isList(value) || isPlain(value))) {
    if (depth >= limits.argumentDepth) {
      throw new ChainCapsError(
        "limit-exceeded",
        `The arguments nest more than ${limits.argumentDepth} deep.`,
      );
    }
    if (isList(value)) for (const inner of value) handleIds(inner, depth + 1, ids);
    else for (const key in value) handleIds(value[key], depth + 1, ids);
  }
  return ids;
}

/** A copy with each handle replaced by what `fill` gives. What is filled in is not searched again. */
export function fillHandles<T>(
  root: T,
  fill: (id: string, path: string, handle: string) => string,
): T {
  let filled = 0;
  const replace = (handle: string, id: string, path: string) => {
    const text = fill(id, path, handle);
    if ((filled += text.length) <= limits.sealedLength) return text;
    throw new ChainCapsError(
      "limit-exceeded",
      `The handles stand for more than ${limits.sealedLength} characters.`,
    );
  };
  const copy = (value: unknown): unknown => {
    if (typeof value === "string") return value.replace(handlePattern(), replace);
    if (isList(value)) return value.map(copy);
    if (!isPlain(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, inner]) => [key, copy(inner)]));
  };
  return copy(root) as T;
}
