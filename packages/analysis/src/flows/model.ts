import type { FileAccess, Policy } from "@chaincaps/core";
import {
  argumentsOf,
  type Clause,
  compiledOf,
  type CompiledPolicy,
  expand,
  lexicalContext,
  localFiles,
  memo,
  type Named,
  parseTemplate,
  Region,
  RegionIndex,
  Rulebook,
  STAR,
  type Template,
} from "@chaincaps/core/engine";
import type { CatalogTool } from "../catalog/catalog.ts";
import { inputsFrom, keyOf, type Values } from "./conditions.ts";
import { modesOf } from "./modes.ts";
import { type Placeholders, placeholdersFor } from "./placeholders.ts";
import { type Depth, distinct, meet, sampleScope } from "./regions.ts";
import { respellings, shapedWord } from "./spellings.ts";
import { signatureOf, textOf, type Tool, usableTool } from "./tool.ts";

/** One template of one tool, and all that it can name. */
export interface Use {
  readonly tool: Tool;
  readonly template: Clause;
  readonly region: Region;
}

/** One resource, and its scope as a caller would write it. */
export interface Sample {
  readonly scope: string;
  readonly target: Named;
  /** If the scope is spelled oddly on purpose: its usual spelling. */
  readonly plain?: string;
}

/** What a tool needs whose writes are all optional. */
export const NOWHERE = new Region("nowhere", []);

/** Data that reaches these has left, so reading it back is no further step. */
const outside = new Set(["url", "email", "server", "search"]);

/** Verdicts about a policy must not depend on what happens to be on this disk. */
export const blindFiles: FileAccess | undefined = lexicalContext(new Map(), localFiles()).files;

function toolsIn(policy: CompiledPolicy, catalog: readonly CatalogTool[], word: string): Tool[] {
  const find = (tool: CatalogTool) => usableTool(policy, tool) ?? [];
  const listed = catalog.flatMap(find);
  // A tool that dispatches can reach tools that the catalog does not list.
  if (catalog.length > 0 && !listed.some((tool) => tool.manifest.dispatch)) return listed;
  const declared = [...policy.tools.manifests.keys()].flatMap((key) => {
    const [, server, name = ""] = /^(?:([^/]*)\/)?(.*)$/s.exec(key.replace(/\*+/g, word)) ?? [];
    return find({ name, server });
  });
  return [...listed, ...declared];
}

/** One part of a template, with a wildcard in place of whatever an argument would put there. */
function opened({ kind, parts }: Template, at: number): Template["parts"][number] {
  const [before = "/", part = "", after] = [parts[at - 1], parts[at], parts[at + 1]];
  if (typeof part === "string" || part.fields[0]?.from === "vars") return part;
  // The core would widen all that follows such a hole, and an example needs the rest of the shape.
  const isSegment =
    typeof before === "string" &&
    before.endsWith("/") &&
    typeof after === "string" &&
    after.startsWith("/");
  if (part.spans && isSegment && kind !== "url" && after !== `/${STAR}${STAR}`) {
    return kind === "file" ? STAR + STAR : `${STAR}/${STAR}${STAR}`;
  }
  return { ...part, fields: [{ from: "args", path: [STAR] }], fallback: STAR };
}

/** Such a tool makes the plainer example of a leak. */
function carriesText(tool: Tool): boolean {
  return argumentsOf(tool).some(({ name }) => /^(body|text|content|message)$/.test(name));
}

