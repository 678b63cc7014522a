import { Budget, DISPLAY_ONLY, type Grant, UNRESTRICTED } from "../budget/budget.ts";
import { type Marks, Restriction } from "../budget/restriction.ts";
import type { RuleLocation } from "../budget/source.ts";
import type { FileAccess } from "../files.ts";
import type { Write } from "../kernel/planned.ts";
import { isStorageKind } from "../names/canonical.ts";
import type { ScopeContext } from "../names/context.ts";
import { canonicalNumber } from "../names/numbers.ts";
import type { CompiledPolicy } from "../policy/compiled.ts";
import type { BudgetSpec, GrantSpec, Manifest, SourceSpec } from "../policy/specs.ts";
import { PROMPT, Region } from "../scope/region.ts";
import type { Place } from "../scope/target.ts";
import type { Template } from "../template/parse.ts";
import { listOf, memo } from "../text/values.ts";
import {
  applicable,
  namesAFolder,
  patternTargets,
  rulesOf,
  type SourceRule,
  SourceTable,
} from "./source-table.ts";

export const DEFAULT_RULE: RuleLocation = { key: "(default)" };

/** What all the rulebooks of one policy share, whatever their variables. */
interface Shared {
  readonly table: SourceTable;
  readonly locations: ReadonlyMap<string, RuleLocation>;
  readonly budgets: WeakMap<BudgetSpec, Budget>;
}

function hasVariables({ allow, ask }: BudgetSpec): boolean {
  const patterns = [...allow, ...ask].flatMap((grant) => [grant.pattern, ...grant.except]);
  return patterns.some((pattern) => pattern.holes.length > 0);
}

