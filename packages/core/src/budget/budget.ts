import { DISPLAY, EVERYTHING, Region, type RegionJson } from "../scope/region.ts";
import { asSpelled, namesOf, type Target } from "../scope/target.ts";
import { shortDigest } from "../text/digest.ts";

/** A scope such as `$named`, which stands for destinations that are known only at run time. */
export type Bound = "origin" | "named" | "readers" | "known" | "linked";

/** Part of a budget: a region less its exceptions, perhaps only for destinations bound later. */
export interface Grant {
  readonly region: Region;
  readonly except: readonly Region[];
  /** `frozen` is one destination that was `$named` or `$known` when a label was stored. */
  readonly bound?: Bound | "frozen" | undefined;
}

export interface GrantJson {
  readonly to: RegionJson;
  readonly except?: readonly RegionJson[] | undefined;
  readonly bound?: Grant["bound"];
}

export interface BudgetJson {
  readonly allow: readonly GrantJson[];
  readonly ask?: readonly GrantJson[] | undefined;
  readonly seal?: true | undefined;
}

/** Says whether the destination at hand is, say, `$named`. */
export type BoundTest = (bound: Bound) => boolean;

const neverBound: BoundTest = () => false;

function grantJson({ region, except, bound }: Grant): GrantJson {
  const taken = except.length > 0 ? except.map((one) => one.toJson()) : undefined;
  return { to: region.toJson({ query: bound === "frozen" }), except: taken, bound };
}

const grantKey = (grant: Grant) => JSON.stringify(grantJson(grant));

/** In one order and without repeats, so that equal budgets have equal ids. */
function grantsJson(grants: readonly Grant[]): GrantJson[] {
  const texts = new Set(grants.map(grantKey));
  return [...texts].sort().map((text) => JSON.parse(text) as GrantJson);
}

function grantFromJson({ to, except = [], bound }: GrantJson): Grant {
  return { region: Region.fromJson(to), except: except.map((one) => Region.fromJson(one)), bound };
}

export function isExcepted(exception: Region, destination: Target): boolean {
  if (destination.touches) return destination.touches(exception);
  return namesOf(destination).some((name) => exception.touches(name));
}

function anyGrants(grants: readonly Grant[], destination: Target, isBound: BoundTest): boolean {
  for (const { region, except, bound } of grants) {
    const holds =
      bound === "frozen"
        ? region.containsWithQuery(asSpelled(destination))
        : region.contains(destination.region) && (bound === undefined || isBound(bound));
    if (!holds) continue;
    if (!except.some((taken) => isExcepted(taken, destination))) return true;
  }
  return false;
}

/** The places that a value may reach, with every variable filled in. */
export class Budget {
  readonly allow: readonly Grant[];
  readonly ask: readonly Grant[];
  readonly seal: boolean;
  /** Whether the model may see the value. */
  readonly displayable: boolean;
  readonly unrestricted: boolean;
  readonly #bounds: readonly Grant["bound"][];
  #stored: { id: string; fact: string } | undefined;

  constructor(allow: readonly Grant[], ask: readonly Grant[] = [], seal = false) {
    this.allow = allow;
    this.ask = ask;
    this.seal = seal;
    this.displayable = this.allows({ region: DISPLAY, aliases: [] });
    this.unrestricted = this.allows({ region: EVERYTHING, aliases: [] });
    this.#bounds = [...new Set([...allow, ...ask].flatMap((grant) => grant.bound ?? []))];
  }

  static fromJson({ allow, ask = [], seal }: BudgetJson): Budget {
    return new Budget(allow.map(grantFromJson), ask.map(grantFromJson), seal);
  }

  get id(): string {
    return (this.#stored ??= this.#store()).id;
  }

  /** Its stored form. Restrictions refer to it by id, so equal budgets are stored once. */
  get fact(): string {
    return (this.#stored ??= this.#store()).fact;
  }

  #store(): { id: string; fact: string } {
    const ask = this.ask.length > 0 ? grantsJson(this.ask) : undefined;
    const json: BudgetJson = { allow: grantsJson(this.allow), ask, seal: this.seal || undefined };
    const id = shortDigest(JSON.stringify(json));
    return { id, fact: JSON.stringify({ v: 1, is: "budget", id, ...json }) };
  }

  uses(bound: Bound): boolean {
    return this.#bounds.includes(bound);
  }

  allows(destination: Target, isBound = neverBound): boolean {
    return anyGrants(this.allow, destination, isBound);
  }

  asks(destination: Target, isBound = neverBound): boolean {
    return anyGrants(this.ask, destination, isBound);
  }

  /** Whether it plainly allows and asks no more than `other`, whatever the origin. In doubt, it does not. */
  isWithin(other: Budget): boolean {
    const isIn = (grants: readonly Grant[]) => (one: Grant) =>
      grants.some(
        ({ region, except, bound }) =>
          (bound === undefined || (bound === one.bound && !/origin|readers|frozen/.test(bound))) &&
          region.contains(one.region) &&
          except.every((taken) => one.except.some((own) => own.contains(taken))),
      );
    return (
      !this.seal &&
      !other.seal &&
      this.allow.every(isIn(other.allow)) &&
      this.ask.every(isIn([...other.allow, ...other.ask]))
    );
  }

  /** Whether it has each of `other`'s grants, word for word. */
  includes(other: Budget): boolean {
    const has = (own: readonly Grant[], theirs: readonly Grant[]) => {
      const texts = new Set(own.map(grantKey));
      return theirs.every((grant) => texts.has(grantKey(grant)));
    };
    return this.seal === other.seal && has(this.allow, other.allow) && has(this.ask, other.ask);
  }

  /** Whether it depends on what one conversation's user has named or its tools have found. */
  get isPersonal(): boolean {
    return this.uses("named") || this.uses("known") || this.uses("linked");
  }

  /** With `$named` and `$known` replaced by the destinations that they stand for now, and no `$linked`. */
  frozen(destinations: (bound: "named" | "known", kind: string) => Iterable<Region>): Budget {
    if (!this.isPersonal) return this;
    const freeze = (grant: Grant): Grant[] =>
      grant.bound === "named" || grant.bound === "known"
        ? [...destinations(grant.bound, grant.region.kind)].map((region) => ({
            region,
            except: grant.except,
            bound: "frozen",
          }))
        : [grant].filter(({ bound }) => bound !== "linked");
    return new Budget(this.allow.flatMap(freeze), this.ask.flatMap(freeze), this.seal);
  }
}

export const DISPLAY_ONLY = new Budget([{ region: DISPLAY, except: [] }]);
export const UNRESTRICTED = new Budget([{ region: EVERYTHING, except: [] }]);

/** A grant as a policy would spell it. */
export function grantText({ region, bound }: Grant): string {
  if (bound === undefined || bound === "frozen") return region.text;
  return region.kind === "*" ? `$${bound}` : `${region.kind}:$${bound}`;
}
