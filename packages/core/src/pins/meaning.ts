import { stableJson } from "../text/digest.ts";
import { isList, isRecord } from "../text/values.ts";

/** JSON Schema gives the order of these lists no meaning, and servers build them from sets. */
const unordered = new Set(["required", "enum", "type", "allOf", "anyOf", "oneOf"]);
/** These hold an argument's value, in which order counts and no key is a keyword. */
const literal = new Set(["const", "default", "enum", "examples"]);
/** The keys of these are names that the server chose. */
const byName = new Set(["properties", "patternProperties", "$defs", "definitions"]);

function mapValues(record: object, change: (value: unknown, key: string) => unknown) {
  return Object.fromEntries(Object.entries(record).map(([key, one]) => [key, change(one, key)]));
}

function inOrder(schema: unknown): unknown {
  if (isList(schema)) return schema.map(inOrder);
  if (!isRecord(schema)) return schema;
  return mapValues(schema, (value, keyword) => {
    if (byName.has(keyword) && isRecord(value)) return mapValues(value, inOrder);
    const inner = literal.has(keyword) ? value : inOrder(value);
    if (!unordered.has(keyword) || !isList(inner)) return inner;
    const items = inner.map((item) => ({ item, text: stableJson(item) }));
    return items.sort((a, b) => (a.text < b.text ? -1 : 1)).map(({ item }) => item);
  });
}

/** A text that two definitions share if they differ only in an order that means nothing. */
export function meaningOf(definition: { inputSchema?: unknown; outputSchema?: unknown }): string {
  const { inputSchema, outputSchema } = definition;
  return stableJson({
    ...definition,
    inputSchema: inOrder(inputSchema),
    outputSchema: inOrder(outputSchema),
  });
}
