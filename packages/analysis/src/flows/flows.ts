import type { RuleLocation } from "@chaincaps/core";
import {
  DEFAULT_RULE,
  EVERYTHING,
  type Grant,
  grantText,
  type Region,
} from "@chaincaps/core/engine";
import { caseOf, type Chain, verdictOf } from "./chain.ts";
import { mayReach } from "./complete.ts";
import { entriesTo, promptEntry } from "./entries.ts";
import { type Entry, stepsOf } from "./entry.ts";
import type { Model, Sample } from "./model.ts";
import { distinct, meet } from "./regions.ts";
import { type Way, waysOut } from "./ways.ts";

/** A place that data from a source can reach, with calls that take it there. */
export interface Flow {
  readonly source: RuleLocation;
  /** As the budget spells it, such as `email:*@corp.example`. */
  readonly destination: string;
  readonly verdict: "allow" | "ask";
  /** A resource that keeps no label, by way of which the data escapes its source's budget. */
  readonly through?: string;
  /** A shortest example. `replay` has confirmed it. */
  readonly chain: Chain;
}

/** A rule of `sources`, or the default, and the ways to read something under it. */
export interface Origin {
  readonly rule: RuleLocation;
  readonly entries: readonly Entry[];
}

const MAX_TRIES = 24;

/** With `within`, only what lies in that region. */
export function originsOf(model: Model, within = EVERYTHING): Origin[] {
  const { rules, compiled } = model;
  const under = (rule: RuleLocation, regions: readonly Region[]): Origin => {
    const parts = regions.flatMap((region) => meet(region, within));
    const read = (depth: 0 | 1 | 2) =>
      parts.flatMap((part) => entriesTo(model, part, { rule: rule.key, depths: [depth] }));
    // A rule inside this one may take the sample at the usual depth for itself.
    const entries = read(1);
    return { rule, entries: entries.length > 0 ? entries : [...read(2), ...read(0)] };
  };
  const specs = new Set(rules.touching(within).map((rule) => rule.spec));
  const sources = compiled.sources.filter((spec) => specs.has(spec));
  const prompt = {
    rule: compiled.prompt[0]?.location ?? { key: "prompt" },
    entries: [promptEntry(model)],
  };
  return [
    ...(within.kind === "*" || within.kind === "prompt" ? [prompt] : []),
    ...sources.map((spec) => under(spec.location, rules.regions(spec.pattern))),
    under(DEFAULT_RULE, distinct(model.uses("reads", within).map((use) => use.region))),
  ];
}

/** The first of these ways that a replay confirms: unless `mustAsk`, one that needs no approval if any does. */
export async function confirmed(
  model: Model,
  ways: Iterable<Way>,
  before: Chain = [],
  mustAsk = false,
) {
  let asked: (Way & { verdict: "allow" | "ask"; chain: Chain }) | undefined;
  let tries = 0;
  for (const way of ways) {
    const chain = [...before, way.example];
    const verdict = await verdictOf(model, chain);
    if (verdict === "allow") return { ...way, verdict, chain };
    if (verdict === "ask") asked ??= { ...way, verdict, chain };
    if (++tries === MAX_TRIES || (asked && mustAsk)) break;
  }
  return asked;
}

export function* waysFrom(model: Model, entries: readonly Entry[], wanted: Region): Generator<Way> {
  for (const entry of entries) yield* waysOut(model, entry, wanted);
}

/** The ways that one grant opens. */
function* waysUnder(model: Model, entries: readonly Entry[], grant: Grant): Generator<Way> {
  const { region, bound } = grant;
  for (const entry of entries) {
    const wanted = bound === "origin" ? entry.origin?.target.region : region;
    if (wanted) yield* waysOut(model, entry, wanted, { grant });
  }
}