/** A policy on one file system, with one set of the application's variables. */
export class Rulebook implements ScopeContext {
  readonly policy: CompiledPolicy;
  readonly kinds: ScopeContext["kinds"];
  readonly files: FileAccess | undefined;
  readonly vars: unknown;
  readonly #shared: Shared;
  readonly #budgets = new WeakMap<BudgetSpec, Budget>();
  readonly #rules = new Map<SourceSpec, SourceRule[]>();
  readonly #bind = (spec: SourceSpec) =>
    memo(this.#rules, spec, () => rulesOf(spec, this.vars, this));

  constructor(
    policy: CompiledPolicy,
    files: FileAccess | undefined,
    base?: { of: Rulebook; vars: unknown },
  ) {
    this.policy = policy;
    this.kinds = policy.kinds;
    this.files = files;
    this.vars = base?.vars;
    const sources = [...policy.sources, ...policy.prompt];
    this.#shared = base
      ? base.of.#shared
      : {
          table: new SourceTable(policy.sources, this),
          locations: new Map(sources.map(({ location }) => [location.key, location])),
          budgets: new WeakMap(),
        };
  }

  withVars(vars: unknown): Rulebook {
    return new Rulebook(this.policy, this.files, { of: this, vars });
  }

  isStorage({ kind }: Region): boolean {
    return isStorageKind(kind, this);
  }

  asWrite({ region, aliases, doubt, spelling, written, touches }: Place): Write {
    const kind = this.kinds.get(region.kind);
    return {
      region,
      aliases,
      doubt,
      spelling,
      written,
      touches,
      foldsCase: kind?.case === "fold",
      isNumber: canonicalNumber(written, kind) !== undefined,
      after: listOf(kind?.after),
      isStorage: this.isStorage(region),
    };
  }

  isDefault({ rule }: Restriction): boolean {
    return rule.key === DEFAULT_RULE.key || rule.key === "*";
  }

  hasRuleBeneath(path: Region): boolean {
    return this.#shared.table.hasRuleBeneath(path);
  }

  /** Where the rule with this key stands today, if it still does. */
  locate(type: Restriction["type"], key: string): RuleLocation | undefined {
    if (type === "source")
      return key === DEFAULT_RULE.key ? DEFAULT_RULE : this.#shared.locations.get(key);
    return type === "given" ? undefined : this.policy.tools.manifests.get(key)?.location;
  }

  regions(pattern: Template): Region[] {
    return patternTargets(pattern, this.vars, this).map((target) => target.region);
  }

  /** Throws if a variable that it needs is unset. */
  budget(spec: BudgetSpec): Budget {
    const known = this.#shared.budgets.get(spec) ?? this.#budgets.get(spec);
    if (known) return known;
    const grants = (specs: readonly GrantSpec[]) => specs.flatMap((grant) => this.#grants(grant));
    const budget = new Budget(grants(spec.allow), grants(spec.ask), spec.seal);
    (hasVariables(spec) ? this.#budgets : this.#shared.budgets).set(spec, budget);
    return budget;
  }

  #grants({ pattern, except: patterns }: GrantSpec): Grant[] {
    const except = patterns.flatMap((taken) =>
      patternTargets(taken, this.vars, this)
        .flatMap(({ region, aliases }) => (taken.kind === "file" ? [region, ...aliases] : [region]))
        .map((region) => (namesAFolder(taken) ? region.andBeneath() : region)),
    );
    return this.regions(pattern).map((region) => ({
      region,
      except: except.filter((taken) => taken.touches(region)),
      bound: pattern.bound,
    }));
  }

  touching(region: Region): SourceRule[] {
    return this.#shared.table.touching(region, this.#bind);
  }

  /** The restriction that one rule, or with none the default, puts on an origin. */
  restriction(
    origin: Region,
    spec: SourceSpec | undefined,
    marks?: Marks,
    readers?: readonly Region[],
  ) {
    const budget = spec ? this.budget(spec.budget) : DISPLAY_ONLY;
    const rule = spec?.location ?? DEFAULT_RULE;
    return new Restriction({ type: "source", origin, rule, budget, readers, marks });
  }

  /** What the policy's sources say of an origin. */
  restrictionsOn(origin: Region, marks?: Marks, readers?: readonly Region[]): Restriction[] {
    if (origin.kind === "prompt") return this.prompt();
    const missed = marks?.missed && new Set(marks.missed);
    const touching = this.touching(origin);
    const met = missed ? touching.filter((rule) => !missed.has(rule.spec.location.key)) : touching;
    const { rules, uncovered } = applicable(met, origin);
    const specs: (SourceSpec | undefined)[] = [...new Set(rules.map((rule) => rule.spec))];
    if (uncovered && !marks?.alias && !missed?.has(DEFAULT_RULE.key)) specs.push(undefined);
    // The "*" key is the default under another name.
    const applying = marks?.alias ? specs.filter((spec) => spec?.pattern.kind !== "*") : specs;
    return applying.map((spec) => this.restriction(origin, spec, marks, readers));
  }

  prompt(): Restriction[] {
    if (this.policy.prompt.length > 0)
      return this.policy.prompt.map((spec) => this.restriction(PROMPT, spec));
    return [
      new Restriction({
        type: "source",
        origin: PROMPT,
        rule: { key: "prompt" },
        budget: UNRESTRICTED,
      }),
    ];
  }

  /** The ceiling on a tool's output, or the budget under which it releases data. */
  toolRestriction(manifest: Manifest, type: "pass" | "declassified"): Restriction | undefined {
    const spec = type === "pass" ? manifest.pass : manifest.declassifies?.to;
    const rule = manifest.location;
    return (
      spec &&
      new Restriction({
        type,
        origin: new Region("tool", [rule.key]),
        rule,
        budget: this.budget(spec),
      })
    );
  }

  /**
   * What today's policy says of a stored restriction's origin. It holds beside the stored one, so a
   * tighter policy applies at once, and a looser one widens nothing.
   */
  today(stored: Restriction): Restriction[] {
    if (stored.among.length > 0) return stored.members().flatMap((member) => this.today(member));
    const frozenAs = (_: string, kind: string) =>
      [...stored.budget.allow, ...stored.budget.ask]
        .filter((grant) => grant.bound === "frozen" && grant.region.kind === kind)
        .map((grant) => grant.region);
    const today = this.#ruledToday(stored).map((fresh) =>
      stored.with({
        rule: fresh.rule,
        budget: stored.marks.frozen ? fresh.budget.frozen(frozenAs) : fresh.budget,
      }),
    );
    return today.filter((fresh) => fresh.fact !== stored.fact);
  }

  #ruledToday(stored: Restriction): Restriction[] {
    const { type, origin, rule, marks } = stored;
    if (type === "given") return [];
    if (type === "source") {
      // A rule that is gone may have overridden those that were missed.
      const standing = this.locate(type, rule.key) !== undefined;
      return this.restrictionsOn(origin, standing ? marks : { ...marks, missed: undefined });
    }
    const manifest = this.policy.tools.manifests.get(rule.key);
    const fresh = manifest && this.toolRestriction(manifest, type);
    if (fresh) return [fresh];
    return type === "declassified" ? [stored.with({ budget: DISPLAY_ONLY })] : [];
  }
}
