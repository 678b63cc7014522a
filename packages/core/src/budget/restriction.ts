import { Region, type RegionJson } from "../scope/region.ts";
import { shortDigest } from "../text/digest.ts";
import { type Budget, DISPLAY_ONLY } from "./budget.ts";
import type { RuleLocation, Source } from "./source.ts";

/** Notes on how a restriction came about. They are stored with it. */
export interface Marks {
  /** The model was never told this origin's name. */
  readonly unseen?: true | undefined;
  /** The origin is another spelling of what was read, to which the default does not apply. */
  readonly alias?: true | undefined;
  /** It came from a label on storage, so `$named` and `$known` no longer grow. */
  readonly frozen?: true | undefined;
  /** For a frozen one: the conversation that wrote the label, and the id that it had there. */
  readonly was?: string | undefined;
  /** Shadow mode let it in; an enforcing guard would not have. */
  readonly shadow?: true | undefined;
  /** For a region: the keys of rules that touch it, but nothing that was read from it. */
  readonly missed?: readonly string[] | undefined;
  /**
   * Set where the region stands for many origins: how many approvals had been asked for by then,
   * so that a read after an approval still counts as new.
   */
  readonly merged?: number | undefined;
}

export interface RestrictionFields {
  readonly type: Source["type"];
  readonly origin: Region;
  readonly rule: RuleLocation;
  readonly budget: Budget;
  readonly readers?: readonly Region[] | undefined;
  readonly among?: readonly Region[] | undefined;
  readonly marks?: Marks | undefined;
}

export interface RestrictionJson extends Marks {
  readonly is: Source["type"];
  readonly origin: RegionJson;
  readonly rule: string;
  readonly budget: string;
  readonly readers?: readonly RegionJson[] | undefined;
  readonly among?: readonly RegionJson[] | undefined;
}

const NOBODY: readonly Region[] = [];
const NO_MARKS: Marks = {};

/** An origin, and the budget that it had when it was read. */
export class Restriction {
  readonly type: Source["type"];
  readonly origin: Region;
  readonly rule: RuleLocation;
  readonly budget: Budget;
  readonly readers: readonly Region[];
  /** For a batch: the origins that it stands for, all within `origin`. */
  readonly among: readonly Region[];
  readonly marks: Marks;
  #fact: string | undefined;
  #id: string | undefined;
  #kin: string | undefined;
  #members: readonly Restriction[] | undefined;
  #frozen: Restriction | undefined;
  #source: Source | undefined;

  constructor({ type, origin, rule, budget, readers, among, marks }: RestrictionFields) {
    this.type = type;
    this.origin = origin;
    this.rule = rule;
    this.budget = budget;
    this.readers = readers && budget.uses("readers") ? readers : NOBODY;
    this.among = among ?? NOBODY;
    this.marks = marks ?? NO_MARKS;
  }

  with(changes: Partial<RestrictionFields>): Restriction {
    const { type, origin, rule, budget, readers, among } = this;
    const marks = { ...this.marks, ...changes.marks };
    return new Restriction({ type, origin, rule, budget, readers, among, ...changes, marks });
  }

  /** As it goes into a label on storage, where other conversations will meet it. */
  frozen(budget: Budget, writer: string): Restriction {
    const marks = { unseen: true, frozen: true } as const;
    if (budget === this.budget) return (this.#frozen ??= this.with({ marks }));
    return this.with({ budget, marks: { ...marks, was: `${writer}/${this.id}` } });
  }

  /** Its stored form, which is also its identity. */
  get fact(): string {
    if (this.#fact !== undefined) return this.#fact;
    const { unseen, alias, frozen, was, shadow, missed, merged } = this.marks;
    const readers = this.readers.map((reader) => reader.toJson({ query: true }));
    const isBatch = this.among.length > 0;
    const json: RestrictionJson & { v: 1 | 2 } = {
      v: isBatch ? 2 : 1,
      is: this.type,
      origin: this.origin.toJson({ query: this.budget.uses("origin") }),
      rule: this.rule.key,
      budget: this.budget.id,
      readers: readers.length > 0 ? readers : undefined,
      among: isBatch ? this.among.map((origin) => origin.toJson()) : undefined,
      unseen,
      alias,
      frozen,
      was,
      shadow,
      missed: missed?.length ? missed : undefined,
      merged,
    };
    return (this.#fact = JSON.stringify(json));
  }

  get id(): string {
    return (this.#id ??= shortDigest(this.fact));
  }

  /** The same for restrictions that differ only in where their data was read. */
  get kin(): string {
    if (this.#kin !== undefined) return this.#kin;
    const origin = Region.whole(this.origin.kind);
    return (this.#kin = this.with({ origin, among: NOBODY, marks: { was: undefined } }).fact);
  }

  /** Its origin, or for a batch each that it lists. */
  get origins(): readonly Region[] {
    return this.among.length > 0 ? this.among : [this.origin];
  }

  /** For a batch, the restrictions that it stands for. */
  members(): readonly Restriction[] {
    return (this.#members ??= this.among.map((origin) => this.with({ origin, among: NOBODY })));
  }

  get source(): Source {
    return (this.#source ??= { origin: this.origin.text, rule: this.rule, type: this.type });
  }
}

export function distinct(restrictions: readonly Restriction[]): readonly Restriction[] {
  if (restrictions.length < 2) return restrictions;
  return [...new Map(restrictions.map((one) => [one.fact, one])).values()];
}

export function givenRestriction(
  origin: Region,
  budget: Budget,
  key = "(application)",
): Restriction {
  return new Restriction({ type: "given", origin, rule: { key }, budget });
}

/** For data whose origin nobody can tell: it may reach the user's screen and nothing else. */
export function unknownOrigin(what: string): Restriction {
  return givenRestriction(new Region("unlabelled", [what]), DISPLAY_ONLY, "(unlabelled)");
}
