import type { FileAccess, Policy } from "@chaincaps/core";
import {
  argumentsOf,
  compiledOf,
  type CompiledPolicy,
  expand,
  lexicalContext,
  localFiles,
  type Manifest,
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
import { type Placeholders, placeholdersFor } from "./placeholders.ts";
import { type Depth, distinct, meet, sampleScope } from "./regions.ts";

/** A tool that has a manifest. */
export interface Tool extends CatalogTool {
  readonly manifest: Manifest;
  /** Its manifest's, and the write to its server if that is remote. */
  readonly writes: readonly Template[];
}

/** One template of one tool, and all that it can name. */
export interface Use {
  readonly tool: Tool;
  readonly template: Template;
  readonly region: Region;
}

/** One resource, and its scope as a caller would write it. */
export interface Sample {
  readonly scope: string;
  readonly target: Named;
}

/** What a tool needs whose writes are all optional. */
export const NOWHERE = new Region("nowhere", []);

/** Data that reaches these has left, so reading it back is no further step. */
const outside = new Set(["url", "email", "server", "search"]);

/** Verdicts about a policy must not depend on what happens to be on this disk. */
export const blindFiles: FileAccess | undefined = lexicalContext(new Map(), localFiles()).files;

/** Finds a tool's manifest, and the server under which a policy keeps it. Throws on a tie. */
export function findTool(policy: CompiledPolicy, tool: CatalogTool): Tool | undefined {
  const match = policy.tools.find(tool.name, tool.server);
  if (match === undefined) return undefined;
  const { manifest, server } = match;
  const isRemote = server !== undefined && policy.servers.get(server)?.remote === true;
  const implied = isRemote ? [parseTemplate(`server:${server}`)] : [];
  return { ...tool, manifest, writes: [...manifest.writes, ...implied] };
}

function toolsIn(policy: CompiledPolicy, catalog: readonly CatalogTool[], word: string): Tool[] {
  const find = (tool: CatalogTool) => {
    try {
      return findTool(policy, tool) ?? [];
    } catch {
      // A tie between keys denies every call.
      return [];
    }
  };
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
  return { ...part, fields: [{ from: "args", path: [] }], fallback: STAR };
}

/** Such a tool makes the plainer example of a leak. */
function carriesText(tool: Tool): boolean {
  return argumentsOf(tool).some(({ name }) => /^(body|text|content|message)$/.test(name));
}

/** The same text for tools that the guard cannot tell apart. */
export function signatureOf({ manifest, writes }: Tool): string {
  const { location: _, ...rest } = manifest;
  return JSON.stringify({ ...rest, writes }, (_key, value: unknown) =>
    typeof value === "object" && value && "holes" in value ? (value as Template).text : value,
  );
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

  /** With an empty catalog, each key of the policy's `tools` stands for a tool. */
  constructor(
    policy: Policy,
    catalog: readonly CatalogTool[],
    placeholders = placeholdersFor(policy),
  ) {
    this.policy = policy;
    this.compiled = compiledOf(policy);
    this.placeholders = placeholders;
    this.rules = new Rulebook(this.compiled, blindFiles).withVars(placeholders.vars);
    this.tools = toolsIn(this.compiled, catalog, placeholders.word);
    this.declassifiers = this.tools.filter((tool) => tool.manifest.declassifies);
    const unlike = new Map<string, Tool>();
    for (const tool of [...this.tools.filter(carriesText), ...this.tools])
      memo(unlike, signatureOf(tool), () => tool);
    for (const tool of unlike.values()) {
      for (const role of ["reads", "writes", "vouches"] as const) {
        for (const use of this.usesOf(tool, role)) this.#indexes[role].add(use.region, use);
      }
      const writes = this.usesOf(tool, "writes");
      const isSure = ({ holes }: Template) =>
        holes.every((hole) => !hole.optional && hole.filters.length === 0);
      const need =
        writes.find(({ template }) => isSure(template)) ??
        (writes[0] && { ...writes[0], region: NOWHERE });
      if (need) this.#indexes.needs.add(need.region, need);
    }
  }

  usesOf(tool: Tool, role: "reads" | "writes" | "vouches"): Use[] {
    const templates = role === "writes" ? tool.writes : tool.manifest[role];
    return templates.map((template) => ({ tool, template, region: this.reachOf(template) }));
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

  /** All that a pattern or template can name, whatever the arguments. */
  reachOf(template: Template): Region {
    return memo(this.#regions, template.text, () => {
      const parts = template.parts.map((_, at) => opened(template, at));
      try {
        const [named] = expand({ ...template, parts }, this.placeholders, this.rules);
        return named?.region ?? Region.whole(template.kind);
      } catch {
        return Region.whole(template.kind);
      }
    });
  }

  /** A resource in the region that no rule singles out. */
  sample(region: Region, depth?: Depth, suffix = ""): Sample | undefined {
    const kind = region.kind === "*" ? this.placeholders.word : region.kind;
    const scope = sampleScope(region, this.placeholders.word + suffix, depth);
    try {
      const template = parseTemplate(kind === "display" ? kind : `${kind}:{scope}`);
      const [target] = expand(template, { args: { scope } }, this.rules);
      return target && { scope, target };
    } catch {
      return undefined;
    }
  }
}
