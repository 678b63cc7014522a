// What seeing some data costs, as far as the model may be told.
import { Budget } from "../budget/budget.ts";
import type { Rulebook } from "../plan/rulebook.ts";
import { applicable } from "../plan/source-table.ts";
import type { BudgetSpec, GrantSpec } from "../policy/specs.ts";
import { Region } from "../scope/region.ts";
import type { Template } from "../template/parse.ts";
import { memo } from "../text/values.ts";
import { Names } from "./names.ts";
import { Reach } from "./reach.ts";
import { listed } from "./words.ts";

/** A budget that has `display`, in words. */
export interface Limit {
  /** Where the data may go, as it ends the sentence "You can send …". */
  readonly places: string;
  /** The kinds that some tool writes to, and that are not wholly open. */
  readonly closes: readonly string[];
  readonly seals: boolean;
}

export interface Audience {
  /** The directories that no tool may touch. */
  readonly protect: readonly string[];
  /** Whether the guard hears the user, without which `$named` and `$linked` hold nothing. */
  readonly userMessages: boolean;
}

/** About how many characters one list of destinations may take. */
const ROOM = 220;

function kindsWritten({ policy }: Rulebook): string[] {
  const writes = [...policy.tools.manifests.values()].flatMap((manifest) => manifest.writes);
  const isRemote = [...policy.servers.values()].some(({ remote }) => remote);
  return [...new Set([...writes.map(({ kind }) => kind), ...(isRemote ? ["server"] : [])])];
}

export class Outlook {
  readonly names: Names;
  /** For data that no source covers. */
  readonly byDefault: Limit;
  readonly #reach: Reach;
  readonly #kinds: readonly string[];
  readonly #userMessages: boolean;
  readonly #budgets = new Map<BudgetSpec, Budget>();
  readonly #limits = new Map<BudgetSpec, Limit>();
  readonly #met = new Map<string, (Limit | undefined)[]>();

  constructor(rules: Rulebook, { protect, userMessages }: Audience) {
    this.#reach = new Reach(rules);
    this.#kinds = kindsWritten(rules);
    this.#userMessages = userMessages;
    this.names = new Names(rules, this.#reach, protect, (spec) => this.#sure(spec).displayable);
    this.byDefault = { places: "nowhere", closes: this.#kinds, seals: false };
  }

  /** Nothing is said of a budget that lacks `display`. */
  limitOf(spec: BudgetSpec): Limit | undefined {
    const budget = this.#sure(spec);
    if (!budget.displayable) return undefined;
    return memo(this.#limits, spec, () => ({
      places: budget.unrestricted ? "anywhere" : this.#places(spec),
      closes: this.#kinds.filter(
        (kind) => !budget.allows({ region: Region.whole(kind), aliases: [] }),
      ),
      seals: spec.seal,
    }));
  }

  /** The limits of the sources that a read could meet. */
  limitsMet(read: Template): (Limit | undefined)[] {
    return memo(this.#met, read.text, () =>
      this.#reach.of(read).flatMap((region) => {
        const { rules, uncovered } = applicable(this.#reach.touching(region), region);
        const limits = rules.map(({ spec }) => this.limitOf(spec.budget));
        return uncovered ? [...limits, this.byDefault] : limits;
      }),
    );
  }

  /** What a budget allows whatever the variables are. */
  #sure(spec: BudgetSpec): Budget {
    return memo(this.#budgets, spec, () => {
      const fixed = spec.allow.filter(({ pattern }) => pattern.holes.length === 0);
      const grants = fixed.flatMap(({ pattern, except: taken }) => {
        const except = taken.flatMap((one) => this.#reach.of(one));
        return this.#reach.of(pattern).map((region) => ({ region, except, bound: pattern.bound }));
      });
      return new Budget(grants);
    });
  }

  #places({ allow, ask }: BudgetSpec): string {
    const [free, asked] = [this.#grants(allow), this.#grants(ask)];
    if (!free) return asked ? `only with a person's approval, to ${asked}` : "nowhere";
    return `only to ${free}${asked && `, or with a person's approval to ${asked}`}`;
  }

  #grants(grants: readonly GrantSpec[]): string {
    const counts = ({ pattern: { kind, bound } }: GrantSpec) =>
      kind !== "display" && (this.#userMessages || (bound !== "named" && bound !== "linked"));
    return listed(
      grants.filter(counts),
      ({ pattern, except }) => {
        const regions = this.#reach.of(pattern);
        const taken = except.filter((one) =>
          this.#reach.of(one).some((hole) => regions.some((region) => region.touches(hole))),
        );
        const but = listed(taken, (one) => this.names.of(one), ROOM / 2);
        return this.names.of(pattern) + (but && ` (except ${but})`);
      },
      ROOM,
    );
  }
}
