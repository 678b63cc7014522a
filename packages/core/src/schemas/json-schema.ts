import { isRecord } from "../text/values.ts";

type Schema = Record<string, unknown>;

function call(holder: unknown, method: string, ...args: unknown[]): unknown {
  const work = isRecord(holder) ? holder[method] : undefined;
  return typeof work === "function" ? work.apply(holder, args) : undefined;
}

/** Zod 3 cannot print itself as JSON Schema, and names and nesting are all that we need. */
function fromZod3(type: unknown, depth = 0): Schema {
  const definition = isRecord(type) && isRecord(type._def) && depth < 16 ? type._def : {};
  const { typeName, description, innerType, schema, values, options } = definition;
  const inner = (part: unknown) => fromZod3(part, depth + 1);
  const about = typeof description === "string" ? { description } : {};
  if (innerType ?? schema) return { ...inner(innerType ?? schema), ...about };
  if (typeName === "ZodArray") return { ...about, type: "array", items: inner(definition.type) };
  if (typeName === "ZodEnum") return { ...about, type: "string", enum: values };
  if (Array.isArray(options)) return { ...about, anyOf: options.map(inner) };
  const shape = call(definition, "shape");
  if (!isRecord(shape)) {
    const name = /^Zod(String|Number|Boolean)$/.exec(String(typeName))?.[1];
    return { ...about, type: name?.toLowerCase() };
  }
  const fields = Object.entries(shape);
  return {
    ...about,
    type: "object",
    properties: Object.fromEntries(fields.map(([key, field]) => [key, inner(field)])),
    required: fields.filter(([, field]) => !call(field, "isOptional")).map(([key]) => key),
  };
}

/** JSON Schema from itself, a Standard Schema that can print it, Zod 3, or the AI SDK's wrappers. */
export function toJsonSchema(given: unknown): Schema | undefined {
  const isLazy = typeof given === "function" && !("~standard" in given);
  const schema = (isLazy ? (given as () => unknown)() : given) as Schema | null | undefined;
  if (!isRecord(schema) && typeof schema !== "function") return undefined;
  const standard = schema["~standard"];
  const options = { target: "draft-07", libraryOptions: { unrepresentable: "any" } };
  const printed = isRecord(standard) && call(standard.jsonSchema, "input", options);
  if (isRecord(printed)) return printed;
  if (isRecord(schema._def) && "typeName" in schema._def) return fromZod3(schema);
  if ("jsonSchema" in schema) return toJsonSchema(schema.jsonSchema);
  return standard === undefined && !("then" in schema) ? schema : undefined;
}
