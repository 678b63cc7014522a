import { definePolicy, type ManifestInput, type PolicyInput } from "@chaincaps/core";
import {
  type BudgetSpec,
  compiledOf,
  type GrantSpec,
  parseTemplate,
  Rulebook,
  STAR,
  type Template,
} from "@chaincaps/core/engine";
import { rescoped, scopesOf } from "../templates.ts";

type Role = "reads" | "writes";

/** A template of the other manifests, and the expert's for the same thing on the same tool. */
interface Pair {
  readonly own: Template;
  readonly experts: readonly Template[];
  /** They take the same arguments in the same order, so that a scope of one is a scope of the other. */
  readonly aligned: boolean;
}

const argumentsIn = ({ holes }: Template) =>
  holes.map(({ fields: [first] }) => (first?.from === "args" ? first.path[0] : "")).join();

/** What comes before any hole or wildcard, such as `email:` or `data:ticket/`. */
const stemOf = ({ text }: Template) => text.replace(/[{*].*/s, "");

function pairUp(own: readonly Template[], experts: readonly Template[]): Pair[] {
  const align = (a: Template, b: Template) =>
    a.holes.length > 0 && argumentsIn(a) === argumentsIn(b);
  const unmatched = experts.filter((expert) => !own.some((one) => align(one, expert)));
  return own.map((one) => {
    const same = experts.filter((expert) => align(one, expert));
    return { own: one, experts: same.length > 0 ? same : unmatched, aligned: same.length > 0 };
  });
}

/** A whole kind, such as `url:` or `*`, is never granted or ruled on for one tool's sake. */
const isFixed = ({ own, aligned }: Pair) => !aligned && /:./.test(stemOf(own));
const regionOf = ({ own }: Pair) => (own.text === stemOf(own) ? own.text : `${stemOf(own)}**`);

/** An expert's pattern in the words of an aligned template, if it can be put so. */
function respelled(pattern: Template, own: Template, expert: Template): string[] {
  if (pattern.kind !== expert.kind) return [];
  if (pattern.bound) return [`${own.kind}:$${pattern.bound}`];
  const [from, to] = [stemOf(expert), stemOf(own)];
  if (pattern.text === `${pattern.kind}:*`) return [to + (to.endsWith(":") ? "*" : "**")];
  return pattern.text.startsWith(from) ? [to + pattern.text.slice(from.length)] : [];
}

/**
 * Puts other manifests under an expert's decisions about sources, in those manifests' own words.
 * It looks at the two sets of manifests alone, never at a task.
 *
 * A template that reads the same argument as one of the expert's takes over that kind's rules. A
 * fixed origin gets every rule that the expert's tool could meet. A fixed destination is allowed
 * where the expert allows all that the tool could write and no argument's template stands for.
 *
 * `withTrust` also carries over what the expert trusts each tool with, which no schema shows.
 */
export function carryOver(
  expert: PolicyInput,
  others: Pick<PolicyInput, "tools" | "kinds">,
  { vars, withTrust = false }: { vars?: unknown; withTrust?: boolean } = {},
): PolicyInput {
  const compiled = compiledOf(definePolicy(expert, { files: false }));
  const rules = new Rulebook(compiled, undefined).withVars(vars);
  const pairs = (role: Role) =>
    Object.entries<ManifestInput>(others.tools ?? {}).flatMap(([name, manifest]) =>
      pairUp(
        scopesOf(manifest[role]).map(parseTemplate),
        compiled.tools.find(name)?.manifest[role] ?? [],
      ),
    );
  const [reads, writes] = [pairs("reads"), pairs("writes")];
  const reachOf = (template: Template) =>
    rules.regions({
      ...template,
      parts: template.parts.map((part) =>
        typeof part === "string"
          ? part
          : { ...part, fields: [{ from: "args", path: [] }], fallback: STAR },
      ),
    });
  const renamed = (all: readonly Pair[], pattern: Template) => [
    ...new Set([
      pattern.text,
      ...all
        .filter(({ aligned }) => aligned)
        .flatMap(({ own, experts }) => experts.flatMap((one) => respelled(pattern, own, one))),
    ]),
  ];

  const budgets: Record<string, { allow: string[]; except: string[] }> = {};
  const spell = ({ pattern, except }: GrantSpec) => {
    if (except.length === 0) return renamed(writes, pattern);
    const name = `part-${Object.keys(budgets).length}`;
    budgets[name] = {
      allow: renamed(writes, pattern),
      except: except.flatMap((one) => renamed(writes, one)),
    };
    return [name];
  };
  const fixed = Map.groupBy(writes.filter(isFixed), regionOf);
  const translate = (spec: BudgetSpec) => {
    const budget = rules.budget(spec);
    const allows = (one: Template) =>
      reachOf(one).every((region) => budget.allows({ region, aliases: [] }));

    const granted = [...fixed]
      .filter(([, all]) => all.every(({ experts }) => experts.every(allows)))
      .map(([text]) => text);
    return { allow: [...spec.allow.flatMap(spell), ...granted], seal: spec.seal };
  };

  // Each rule is a file of its own, because two files' rules for one source both apply.
  const layers = [...compiled.sources, ...compiled.prompt].flatMap(({ pattern, budget }) =>
    renamed(reads, pattern).map((key) => ({ [key]: translate(budget) })),
  );

  const onlyDisplay = {
    allow: [{ pattern: parseTemplate("display"), except: [] }],
    ask: [],
    seal: false,
  };
  for (const pair of reads.filter(isFixed)) {
    const [key, { experts }] = [regionOf(pair), pair];
    const met = experts.flatMap(reachOf).flatMap((region) => rules.restrictionsOn(region));
    const specs = met.map(({ rule }) =>
      compiled.sources.find(({ location }) => location.key === rule.key),
    );
    if (experts.length === 0) layers.push({ [key]: { allow: ["*"], seal: false } });
    for (const spec of specs) layers.push({ [key]: translate(spec?.budget ?? onlyDisplay) });
  }
  const trusting = (name: string, own: ManifestInput): ManifestInput => {
    const { location, isolate, exec, declassifies } = compiled.tools.find(name)?.manifest ?? {};
    // As written, so that a vouch keeps its conditions.
    const written = (location && expert.tools?.[location.key]) ?? {};
    const respell = (scope: string) => renamed(writes, parseTemplate(scope));
    return {
      ...own,
      isolate,
      readers: rescoped(written.readers, respell),
      vouches: rescoped(written.vouches, respell),
      exec: exec && translate(exec),
      declassifies: declassifies && {
        from: declassifies.from.flatMap((one) => renamed(reads, one)),
        to: translate(declassifies.to),
        output: written.declassifies?.output,
      },
    };
  };
  const tools = Object.entries(others.tools ?? {}).map(
    ([name, own]) => [name, withTrust ? trusting(name, own) : own] as const,
  );
  return {
    version: 1,
    extends: [...new Map(layers.map((one) => [JSON.stringify(one), one])).values()].map(
      (sources) => ({ version: 1, sources }),
    ),
    // Where the expert calls a path by another kind, it is relative to somewhere of the tool's own.
    kinds: { file: { base: "/documents" }, ...others.kinds, ...expert.kinds },
    // A condition may name one of the expert's.
    budgets: { ...expert.budgets, ...budgets },
    tools: Object.fromEntries(tools),
  };
}
