import type { Bound } from "../budget/budget.ts";
import { limits } from "../limits.ts";
import { isScopeless } from "../names/canonical.ts";
import type { ScopeContext } from "../names/context.ts";
import { expand } from "../template/expand.ts";
import type { Template } from "../template/parse.ts";
import { closest } from "../text/suggest.ts";
import { isRecord } from "../text/values.ts";
import type { BudgetInput } from "./input.ts";
import type { Site } from "./site.ts";
import type { BudgetSpec, GrantSpec } from "./specs.ts";

type LongForm = Exclude<BudgetInput, string | readonly string[]>;

const EMPTY: BudgetSpec = { allow: [], ask: [], seal: false };

export function isBudgetName(text: string): boolean {
  return /^[\p{L}_][\p{L}\p{N}_.-]*$/u.test(text) && !isScopeless(text.toLowerCase());
}

/** Compiles budgets, and the named ones that they refer to. */
export class BudgetCompiler {
  readonly namedKinds = new Set<string>();
  readonly bounds = new Set<Bound>();
  readonly #named: ReadonlyMap<string, { value: BudgetInput | undefined; site: Site }>;
  readonly #context: ScopeContext;
  readonly #done = new Map<string, BudgetSpec | "in progress">();
  #depth = 0;

  constructor(
    named: ReadonlyMap<string, { value: BudgetInput | undefined; site: Site }>,
    context: ScopeContext,
    compiled: ReadonlyMap<string, { readonly budget: BudgetSpec }> = new Map(),
  ) {
    for (const [name, { budget }] of compiled) this.#done.set(name, budget);
    this.#named = named;
    this.#context = context;
  }

  named(name: string, usedAt: Site): BudgetSpec {
    const [entry, done] = [this.#named.get(name), this.#done.get(name)];
    if (done && done !== "in progress") return done;
    if (entry === undefined) {
      const likely = closest(name, ["display", ...this.#named.keys()]);
      const fix = likely
        ? `Did you mean "${likely}"?`
        : `Define it under "budgets", or write a pattern such as "${name}:*".`;
      usedAt.report(`There is no budget named "${name}".`, fix);
      return EMPTY;
    }
    if (done === "in progress") {
      usedAt.report(`The budget "${name}" includes itself.`, "Break the cycle.");
      return EMPTY;
    }
    if (this.#depth >= limits.policyDepth) {
      const message = `Budgets include each other more than ${limits.policyDepth} levels deep.`;
      usedAt.report(message, "List their patterns in fewer budgets.");
      return EMPTY;
    }
    this.#done.set(name, "in progress");
    this.#depth++;
    const budget = this.compile(entry.value, entry.site);
    this.#depth--;
    this.#done.set(name, budget);
    return budget;
  }

  compile(input: BudgetInput | undefined, site: Site): BudgetSpec {
    if (!isRecord(input)) return this.#union(input, site);
    const long: LongForm = input;
    const allowed = this.#union(long.allow, site.at("allow"));
    const asked = this.#union(long.ask, site.at("ask"));
    const except = this.#exceptions(long.except, site.at("except"));
    const less = (grant: GrantSpec, taken: readonly Template[]) =>
      taken.length === 0 ? grant : { ...grant, except: [...grant.except, ...taken] };
    // Asking for the very thing that is excepted is the way to say "all but this, unless approved".
    const lessUnlessMeant = (grant: GrantSpec) =>
      less(
        grant,
        except.filter((taken) => !this.#covers(taken, grant.pattern)),
      );
    return {
      allow: allowed.allow.map((grant) => less(grant, except)),
      ask: [
        ...allowed.ask.map((grant) => less(grant, except)),
        ...[...asked.allow, ...asked.ask].map(lessUnlessMeant),
      ],
      seal: long.seal ?? allowed.seal,
    };
  }

  #covers(outer: Template, inner: Template): boolean {
    if (outer.holes.length > 0 || inner.holes.length > 0) return outer.text === inner.text;
    const [[a], [b]] = [expand(outer, {}, this.#context), expand(inner, {}, this.#context)];
    return a !== undefined && b !== undefined && a.region.contains(b.region);
  }

  #exceptions(value: LongForm["except"], site: Site): Template[] {
    return site.each(value).flatMap(([text, at]) => {
      if (!isBudgetName(text.trim())) return at.template(text, "pattern", this.#context) ?? [];
      const { allow, ask } = this.named(text.trim(), at);
      if (ask.length > 0 || allow.some((grant) => grant.except.length > 0 || grant.pattern.bound)) {
        at.report(`"${text}" is more than a list of patterns.`, "List the patterns to take away.");
      }
      for (const { pattern } of allow) at.warnOfLookAlike(pattern.written, pattern.kind);
      return allow.map((grant) => grant.pattern);
    });
  }

  #union(value: LongForm["allow"], site: Site): BudgetSpec {
    const [allow, ask] = [new Set<GrantSpec>(), new Set<GrantSpec>()];
    let seal = false;
    for (const [text, at] of site.each(value)) {
      if (isBudgetName(text.trim())) {
        const budget = this.named(text.trim(), at);
        for (const grant of budget.allow) allow.add(grant);
        for (const grant of budget.ask) ask.add(grant);
        seal ||= budget.seal;
        continue;
      }
      const pattern = at.template(text, "grant", this.#context);
      if (pattern) allow.add({ pattern, except: [] });
      if (pattern?.bound) this.bounds.add(pattern.bound);
      // A link counts only on a page that was named.
      if (pattern?.bound === "named" || pattern?.bound === "linked")
        this.namedKinds.add(pattern.kind);
    }
    if (allow.size + ask.size <= limits.budgetPatterns)
      return { allow: [...allow], ask: [...ask], seal };
    site.report(
      `This budget has more than ${limits.budgetPatterns} patterns.`,
      "Use wider patterns.",
    );
    return EMPTY;
  }
}