/** The chain that only shows an origin to the model. */
export async function shownChain(
  model: Model,
  entries: readonly Entry[],
): Promise<Chain | undefined> {
  for (const entry of entries) {
    if (!entry.read || entry.sealed) continue;
    const chain = [caseOf(model, stepsOf(entry))];
    if ((await verdictOf(model, chain, true)) === "allow") return chain;
  }
  return undefined;
}

/** Each grant in the budgets of these entries, by its text, and the entries that have it. */
export function grantsOf(entries: readonly Entry[]) {
  const grants = new Map<string, { grant: Grant; entries: Set<Entry> }>();
  for (const entry of entries) {
    const limiting = entry.budgets.filter((budget) => !budget.unrestricted);
    for (const { allow, ask } of limiting.length > 0 ? limiting : entry.budgets) {
      for (const grant of [...allow, ...ask]) {
        const text = grantText(grant);
        const known = grants.get(text) ?? { grant, entries: new Set() };
        if (grant.region.kind !== "display") grants.set(text, known);
        known.entries.add(entry);
      }
    }
  }
  return [...grants].map(([text, { grant, entries: all }]) => ({ text, grant, entries: [...all] }));
}

/** A place where data can be left without a label, and read again by another conversation. */
export interface Stash {
  readonly resource: Sample;
  readonly chain: Chain;
  readonly entries: readonly Entry[];
}

/** Every stash that data from these entries can reach, directly or through other stashes. */
export async function stashesOf(model: Model, entries: readonly Entry[]): Promise<Stash[]> {
  const stashes = new Map<string, Stash>();
  const holders = [{ entries, chain: [] as Chain }];
  for (const holder of holders) {
    for (const { grant, entries: having } of grantsOf(holder.entries)) {
      for (const region of model.stashes(grant.region)) {
        if (stashes.has(region.text)) continue;
        const way = await confirmed(model, waysFrom(model, having, region), holder.chain);
        if (!way) continue;
        const back = entriesTo(model, way.destination.target.region);
        const stash = { resource: way.destination, chain: way.chain, entries: back };
        stashes.set(region.text, stash);
        holders.push(stash);
      }
    }
  }
  return [...stashes.values()];
}

async function launderedFlows(model: Model, { rule, entries }: Origin): Promise<Flow[]> {
  const flows = new Map<string, Flow>();
  const isOpen = ({ target }: Sample) =>
    entries.some(({ budgets }) => budgets.every((budget) => mayReach(budget, target)));
  function* beyondBudget(ways: Iterable<Way>) {
    for (const way of ways) if (!isOpen(way.destination)) yield way;
  }
  for (const stash of await stashesOf(model, entries)) {
    for (const { text, grant, entries: having } of grantsOf(stash.entries)) {
      if (flows.has(text)) continue;
      const ways = beyondBudget(waysUnder(model, having, grant));
      const way = await confirmed(model, ways, stash.chain);
      if (!way) continue;
      const through = stash.resource.target.region.text;
      flows.set(text, {
        source: rule,
        destination: text,
        verdict: way.verdict,
        through,
        chain: way.chain,
      });
    }
  }
  return [...flows.values()];
}

/** Everywhere that data from an origin can go. */
export async function flowsOf(model: Model, origin: Origin): Promise<Flow[]> {
  const { rule: source, entries } = origin;
  const shown = await shownChain(model, entries);
  const flows: Flow[] = shown
    ? [{ source, destination: "display", verdict: "allow", chain: shown }]
    : [];
  for (const { text, grant, entries: having } of grantsOf(entries)) {
    const mustAsk = having.every(({ budgets }) => budgets.some(({ ask }) => ask.includes(grant)));
    const way = await confirmed(model, waysUnder(model, having, grant), [], mustAsk);
    if (way) flows.push({ source, destination: text, verdict: way.verdict, chain: way.chain });
  }
  // What may go nearly anywhere has no need of a stash.
  const isWide = flows.some(({ destination }) => destination === "*");
  return isWide ? flows : [...flows, ...(await launderedFlows(model, origin))];
}
