// The official clients reject a whole list for one malformed entry. Each mend here gives back the
// value itself if it is sound, a copy in the protocol's form if there is one, and otherwise nothing.
import { at, isObject, type JsonObject, objectAt, stringAt } from "../wire/packet.ts";

type Mend = (value: unknown) => unknown;

const text: Mend = (value) => (typeof value === "string" ? value : undefined);
const flag: Mend = (value) => (typeof value === "boolean" ? value : undefined);

function oneOf(...words: unknown[]): Mend {
  return (value) => (words.includes(value) ? value : undefined);
}

function listOf(mend: Mend): Mend {
  return (value) => {
    if (!Array.isArray(value)) return undefined;
    const items = value.map(mend);
    const isSound = items.every((item, index) => item === value[index]);
    return isSound ? (value as unknown[]) : items.filter((item) => item !== undefined);
  };
}

/** An object whose fields have these mends. `rest` is for those that are not named. */
function shape(mends: Record<string, Mend>, rest: Mend = (value) => value) {
  const byKey = new Map(Object.entries(mends));
  return (value: unknown): JsonObject | undefined => {
    if (!isObject(value)) return undefined;
    const fields = Object.entries(value).map(
      ([key, one]) => [key, (byKey.get(key) ?? rest)(one)] as const,
    );
    return fields.every(([key, one]) => one === value[key]) ? value : Object.fromEntries(fields);
  };
}

const icon = shape({ mimeType: text, sizes: listOf(text), theme: oneOf("light", "dark") });

/** Whether each reference within a schema leads somewhere. A 1.x client compiles output schemas as it lists. */
function refsHold(schema: JsonObject, part: unknown = schema): boolean {
  if (typeof part !== "object" || part === null) return true;
  const [start, ...path] = stringAt(part, "$ref")?.split("/") ?? [];
  // One with escapes is left to the client.
  const isPlain = start === "#" && path.every((key) => !/[~%]|^\d+$/.test(key));
  if (isPlain && at(schema, ...path) === undefined) return false;
  return Object.values(part).every((inner) => refsHold(schema, inner));
}

/** From 2026-07-28 on, a property's schema may be a boolean, and an output need not be an object. */
function toolShape(isModern: boolean) {
  const property: Mend = (value) => {
    if (isObject(value) || (isModern && typeof value === "boolean")) return value;
    return value === false ? { not: {} } : {};
  };
  const schema = shape({ properties: shape({}, property), required: listOf(text) });
  const hints = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
  return shape({
    title: text,
    description: text,
    inputSchema: schema,
    outputSchema: (value) => {
      const output = schema(value);
      return output && (isModern || (output.type === "object" && refsHold(output)))
        ? output
        : undefined;
    },
    annotations: shape({ title: text, ...Object.fromEntries(hints.map((hint) => [hint, flag])) }),
    execution: shape({ taskSupport: oneOf("required", "optional", "forbidden") }),
    icons: listOf((value) => (stringAt(value, "src") === undefined ? undefined : icon(value))),
    _meta: shape({}),
  });
}

const [older, modern] = [toolShape(false), toolShape(true)];

/** A tool as clients of this revision take it, or nothing if it has no name. */
export function mended(entry: unknown, isModern: boolean): JsonObject | undefined {
  const tool = (isModern ? modern : older)(entry);
  if (!tool || stringAt(tool, "name") === undefined) return undefined;
  const schema = objectAt(tool, "inputSchema");
  return schema.type === "object" ? tool : { ...tool, inputSchema: { ...schema, type: "object" } };
}
