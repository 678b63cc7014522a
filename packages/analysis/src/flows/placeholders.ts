import type { Policy } from "@chaincaps/core";
import {
  type BudgetSpec,
  type CompiledPolicy,
  compiledOf,
  type Template,
} from "@chaincaps/core/engine";

function patternsOf({ allow, ask }: BudgetSpec): Template[] {
  return [...allow, ...ask].flatMap((grant) => [grant.pattern, ...grant.except]);
}

function allTemplates({ sources, prompt, tools }: CompiledPolicy): Template[] {
  return [
    ...[...sources, ...prompt].flatMap(({ pattern, budget }) => [pattern, ...patternsOf(budget)]),
    ...[...tools.manifests.values()].flatMap(({ reads, writes, exec, pass, declassifies }) => [
      ...reads,
      ...writes,
      ...[exec, pass, declassifies?.to].flatMap((budget) => (budget ? patternsOf(budget) : [])),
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
  const spelled = templates.map(({ text }) => text.toLowerCase()).join();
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
