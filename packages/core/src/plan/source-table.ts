import type { ScopeContext } from "../names/context.ts";
import { showsFolder } from "../names/directory.ts";
import type { SourceSpec } from "../policy/specs.ts";
import { STAR } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { RegionIndex } from "../scope/region-index.ts";
import { expand, type Named } from "../template/expand.ts";
import type { Template } from "../template/parse.ts";

/** One of the regions for which a source's key stands. */
export interface SourceRule {
  readonly spec: SourceSpec;
  readonly region: Region;
  /** It restricts, but neither overrides another rule nor displaces the default. */
  readonly narrowsOnly: boolean;
}

/** A pattern's regions, with links resolved where the disk allows. */
export function patternTargets(pattern: Template, vars: unknown, context: ScopeContext): Named[] {
  try {
    return expand(pattern, { vars }, context);
  } catch (error) {
    const { kinds, files } = context;
    if (pattern.kind !== "file" || files === undefined) throw error;
    // A folder that we may not look into is still named by its plain path.
    const blind = { ...files, inspect: () => undefined, list: () => [] };
    return expand(pattern, { vars }, { kinds, files: blind });
  }
}

/** Whoever writes a folder with a trailing slash means to protect what is in it. */
export function namesAFolder({ text, kind }: Template): boolean {
  return kind !== "email" && /[\\/]$/.test(text);
}

export function rulesOf(spec: SourceSpec, vars: unknown, context: ScopeContext): SourceRule[] {
  const regions = patternTargets(spec.pattern, vars, context).flatMap((target) =>
    spec.pattern.kind === "file" ? [target.region, ...target.aliases] : [target.region],
  );
  const beneath = namesAFolder(spec.pattern) ? regions.filter((r) => r.path.at(-1) !== null) : [];
  return [
    ...regions.map((region) => ({ spec, region, narrowsOnly: false })),
    ...beneath.map((region) => ({ spec, region: region.andBeneath(), narrowsOnly: true })),
  ];
}

/** Everything that a key with variables could come to stand for. */
function reachOf({ pattern }: SourceSpec, context: ScopeContext): Region[] {
  const parts = pattern.parts.map((part) =>
    typeof part === "string"
      ? part
      : { ...part, fields: [{ from: "args", path: [] } as const], fallback: STAR },
  );
  try {
    const open = { ...pattern, parts };
    return patternTargets(open, undefined, context).flatMap(({ region, aliases }) =>
      [region, ...aliases].map((one) => (namesAFolder(pattern) ? one.andBeneath() : one)),
    );
  } catch {
    return [Region.whole(pattern.kind)];
  }
}

/** A policy's sources, indexed. Keys with variables are found by all that they could match. */
export class SourceTable {
  readonly #index = new RegionIndex<SourceRule>();

  constructor(sources: readonly SourceSpec[], context: ScopeContext) {
    for (const spec of sources) {
      const rules =
        spec.pattern.holes.length === 0
          ? rulesOf(spec, undefined, context)
          : reachOf(spec, context).map((region) => ({ spec, region, narrowsOnly: true }));
      for (const rule of rules) this.#index.add(rule.region, rule);
    }
  }

  /** The rules that touch a region. `bind` gives the rules of a key with variables. */
  touching(region: Region, bind: (spec: SourceSpec) => readonly SourceRule[]): SourceRule[] {
    const rules: SourceRule[] = [];
    for (const rule of this.#index.candidates(region)) {
      if (!rule.region.touches(region)) continue;
      if (rule.spec.pattern.holes.length === 0) rules.push(rule);
      else rules.push(...bind(rule.spec).filter((bound) => bound.region.touches(region)));
    }
    return rules;
  }

  /** Whether the policy names something beneath this path, which shows it to be a folder. */
  hasRuleBeneath(path: Region): boolean {
    return this.#index
      .candidates(path.andBeneath())
      .some(({ region }) => showsFolder(region, path));
  }
}

/**
 * Of the rules that touch a region, those whose budget applies to some of it, and whether the
 * default does. A rule is overridden where one strictly inside it covers the whole region.
 */
export function applicable(
  touching: readonly SourceRule[],
  region: Region,
): { rules: readonly SourceRule[]; uncovered: boolean } {
  const covering = touching.filter((rule) => !rule.narrowsOnly && rule.region.contains(region));
  const rules = touching.filter(
    (outer) =>
      !covering.some(
        (inner) => outer.region.contains(inner.region) && !inner.region.contains(outer.region),
      ),
  );
  return { rules, uncovered: covering.length === 0 };
}
