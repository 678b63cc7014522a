import { isObject, type JsonObject, objectAt, stringAt } from "../wire/packet.ts";

const isText = (value: unknown) => typeof value === "string";
const optionalFields = new Map<string, (value: unknown) => boolean>([
  ["title", isText],
  ["description", isText],
  ["outputSchema", isObject],
  ["annotations", isObject],
  ["execution", isObject],
  ["icons", Array.isArray],
  ["_meta", isObject],
]);

/**
 * The official clients reject a whole list for one malformed entry. This gives the entry itself if
 * it is sound, nothing if it has no name, and otherwise a copy in the protocol's form.
 */
export function mended(entry: unknown): JsonObject | undefined {
  if (!isObject(entry) || stringAt(entry, "name") === undefined) return undefined;
  const fields = Object.entries(entry);
  const sound = fields.filter(([field, value]) => optionalFields.get(field)?.(value) ?? true);
  const schema = objectAt(entry, "inputSchema");
  const properties = isObject(schema.properties) ? schema.properties : undefined;
  const required = Array.isArray(schema.required) ? schema.required : undefined;
  const hasSoundSchema =
    schema.type === "object" && properties === schema.properties && required === schema.required;
  if (hasSoundSchema && sound.length === fields.length) return entry;
  const inputSchema = { ...schema, type: "object", properties, required };
  return { ...Object.fromEntries(sound), inputSchema };
}
