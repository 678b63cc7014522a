import {
  type Argument,
  type CallInputs,
  type Condition,
  expandClause,
  type Field,
  type Literal,
  parseTemplate,
  Region,
  type Rulebook,
} from "@chaincaps/core/engine";
import type { Placeholders } from "./placeholders.ts";

/** What it takes to make up values under one policy. */
export interface Sampler {
  readonly rules: Rulebook;
  readonly placeholders: Placeholders;
  sample(region: Region): { readonly scope: string } | undefined;
}

/** The values of a call and of its result, by {@link keyOf} their fields. */
export type Values = ReadonlyMap<string, unknown>;

export const keyOf = ({ from, path }: Field) => [from, ...path].join(".");

/** The arguments or the result that these values make. `lists` are the keys that hold a list. */
export function nested(values: Values, key: string, lists?: ReadonlySet<string>): unknown {
  const names = [...values.keys()]
    .filter((one) => one.startsWith(`${key}.`))
    .map((one) => one.slice(key.length + 1).split(".", 1)[0] ?? "");
  if (!values.has(key) && names.length === 0) return undefined;
  const value =
    values.get(key) ??
    Object.fromEntries(names.map((name) => [name, nested(values, `${key}.${name}`, lists)]));
  return lists?.has(key) ? [value] : value;
}

export function inputsFrom(values: Values, vars: unknown): CallInputs {
  return { args: nested(values, "args"), result: nested(values, "result"), vars };
}

const probe = parseTemplate("condition:probe");

/** Undefined if it cannot be decided: the core then lets it restrict, but not grant. */
export function truthOf(condition: Condition, inputs: CallInputs, rules: Rulebook) {
  const applies = (use: CallInputs["use"]) =>
    expandClause({ ...probe, when: [condition] }, { ...inputs, use }, rules).length > 0;
  return applies("write") ? applies("grant") || undefined : false;
}

/** Values on each side of every line that a condition draws. */
export function valuesAround(model: Sampler, condition: Condition, argument?: Argument): Literal[] {
  if (condition.test === "over") {
    const { limit } = condition;
    return [limit, Math.floor(limit) + 1, limit - 1];
  }
  if (condition.test === "within") {
    const regions = model.rules.budget(condition.budget).allow.map(({ region }) => region);
    const outside = [...new Set(regions.map(({ kind }) => kind))].map((kind) => Region.whole(kind));
    return [...regions, ...outside].flatMap((region) => model.sample(region)?.scope ?? []);
  }
  const { literals } = condition;
  const largest = literals.reduce<number>((most, one) => Math.max(most, Number(one) || 0), 0);
  const another = (one: Literal) =>
    typeof one === "boolean"
      ? !one
      : typeof one === "number"
        ? largest + 1
        : model.placeholders.word;
  return [...(argument?.choices ?? []), ...literals, ...literals.map(another)];
}
