import type { Policy } from "@chaincaps/core";
import {
  type BudgetSpec,
  budgetsOf,
  type Clause,
  clausesOf,
  type CompiledPolicy,
  compiledOf,
  type Template,
} from "@chaincaps/core/engine";

function patternsOf({ allow, ask }: BudgetSpec): Template[] {
  return [...allow, ...ask].flatMap((grant) => [grant.pattern, ...grant.except]);
}

function allTemplates({ sources, prompt, tools }: CompiledPolicy): Clause[] {
  return [
    ...[...sources, ...prompt].flatMap(({ pattern, budget }) => [pattern, ...patternsOf(budget)]),
    ...[...tools.manifests.values()].flatMap((manifest) => [
      ...clausesOf(manifest),
      ...budgetsOf(manifest).flatMap(patternsOf),
    ]),
  ];
}

/** What examples are made of: a word that no rule spells, and a value for every variable. */
export interface Placeholders {
  readonly word: string;
  readonly vars: Record<string, unknown>;
}

export function placeholdersFor(...policies: Policy[]): Placeholders {
  const templates = policies.flatMap((policy) => allTemplates(compiledOf(policy)));
  const literals = templates
    .flatMap(({ when = [] }) => when)
    .flatMap((condition) => ("literals" in condition ? condition.literals : []));
  const spelled = [...templates.map(({ text }) => text), ...literals].join().toLowerCase();
  let word = ["other", "elsewhere", "somewhere"].find((one) => !spelled.includes(one)) ?? "other";
  while (spelled.includes(word)) word += "x";
  const vars: Record<string, unknown> = {};
  for (const { kind, parts, holes } of templates) {
    for (const hole of holes) {
      const [{ from, path } = { from: "", path: [] }] = hole.fields;
      if (from !== "vars") continue;
      const name = path.join("-");
      const isRoot = parts[0] === hole;
      const forms: Record<string, string | false> = {
        email: parts.length === 1 ? `user@${name}.test` : parts.at(-1) === hole && `${name}.test`,
        file: isRoot && `/${name}`,
        url: isRoot && `${name}.test`,
      };
      let holder = vars;
      for (const key of path.slice(0, -1)) {
        if (typeof holder[key] !== "object" || !Object.hasOwn(holder, key)) {
          Object.defineProperty(holder, key, { value: {}, enumerable: true, writable: true });
        }
        holder = holder[key] as Record<string, unknown>;
      }
      const last = path.at(-1) ?? "";
      holder[last] = forms[kind] || (holder[last] ?? name);
    }
  }
  return { word, vars };
}
