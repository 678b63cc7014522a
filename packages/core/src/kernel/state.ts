import type { Budget } from "../budget/budget.ts";
import { Context } from "../budget/context.ts";
import { distinct, type Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { missedRules } from "../plan/read.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { Region } from "../scope/region.ts";
import {
  corrupt,
  decode,
  decodeBudget,
  decodeRestriction,
  decoding,
  type Fact,
  isRestrictionFact,
} from "../store/format.ts";
import { memo } from "../text/values.ts";
import { Destinations } from "./destinations.ts";

export interface LedgerOptions {
  readonly rules: Rulebook;
  /** Leave out what only shadow mode let in, so that decisions come out as they would have. */
  readonly shadow: boolean;
  /** Take restrictions as they were stored, without today's policy. */
  readonly asStored?: boolean | undefined;
}

/** A conversation's facts, decoded. It only grows; a reset makes a new one. */
export class Ledger {
  cursor: string | undefined;
  readonly seen = new Set<number>();
  /** Messages already found recorded, so that a long history is not hashed at every step. */
  readonly audited = new WeakSet();
  readonly named = new Destinations();
  readonly known = new Destinations();
  readonly said: string[] = [];
  /** The requests made for each call that has needed an approval. */
  readonly asked = new Map<string, Set<string>>();
  /** For each destination, the restrictions that a person has lifted, and by which request. */
  readonly grants = new Map<string, Map<string, string>>();
  readonly children = new Set<string>();
  hasParent = false;

  readonly #options: LedgerOptions;
  readonly #budgets = new Map<string, Budget>();
  readonly #stored = new Set<string>();
  readonly #active = new Map<string, Restriction>();
  readonly #perRule = new Map<string, number>();
  readonly #merged = new Map<string, Restriction>();
  readonly #prompt: readonly Restriction[];
  #requests = 0;
  #context: Context | undefined;

  constructor(options: LedgerOptions) {
    this.#options = options;
    this.#prompt = options.asStored
      ? []
      : options.rules.prompt().filter((one) => !one.budget.unrestricted);
    for (const restriction of this.#prompt) this.#active.set(restriction.fact, restriction);
  }

  get context(): Context {
    return (this.#context ??= new Context([...this.#active.values()]));
  }

  /** The prompt's restrictions, until they are stored. */
  get unstoredPrompt(): readonly Restriction[] {
    return this.#prompt.filter((restriction) => !this.#stored.has(restriction.fact));
  }

  has(restriction: Restriction): boolean {
    return this.#stored.has(restriction.fact);
  }

  apply(texts: readonly string[]): void {
    for (const text of texts) decoding(() => this.#applyFact(text, decode(text)));
  }

  #applyFact(text: string, fact: Fact): void {
    if (isRestrictionFact(fact)) {
      if (this.#stored.has(text) || (fact.shadow && this.#options.shadow)) return;
      this.#restrict(decodeRestriction(fact, this.#budgets, this.#options.rules));
      this.#stored.add(text);
      return;
    }
    switch (fact.is) {
      case "budget":
        this.#budgets.set(fact.id, decodeBudget(text, fact));
        return;
      case "seen":
        this.seen.add(fact.id);
        return;
      case "named":
      case "known":
        return this[fact.is].add(Region.fromJson(fact.destination));
      case "said":
        this.said.push(fact.text);
        return;
      case "asked": {
        const requests = memo(this.asked, fact.binding, () => new Set());
        if (!requests.has(fact.request)) this.#requests++;
        requests.add(fact.request);
        return;
      }
      case "grant":
        for (const id of fact.over)
          memo(this.grants, fact.destination, () => new Map()).set(id, fact.request);
        return;
      case "child":
        this.children.add(fact.conversation);
        return;
      case "sealed":
        return;
      case "parent":
        this.hasParent = true;
        return;
      default:
        throw corrupt();
    }
  }

  #restrict(stored: Restriction): void {
    const { rules, asStored } = this.#options;
    const current = asStored ? [stored] : rules.refresh(stored);
    if (stored.marks.merged !== undefined && stored.readers.length === 0 && !asStored) {
      for (const [fact, { rule, budget, origin, marks }] of this.#active) {
        const same = rule.key === stored.rule.key && budget.id === stored.budget.id;
        if (same && marks.merged === undefined && stored.origin.contains(origin))
          this.#active.delete(fact);
      }
    }
    for (const restriction of current) this.#active.set(restriction.fact, restriction);
    this.#perRule.set(stored.rule.key, (this.#perRule.get(stored.rule.key) ?? 0) + 1);
    this.#context = undefined;
  }

  /** What to store for these restrictions: past the cap, a rule's region in place of each origin. */
  toStore(restrictions: readonly Restriction[]): readonly Restriction[] {
    let counts: Map<string, number> | undefined;
    const kept = restrictions.map((restriction) => {
      if (restriction.type !== "source" || this.has(restriction)) return restriction;
      const { key } = restriction.rule;
      const count = (counts?.get(key) ?? this.#perRule.get(key) ?? 0) + 1;
      if (restrictions.length > 1) (counts ??= new Map()).set(key, count);
      return count > limits.originsPerRule ? this.#merge(restriction) : restriction;
    });
    const unique = distinct(kept);
    const room = limits.restrictions - this.#stored.size;
    if (unique.length > room && unique.filter((one) => !this.has(one)).length > room) {
      const message = `The conversation would hold more than ${limits.restrictions} restrictions.`;
      throw new ChainCapsError("limit-exceeded", message);
    }
    return unique;
  }

  #merge(restriction: Restriction): Restriction {
    const { rules } = this.#options;
    const { origin, rule, budget, marks, readers } = restriction;
    const met = rules.touching(origin).find((one) => one.spec.location.key === rule.key);
    const region =
      met === undefined || met.region.kind === "*" ? Region.whole(origin.kind) : met.region;
    const key = [
      region.text,
      rule.key,
      budget.id,
      marks.unseen,
      marks.alias,
      marks.frozen,
      marks.shadow,
      this.#requests,
    ].join();
    const merged = memo(this.#merged, key, () => {
      const missed = missedRules(rules, region, new Set([met?.spec]));
      return restriction.with({
        origin: region,
        readers: [],
        marks: { missed, merged: this.#requests },
      });
    });
    return readers.length === 0 ? merged : merged.with({ readers });
  }
}
