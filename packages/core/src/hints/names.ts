// The one way by which a pattern's text gets into a hint.
import { canonicalise } from "../names/canonical.ts";
import { isAbsolutePath } from "../names/file-path.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import type { BudgetSpec } from "../policy/specs.ts";
import { ANY_SEGMENT, pathContains } from "../scope/glob.ts";
import type { Region } from "../scope/region.ts";
import { namesOf } from "../scope/target.ts";
import type { Template } from "../template/parse.ts";
import { visible } from "../text/visible.ts";
import type { Reach } from "./reach.ts";
import { allOf, boundWords, someOf } from "./words.ts";

const LONGEST_NAME = 80;

function holds(outer: Region, inner: Region): boolean {
  return outer.kind === inner.kind && pathContains(outer.loose, inner.loose);
}

function ownFiles({ policy, files }: Rulebook, protect: readonly string[]): Region[] {
  return [...policy.files, ...protect].flatMap((path) => {
    const isWhole = isAbsolutePath(path) || path.startsWith("~");
    const whole = isWhole ? path : `${files?.cwd() ?? ""}/${path}`;
    return canonicalise("file", whole, { kinds: new Map(), files }, true).flatMap(namesOf);
  });
}

/** Names patterns for the model. One that it may not hear of is named by its kind alone. */
export class Names {
  readonly #rules: Rulebook;
  readonly #reach: Reach;
  readonly #ownFiles: readonly Region[];
  readonly #isShown: (budget: BudgetSpec) => boolean;

  constructor(
    rules: Rulebook,
    reach: Reach,
    protect: readonly string[],
    isShown: (budget: BudgetSpec) => boolean,
  ) {
    this.#rules = rules;
    this.#reach = reach;
    this.#ownFiles = ownFiles(rules, protect);
    this.#isShown = isShown;
  }

  of(pattern: Template): string {
    const { kind, bound, holes, text } = pattern;
    if (bound) return boundWords(bound, kind);
    const regions = this.#reach.of(pattern);
    if (holes.length === 0 && regions.every(({ isWhole }) => isWhole)) return allOf(kind);
    const name = visible(text.replace(/\$\{\s*(.*?)\s*\}/g, "<$1>"));
    const isSecret =
      this.#rules.kinds.get(kind)?.digest === true ||
      regions.some((region) => this.#isOurs(region) || this.#isBarred(region));
    return isSecret || name.length > LONGEST_NAME ? someOf(kind) : name;
  }

  /** Whether it points at one of the guard's own files, and not just at the folder round it. */
  #isOurs(region: Region): boolean {
    return this.#ownFiles.some((own) => {
      const siblings = own.withPath([...own.path.slice(0, -1), ANY_SEGMENT]);
      return holds(own.andBeneath(), region) || (region.touches(own) && !holds(region, siblings));
    });
  }

  /** Another source's budget or exception can spell out the key of one that lacks `display`. */
  #isBarred(region: Region): boolean {
    const covering = this.#reach.touching(region).filter((rule) => holds(rule.region, region));
    const isOverridden = (outer: Region) =>
      covering.some(({ region: inner }) => holds(outer, inner) && !holds(inner, outer));
    return covering.some(
      ({ spec, region: key }) => !this.#isShown(spec.budget) && !key.isWhole && !isOverridden(key),
    );
  }
}
