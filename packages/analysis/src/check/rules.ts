import type { RuleLocation } from "@chaincaps/core";
import {
  closest,
  listOf,
  parseTemplate,
  type SourceSpec,
  type Template,
} from "@chaincaps/core/engine";
import type { Model } from "../flows/model.ts";
import { type Finding, isFromPack } from "./finding.ts";
import { isSlip } from "./kinds.ts";

/** Kinds that need no tool: the user's message and screen, links in replies, MCP's other channels. */
const alwaysLive = {
  reads: new Set(["*", "prompt", "resource", "mcp-prompt", "ifc", "server", "unlabelled"]),
  writes: new Set(["*", "display", "url", "server"]),
};

/** How the tools spell one kind. */
interface Spelling {
  readonly example: Template | undefined;
  /** Every scope has several segments, so one plain name, such as `repo:acme`, matches none. */
  readonly isDeep: boolean;
}

function spellingsOf(model: Model, role: "reads" | "writes"): Map<string, Spelling> {
  const byKind = Map.groupBy(
    model.tools.flatMap((tool) => tool.manifest[role]),
    ({ kind }) => kind,
  );
  return new Map(
    [...byKind].map(([kind, templates]) => {
      // A search that may find anything says nothing of how the kind is spelled.
      const shaped = templates.filter((one) => !/^[^:]+:(\*+|\{result[^}]*\})$/.test(one.text));
      const isDeep = shaped.length > 0 && shaped.every((one) => one.text.includes("/"));
      return [kind, { example: templates[0], isDeep }];
    }),
  );
}

/** Finds patterns that no manifest can ever name. */
class DeadRules {
  readonly findings: Finding[] = [];
  readonly #model: Model;
  readonly #kinds: Record<"reads" | "writes", Map<string, Spelling>>;
  readonly #seen = new Set<Template>();

  constructor(model: Model) {
    this.#model = model;
    this.#kinds = { reads: spellingsOf(model, "reads"), writes: spellingsOf(model, "writes") };
  }

