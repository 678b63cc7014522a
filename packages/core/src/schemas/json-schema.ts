import { isRecord } from "../text/values.ts";

type Schema = Record<string, unknown>;

function call(holder: unknown, method: string, ...args: unknown[]): unknown {
  const work = isRecord(holder) ? holder[method] : undefined;
  return typeof work === "function" ? work.apply(holder, args) : undefined;
}

function definitionOf(type: unknown): Schema | undefined {
  if (!isRecord(type)) return undefined;
  const definition = isRecord(type._zod) ? type._zod.def : type._def;
  return isRecord(definition) ? definition : undefined;
}

/** Zod 3 and Zod Mini cannot print themselves as JSON Schema, and names and nesting are all that we need. */
function fromZod(type: unknown, depth = 0): Schema {
  const definition = (depth < 16 && definitionOf(type)) || {};
  const {
    typeName = definition.type,
    description,
    values,
    options,
    left,
    right,
    checks,
  } = definition;
  const name = String(typeName).replace(/^Zod/, "").toLowerCase();
  const inner = (part: unknown) => fromZod(part, depth + 1);
  const about = typeof description === "string" ? { description } : {};
  const wrapped =
    definition.innerType ?? definition.schema ?? definition.in ?? call(definition, "getter");
  if (wrapped !== undefined || name === "branded")
    return { ...inner(wrapped ?? definition.type), ...about };
  if (name === "array")
    return { ...about, type: "array", items: inner(definition.element ?? definition.type) };
  if (name === "enum")
    return { ...about, type: "string", enum: values ?? Object.values(definition.entries ?? {}) };
  if (Array.isArray(options)) return { ...about, anyOf: options.map(inner) };
  if (left) return { ...about, allOf: [left, right].map(inner) };
  const shape = call(definition, "shape") ?? definition.shape;
  if (!isRecord(shape)) {
    const kinds = [definition.format, ...[checks].flat().map((one) => isRecord(one) && one.kind)];
    const format = kinds.includes("email") ? "email" : kinds.includes("url") ? "uri" : undefined;
    return { ...about, format, type: /^(string|number|boolean)$/.exec(name)?.[0] };
  }
  const fields = Object.entries(shape);
  const isOptional = (field: unknown) =>
    call(field, "isOptional") ?? definitionOf(field)?.type === "optional";
  return {
    ...about,
    type: "object",
    properties: Object.fromEntries(fields.map(([key, field]) => [key, inner(field)])),
    required: fields.filter(([, field]) => isOptional(field) !== true).map(([key]) => key),
  };
}

/** JSON Schema from itself, a Standard Schema that can print it, Zod, or the AI SDK's wrappers. */
export function toJsonSchema(given: unknown): Schema | undefined {
  const isLazy = typeof given === "function" && !("~standard" in given);
  const schema = (isLazy ? (given as () => unknown)() : given) as Schema | null | undefined;
  if (!isRecord(schema) && typeof schema !== "function") return undefined;
  const standard = schema["~standard"];
  const options = { target: "draft-07", libraryOptions: { unrepresentable: "any" } };
  const printed = isRecord(standard) && call(standard.jsonSchema, "input", options);
  if (isRecord(printed)) return printed;
  if (definitionOf(schema)) return fromZod(schema);
  if ("jsonSchema" in schema) return toJsonSchema(schema.jsonSchema);
  return standard === undefined && !("then" in schema) ? schema : undefined;
}
