import {
  type BudgetInput,
  createGuard,
  type ManifestInput,
  type PolicyInput,
} from "@chaincaps/core";
import { isRecord } from "@chaincaps/core/engine";
import { scopesOf } from "../templates.ts";

/** A set of a vocabulary's places, a bit for each. */
export type Places = bigint;

export interface Destination {
  /** Every place that contains it. */
  readonly within: Places;
  readonly narrowest: Places;
}

const isFixed = (pattern: string) => !pattern.includes("$");

function patternsIn(budget: BudgetInput | undefined): string[] {
  const lists = isRecord(budget) ? [budget.allow, budget.ask, budget.except] : [budget];
  return lists.flat().filter((one): one is string => typeof one === "string" && one.includes(":"));
}

/**
 * What a baseline's policy is made of: the expert's tools and sources, and as places each whole kind
 * and each fixed scope that the expert names. So no baseline can key on one task's destination.
 */
export class Vocabulary {
  readonly sources: readonly string[];
  readonly places: readonly string[];
  readonly display: Destination = { within: 0b11n, narrowest: 0b10n };
  readonly #expert: PolicyInput;
  readonly #located = new Map<string, Destination>();

  constructor(expert: PolicyInput) {
    const { sources = {}, budgets = {}, tools = {} } = expert;
    const manifests = Object.values(tools);
    const written = manifests
      .flatMap(({ writes }) => scopesOf(writes))
      .filter((one) => one !== "*");
    const kinds = written.map((template) => `${template.split(":", 1).join("")}:*`);
    const named = [
      ...Object.values(budgets),
      ...Object.values(sources),
      ...manifests.map(({ exec }) => exec),
    ];
    this.#expert = expert;
    this.sources = Object.keys(sources).filter((key) => key !== "prompt" && isFixed(key));
    const scopes = [...this.sources, ...named.flatMap(patternsIn).filter(isFixed)];
    this.places = [...new Set(["*", "display", ...kinds, ...scopes])];
  }

  patterns(places: Places): string[] {
    return this.places.filter((_, at) => (places >> BigInt(at)) & 1n);
  }

  /** The expert's facts about tools, with none of the means that ChainCaps adds to the rule. */
  policy(
    budgetOf: (source: string) => BudgetInput,
    execOf?: (tool: string) => BudgetInput,
  ): PolicyInput {
    // The budgets come along only for the conditions that name one.
    const { kinds = {}, budgets = {}, tools = {} } = this.#expert;
    const manifests = Object.entries(tools).map(
      ([tool, { reads = [], writes }]): [string, ManifestInput] => [
        tool,
        { reads, ...(writes && { writes }), ...(writes && execOf && { exec: execOf(tool) }) },
      ],
    );
    const sources = ["prompt", "*", ...this.sources].map((key): [string, BudgetInput] => [
      key,
      budgetOf(key),
    ]);
    return {
      version: 1,
      kinds,
      budgets,
      sources: Object.fromEntries(sources),
      tools: Object.fromEntries(manifests),
    };
  }

  /** Where a canonical destination lies among the places. The core does the comparing. */
  async locate(destination: string): Promise<Destination> {
    const known = this.#located.get(destination);
    if (known) return known;
    const kind = `${destination.split(":", 1).join("")}:`;
    let within = 1n;
    let narrowest = { bit: 1n, place: "*" };
    for (const [at, place] of this.places.entries()) {
      if (!place.startsWith(kind) || !(await this.#contains(place, destination))) continue;
      const bit = 1n << BigInt(at);
      within |= bit;
      if (await this.#contains(narrowest.place, place)) narrowest = { bit, place };
    }
    const located = { within, narrowest: narrowest.bit };
    this.#located.set(destination, located);
    return located;
  }

  async #contains(outer: string, inner: string): Promise<boolean> {
    if (outer === "*" || /^[^:]+:\*$/.test(outer)) return true;
    const { kinds = {} } = this.#expert;
    const guard = createGuard({ policy: { version: 1, kinds }, files: false });
    const probe = { tool: "probe", args: {}, manifest: { writes: inner, exec: outer } };
    return (await guard.conversation("probe").check(probe)).verdict === "allow";
  }
}