  /** A dead rule that `restricts` may leave open what it was meant to close. */
  test(pattern: Template, role: "reads" | "writes", rule: RuleLocation, restricts: boolean): void {
    const { kind, text } = pattern;
    if (this.#seen.has(pattern) || isFromPack(rule) || alwaysLive[role].has(kind)) return;
    this.#seen.add(pattern);
    const model = this.#model;
    // A shell touches everything, and would make every misspelling look alive.
    const names = (one: { template: Template }) => one.template.kind === kind;
    const isUsed = model.rules
      .regions(pattern)
      .some((region) => model.uses(role, region).some(names));
    const isBuiltIn = /^(file|url|email|memory)$/.test(kind);
    const spelling = this.#kinds[role].get(kind);
    const isTooShallow = spelling?.isDeep === true && !/[/*$]/.test(text);
    if (isUsed && (isBuiltIn || !isTooShallow)) return;
    const isKnown = this.#kinds[role].has(kind);
    const likely = isKnown || isBuiltIn ? undefined : closest(kind, this.#kinds[role].keys());
    const isTypo = likely !== undefined && kind.length + likely.length > 6;
    if (!isKnown && !isTypo && this.#kinds[role].has("*")) return;
    const shape = spelling?.example;
    const slip = [...this.#kinds[role].keys()].find((other) => isSlip(other, kind));
    const otherwise = slip
      ? `If a tool's "${slip}" means "${kind}", spell it so.`
      : "Remove it, unless your application labels such data itself.";
    this.findings.push({
      code: "dead-rule",
      severity: restricts && (isKnown || isTypo) ? "error" : "warning",
      message: `"${text}" can never match: no tool ${role} anything like it.`,
      fix: shape
        ? `Tools name this kind like "${shape.text}". Use ** for any number of segments.`
        : isTypo
          ? `Did you mean the kind "${likely}"?`
          : otherwise,
      rule,
    });
  }
}

/** `model` must stand for every manifest, as a rule may serve a server outside the catalog. */
export function deadRules(model: Model): Finding[] {
  const { budgets, sources, prompt, assertions } = model.compiled;
  const dead = new DeadRules(model);
  for (const { budget, location } of [...budgets.values(), ...sources, ...prompt]) {
    for (const { pattern, except } of [...budget.allow, ...budget.ask]) {
      dead.test(pattern, "writes", location, false);
      for (const taken of except) dead.test(taken, "writes", location, true);
    }
  }
  for (const { pattern, location } of sources) dead.test(pattern, "reads", location, true);
  for (const { source, never, location } of assertions) {
    dead.test(parseTemplate(source), "reads", location, true);
    for (const text of listOf(never)) dead.test(parseTemplate(text), "writes", location, true);
  }
  return dead.findings;
}

export function falseWildcards({ compiled }: Model): Finding[] {
  return compiled.warnings.map(({ message, fix, rule }) => ({
    code: "false-wildcard",
    severity: "error",
    message,
    fix,
    rule,
  }));
}

/** A folder's own name, in a source, an exception or an assertion, says nothing of the files in it. */
export function bareFolders(
  { compiled, rules }: Model,
  isFolder: (path: string) => boolean,
): Finding[] {
  const { budgets, sources, prompt, assertions } = compiled;
  const exceptions = [...budgets.values(), ...sources, ...prompt].flatMap(({ budget, location }) =>
    [...budget.allow, ...budget.ask].flatMap(({ except }) =>
      except.map((pattern) => ({ pattern, location })),
    ),
  );
  const asserted = assertions.flatMap(({ source, never, location }) =>
    [source, ...listOf(never)].map((text) => ({ pattern: parseTemplate(text), location })),
  );
  // An exception appears once for each grant that it is taken from.
  const all = Map.groupBy([...sources, ...exceptions, ...asserted], ({ pattern }) => pattern);
  return [...all].flatMap(([pattern, uses]): Finding[] => {
    const rule = uses[0]?.location;
    if (pattern.kind !== "file" || /[*{]|[\\/]$/.test(pattern.text)) return [];
    const [region] = rules.regions(pattern);
    if (!region || !(isFolder(region.text.slice("file:".length)) || rules.hasRuleBeneath(region)))
      return [];
    const message = `"${pattern.text}" is a folder, and matches none of the files in it.`;
    return [
      { code: "dead-rule", severity: "error", message, fix: `Write "${pattern.text}/**".`, rule },
    ];
  });
}

function wildcardsOf({ pattern, budget }: SourceSpec): string[] {
  // What came from the web may go back there.
  const wide = pattern.kind === "url" ? /^\*$/ : /^((url|email):)?\*\*?$/;
  return budget.allow.map((grant) => grant.pattern.text).filter((text) => wide.test(text));
}

export function wildcardBudgets({ compiled }: Model): Finding[] {
  return compiled.sources.flatMap((source): Finding[] => {
    const [wide, rule] = [wildcardsOf(source), source.location];
    if (wide.length === 0 || isFromPack(rule)) return [];
    const message = `Data from "${rule.key}" may go to "${wide.join('" and "')}", so to anyone.`;
    const fix = "Name the destinations, unless the data is public and no outsider can write it.";
    return [{ code: "wildcard-budget", severity: "warning", message, fix, rule }];
  });
}

/** The key is meant for old chats, but nothing tells those from a history that a client has copied. */
export function unlabelledHistory({ compiled }: Model): Finding[] {
  return compiled.sources
    .filter(({ location }) => location.key === "unlabelled:*")
    .map(({ location: rule }) => ({
      code: "unlabelled-history",
      severity: "warning",
      message:
        'A chat that is copied to a new id without a fork gets the budget of "unlabelled:*", in place of its own.',
      fix: "Keep this budget narrow, or use adopt and fixedTexts and remove the key.",
      rule,
    }));
}