/** A policy and its tools, indexed by what each can read and write. */
export class Model {
  readonly policy: Policy;
  readonly compiled: CompiledPolicy;
  readonly rules: Rulebook;
  readonly placeholders: Placeholders;
  readonly tools: readonly Tool[];
  readonly declassifiers: readonly Tool[];
  readonly #regions = new Map<string, Region>();
  readonly #indexes = {
    reads: new RegionIndex<Use>(),
    writes: new RegionIndex<Use>(),
    vouches: new RegionIndex<Use>(),
    /** For each writer, one write that every call of it makes. */
    needs: new RegionIndex<Use>(),
  };
  readonly #found = new Map<string, Use[]>();
  readonly #modes = new Map<Tool, Tool[]>();
  readonly #rival: CompiledPolicy | undefined;

  /**
   * With an empty catalog, each key of the policy's `tools` stands for a tool. Given a
   * `rival`, examples also try the values and spellings that only that policy tells apart.
   */
  constructor(
    policy: Policy,
    catalog: readonly CatalogTool[],
    placeholders = placeholdersFor(policy),
    rival?: Policy,
  ) {
    this.#rival = rival && compiledOf(rival);
    this.policy = policy;
    this.compiled = compiledOf(policy);
    this.placeholders = placeholders;
    this.rules = new Rulebook(this.compiled, blindFiles).withVars(placeholders.vars);
    this.tools = toolsIn(this.compiled, catalog, placeholders.word);
    const unlike = new Map<string, Tool[]>();
    for (const tool of [...this.tools.filter(carriesText), ...this.tools])
      memo(unlike, signatureOf(this.#withRival(tool)), () => this.modesOf(tool));
    const modes = [...unlike.values()].flat();
    this.declassifiers = modes.filter((tool) => tool.manifest.declassifies);
    for (const tool of modes) {
      for (const role of ["reads", "writes", "vouches"] as const) {
        for (const use of this.usesOf(tool, role)) this.#indexes[role].add(use.region, use);
      }
      const writes = this.usesOf(tool, "writes");
      const isSure = ({ holes, when }: Clause) =>
        !when && holes.every((hole) => !hole.optional && hole.filters.length === 0);
      const need =
        writes.find(({ template }) => isSure(template)) ??
        (writes[0] && { ...writes[0], region: NOWHERE });
      if (need) this.#indexes.needs.add(need.region, need);
    }
  }

  #withRival(tool: Tool): Tool {
    const twin = this.#rival && usableTool(this.#rival, tool);
    return twin && signatureOf(twin) !== signatureOf(tool)
      ? { ...tool, rival: twin.manifest }
      : tool;
  }

  /** The tool once for each way to call it that its conditions tell apart. */
  modesOf(tool: Tool): readonly Tool[] {
    return memo(this.#modes, tool, () => modesOf(this, this.#withRival(tool)));
  }

  usesOf(tool: Tool, role: "reads" | "writes" | "vouches"): Use[] {
    const templates = role === "writes" ? tool.writes : tool.manifest[role];
    return templates.flatMap((template) => {
      const reach = this.reachOf(template, tool.given);
      // A sample of all that a hole can name would lie outside what a condition on it picks.
      const holes = template.holes.flatMap(({ fields }) => fields.map(keyOf));
      const picked = (template.when ?? [])
        .flatMap((one) => (one.test === "within" && holes.includes(keyOf(one.field)) ? one : []))
        .flatMap(({ budget }) => this.rules.budget(budget).allow)
        .flatMap(({ region }) => meet(reach, region));
      return distinct([...picked, reach]).map((region) => ({ tool, template, region }));
    });
  }

  /** The templates that can name part of a region, the plainest first. */
  uses(role: "reads" | "writes" | "vouches" | "needs", region: Region): readonly Use[] {
    const cost = ({ tool, template }: Use) =>
      (role === "writes" && !carriesText(tool) ? 5 : 0) +
      (template.usesResult ? 1 : 0) +
      tool.writes.length * 2 +
      tool.manifest.reads.length +
      (template.holes.length === 0 ? 1 : 0) +
      (template.kind === "*" ? 99 : 0) +
      (template.holes.some((hole) => hole.filters.length > 0) ? 9 : 0);
    return memo(this.#found, `${role} ${region.text}`, () =>
      [...new Set(this.#indexes[role].candidates(region))]
        .filter((use) => use.region.touches(region))
        .sort((a, b) => cost(a) - cost(b)),
    );
  }

  /** The parts of a region that one tool writes and another reads, though they are no storage. */
  stashes(region: Region): Region[] {
    if (outside.has(region.kind) || (region.kind !== "*" && this.rules.isStorage(region)))
      return [];
    const written = distinct(
      this.uses("writes", region).flatMap((use) => meet(use.region, region)),
    );
    return distinct(
      written
        .filter((part) => !outside.has(part.kind) && !this.rules.isStorage(part))
        .flatMap((part) => this.uses("reads", part).flatMap((use) => meet(use.region, part)))
        // The part that a source singles out may have the wider budget.
        .flatMap((part) => [
          part,
          ...this.rules.touching(part).flatMap((rule) => meet(part, rule.region)),
        ]),
    );
  }

  /** All that a pattern or template can name, whatever the arguments that are not `given`. */
  reachOf(template: Template, given: Values = new Map()): Region {
    const valueOf = (part: Template["parts"][number]) =>
      typeof part === "object" && part.fields[0] ? given.get(keyOf(part.fields[0])) : undefined;
    return memo(this.#regions, template.text + JSON.stringify(template.holes.map(valueOf)), () => {
      const parts = template.parts.map((part, at) =>
        valueOf(part) === undefined ? opened(template, at) : part,
      );
      try {
        const inputs = inputsFrom(given, this.placeholders.vars);
        const [named] = expand({ ...template, parts }, inputs, this.rules);
        return named?.region ?? Region.whole(template.kind);
      } catch {
        return Region.whole(template.kind);
      }
    });
  }

  /** A resource in the region that no rule singles out. */
  sample(region: Region, depth?: Depth, suffix = ""): Sample | undefined {
    const kind = region.kind === "*" ? this.placeholders.word : region.kind;
    const options = { ...this.#rival?.kinds.get(kind), ...this.rules.kinds.get(kind) };
    const word = shapedWord(options, region) ?? this.placeholders.word;
    const sample = this.resource(kind, sampleScope(region, word + suffix, depth));
    // A digest does not tell the name behind it. The way there is open, though no replay shows it.
    const isDigest = sample && this.rules.kinds.get(kind)?.digest && region.isSingle;
    return isDigest ? { ...sample, target: { ...sample.target, region } } : sample;
  }

  /** The sample, and where the rival's options for its kind differ, other spellings of it. */
  spellings(sample: Sample | undefined): Sample[] {
    if (!sample || !this.#rival) return sample ? [sample] : [];
    const { scope: plain, target } = sample;
    const { kind } = target.region;
    const both = [this.rules, this.#rival].map(({ kinds }) => kinds.get(kind) ?? {});
    if (textOf(both[0]) === textOf(both[1])) return [sample];
    const others = [...new Set(both.flatMap((options) => respellings(plain, options)))];
    const respelled = others.flatMap((scope) => this.resource(kind, scope) ?? []);
    return [sample, ...respelled.map((one) => ({ ...one, plain }))];
  }

  /** Undefined if the scope is no name of that kind. */
  resource(kind: string, scope: string): Sample | undefined {
    try {
      const template = parseTemplate(kind === "display" ? kind : `${kind}:{scope}`);
      const [target] = expand(template, { args: { scope } }, this.rules);
      return target && { scope, target };
    } catch {
      return undefined;
    }
  }
}
