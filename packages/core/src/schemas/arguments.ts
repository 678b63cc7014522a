import { OTHER_ARGUMENTS } from "../template/parse.ts";
import { isRecord, listOf } from "../text/values.ts";

/** A tool, as far as its arguments go. */
export interface Described {
  readonly inputSchema?: Readonly<Record<string, unknown>> | undefined;
}

/** One argument of a tool, or a field inside one. Lists are looked through, as templates do. */
export interface Argument {
  /** As a template's hole spells it. */
  readonly path: string;
  readonly name: string;
  readonly description: string;
  readonly format: string | undefined;
  /** It and all that hold it must be given. */
  readonly required: boolean;
  readonly isList: boolean;
  /** The types of the value, or of its elements. Empty if the schema does not say. */
  readonly types: readonly string[];
  /** The only values that it may have. Empty if any will do. */
  readonly choices: readonly string[];
  /** It may have fields that the schema does not list. */
  readonly isOpen: boolean;
}

type Schema = Record<string, unknown>;

const MAX_DEPTH = 5;
const MAX_ARGUMENTS = 2000;

function follow(reference: string, root: Schema): unknown {
  const steps = reference.split("/").slice(1);
  return steps.reduce<unknown>((at, key) => (isRecord(at) ? at[key] : undefined), root);
}

/** Every form that a value may take, through references, unions and lists. */
function formsOf(schemas: readonly unknown[], root: Schema): Schema[] {
  const forms = new Set(schemas.filter(isRecord));
  for (const { $ref, anyOf, oneOf, allOf, items, prefixItems, then, else: otherwise } of forms) {
    const target = typeof $ref === "string" ? follow($ref, root) : undefined;
    const inner = [target, anyOf, oneOf, allOf, items, prefixItems, then, otherwise].flat();
    for (const form of inner) if (isRecord(form)) forms.add(form);
  }
  return [...forms];
}

const stringsOf = (forms: readonly Schema[], key: string) =>
  forms.flatMap((form) => listOf(form[key])).filter((value) => typeof value === "string");

function isOpen(forms: readonly Schema[]): boolean {
  const saysNothing = forms.every((form) => !form.type && !form.properties && !form.enum);
  const takesMore = ({ type, properties, additionalProperties: more }: Schema) =>
    isRecord(more) ||
    more === true ||
    (type === "object" && more !== false && Object.keys(properties ?? {}).length === 0);
  return saysNothing || forms.some(takesMore);
}

function fieldsOf(forms: readonly Schema[]): Map<string, unknown[]> {
  const fields = new Map<string, unknown[]>();
  for (const { properties } of forms) {
    for (const [name, schema] of Object.entries(isRecord(properties) ? properties : {})) {
      fields.set(name, [...(fields.get(name) ?? []), schema]);
    }
  }
  return fields;
}

function listArguments(root: Schema): Argument[] {
  const all: Argument[] = [];
  const holders = [{ forms: formsOf([root], root), prefix: "", depth: 0, required: true }];
  for (const holder of holders) {
    const objects = holder.forms.filter((form) => form.properties);
    for (const [name, schemas] of fieldsOf(objects)) {
      const forms = formsOf(schemas, root);
      const types = stringsOf(forms, "type");
      const path = holder.prefix + name;
      const required =
        holder.required &&
        !types.includes("null") &&
        objects.every((object) => listOf(object.required).includes(name));
      const isFree = forms.some((form) => form.type === "string" && !form.enum && !form.const);
      all.push({
        path,
        name,
        description: stringsOf(forms, "description")[0] ?? "",
        format: stringsOf(forms, "format")[0],
        required,
        isList: types.includes("array"),
        types: types.filter((type) => type !== "array" && type !== "null"),
        choices: isFree ? [] : [...stringsOf(forms, "enum"), ...stringsOf(forms, "const")],
        isOpen: isOpen(forms),
      });
      if (holder.depth < MAX_DEPTH && all.length < MAX_ARGUMENTS) {
        holders.push({ forms, prefix: `${path}.`, depth: holder.depth + 1, required });
      }
    }
  }
  return all;
}

const known = new WeakMap<Described, readonly Argument[]>();

export function argumentsOf(tool: Described): readonly Argument[] {
  const found = known.get(tool) ?? listArguments(tool.inputSchema ?? {});
  known.set(tool, found);
  return found;
}

/** Whether the schema has this path, or leaves room for it. */
export function mayHave(tool: Described, path: string): boolean {
  if (path === OTHER_ARGUMENTS) return true;
  const all = argumentsOf(tool);
  if (all.length === 0) return !tool.inputSchema || takesAnything(tool);
  return all.some((one) => one.path === path || (one.isOpen && path.startsWith(`${one.path}.`)));
}

/** Whether the schema lists no argument, and yet invites some. */
export function takesAnything(tool: Described): boolean {
  const more = tool.inputSchema?.additionalProperties;
  return argumentsOf(tool).length === 0 && (more === true || isRecord(more));
}

/** Whether a caller can put text of its own choosing in it. */
export function isFreeText({ types, choices, isOpen }: Argument): boolean {
  return choices.length === 0 && (types.includes("string") || (types.length === 0 && isOpen));
}
