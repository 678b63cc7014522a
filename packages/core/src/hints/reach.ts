// What a policy's patterns could come to stand for, with no variable and no call at hand.
import type { Rulebook } from "../plan/rulebook.ts";
import { patternTargets, rulesOf, type SourceRule } from "../plan/source-table.ts";
import { STAR } from "../scope/glob.ts";
import { Region } from "../scope/region.ts";
import { RegionIndex } from "../scope/region-index.ts";
import type { Template } from "../template/parse.ts";
import { memo } from "../text/values.ts";

export class Reach {
  readonly #rules: Rulebook;
  readonly #regions = new Map<string, Region[]>();
  readonly #sources = new RegionIndex<SourceRule>();

  constructor(rules: Rulebook) {
    this.#rules = rules;
    for (const spec of rules.policy.sources) {
      const own =
        spec.pattern.holes.length === 0
          ? rulesOf(spec, undefined, rules)
          : this.of(spec.pattern).map((region) => ({ spec, region, narrowsOnly: true }));
      for (const rule of own) this.#sources.add(rule.region, rule);
    }
  }

  /** A template's regions, with a wildcard in each hole. */
  of(template: Template): Region[] {
    return memo(this.#regions, template.text, () => {
      const parts = template.parts.map((part) =>
        typeof part === "string"
          ? part
          : { ...part, fields: [{ from: "args", path: [] } as const], fallback: STAR },
      );
      try {
        return patternTargets({ ...template, parts }, undefined, this.#rules).map(
          ({ region }) => region,
        );
      } catch {
        return [Region.whole(template.kind)];
      }
    });
  }

  /** The rules that could touch a region, under any variables. */
  touching(region: Region): SourceRule[] {
    return this.#sources.candidates(region).filter((rule) => rule.region.touches(region));
  }
}
