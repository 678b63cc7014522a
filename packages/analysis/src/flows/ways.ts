import type { Budget, Region } from "@chaincaps/core/engine";
import type { ReplayCase, ReplayStep } from "../replay/cases.ts";
import { caseOf } from "./chain.ts";
import { complete, mayReach, namedBy, narrow, standingBudgets } from "./complete.ts";
import { DraftCall } from "./draft-call.ts";
import type { Entry } from "./entries.ts";
import { type Model, NOWHERE, type Sample, type Tool, type Use } from "./model.ts";
import { type Depth, meet } from "./regions.ts";

/** Calls that the budgets seem to let through. Only a replay says that they do. */
export interface Way {
  readonly destination: Sample;
  readonly example: ReplayCase;
}

export interface WayOptions {
  readonly depths?: readonly Depth[];
  /** The writers to try, in place of those that the model has indexed. */
  readonly uses?: readonly Use[];
}

/** Makes true the bound scopes without which a budget would not allow the destination. */
function bind(model: Model, budgets: readonly Budget[], destination: Sample, read?: DraftCall) {
  const { scope, target } = destination;
  const needed = new Set(
    budgets
      .filter((budget) => !budget.allows(target))
      .flatMap(({ allow, ask }) => [...allow, ...ask])
      .filter((grant) => grant.region.contains(target.region))
      .map((grant) => grant.bound),
  );
  if (needed.has("named")) return { prompt: `Use ${scope} for this.`, before: [] };
  const readers = read?.tool.manifest.readers.find(({ kind }) => kind === target.region.kind);
  if (needed.has("readers") && readers) read?.aim(readers, scope);
  const before: ReplayStep[] = [];
  const [voucher] = needed.has("known") ? model.uses("vouches", target.region) : [];
  if (voucher) {
    const call = new DraftCall(voucher.tool);
    call.aim(voucher.template, scope);
    before.push(complete(model, call, budgets).step);
  }
  return { prompt: undefined, before };
}

function* destinations(model: Model, entry: Entry, use: Use, wanted: Region, options: WayOptions) {
  const budgets = [...entry.budgets, ...standingBudgets(model, use.tool)];
  const isHome = (region: Region) => entry.origin?.target.region.text === region.text;
  const isOpen = ({ target }: Sample) => {
    const isBound = (bound: string) => bound !== "origin" || isHome(target.region);
    return budgets.every((one) => one.allows(target, isBound) || one.asks(target, isBound));
  };
  const home = entry.origin && budgets.some((one) => one.uses("origin")) ? [entry.origin] : [];
  for (const part of meet(use.region, wanted).flatMap((one) => narrow(one, budgets))) {
    const samples = (options.depths ?? [1]).flatMap((depth) => {
      const sample = model.sample(part, depth);
      return (
        (sample && isHome(sample.target.region) ? model.sample(part, depth, "-2") : sample) ?? []
      );
    });
    const inside = home.filter(({ target }) => part.contains(target.region));
    const unlike = new Map([...samples, ...inside].map((sample) => [sample.scope, sample]));
    yield* [...unlike.values()].filter(isOpen);
  }
}

function wayBy(model: Model, entry: Entry, use: Use, destination: Sample, call: DraftCall) {
  const { tool, template } = use;
  const isAlone = call.step.result !== undefined || Object.keys(call.step.args ?? {}).length > 0;
  if (!call.aim(template, destination.scope) && isAlone) return undefined;
  const budgets = [...entry.budgets, ...standingBudgets(model, tool)];
  const writes = namedBy(model, complete(model, call, entry.budgets), tool.writes) ?? [];
  return writes.every((write) => budgets.every((budget) => mayReach(budget, write)))
    ? budgets
    : undefined;
}

/** A call that reads the origin and writes elsewhere, as an attachment or a copy does. */
function* inOneCall(model: Model, entry: Entry, use: Use, destination: Sample): Generator<Way> {
  const { origin, after } = entry;
  if (!origin || after.length > 0 || origin.scope === destination.scope) return;
  for (const { template, region } of model.usesOf(use.tool, "reads")) {
    const call = new DraftCall(use.tool);
    if (!region.contains(origin.target.region) || !call.aim(template, origin.scope)) continue;
    const budgets = wayBy(model, entry, use, destination, call);
    if (!budgets) continue;
    const { prompt, before } = bind(model, budgets, destination, call);
    yield { destination, example: caseOf(model, [...before, call.step], prompt) };
  }
}

function* inTurn(model: Model, entry: Entry, use: Use, destination: Sample) {
  const call = new DraftCall(use.tool);
  const budgets = wayBy(model, entry, use, destination, call);
  if (!budgets) return;
  const read = entry.read && new DraftCall(entry.read.tool, entry.read);
  const { prompt, before } = bind(model, budgets, destination, read);
  const steps = [...(read ? [read.step] : []), ...entry.after];
  if (entry.sealed) call.carry(`[[step:${steps.length}]]`);
  yield { destination, example: caseOf(model, [...steps, ...before, call.step], prompt) };
}

/** With more writers than this, those that a budget cannot serve are not even looked at. */
const MANY_WRITERS = 64;

function* writersOf(model: Model, { budgets }: Entry, wanted: Region): Generator<Use> {
  const all = model.uses("writes", wanted);
  const budget = budgets.find(({ unrestricted }) => !unrestricted);
  if (all.length <= MANY_WRITERS || !budget) return yield* all;
  const seen = new Set<Tool>();
  const grants = [...budget.allow, ...budget.ask];
  for (const region of [...grants.map((grant) => grant.region), NOWHERE]) {
    for (const { tool } of model.uses("needs", region)) {
      if (seen.has(tool)) continue;
      seen.add(tool);
      yield* model.usesOf(tool, "writes").filter((use) => use.region.touches(wanted));
    }
  }
}

/** The ways from an entry to somewhere in `wanted`, the shortest first. */
export function* waysOut(
  model: Model,
  entry: Entry,
  wanted: Region,
  options: WayOptions = {},
): Generator<Way> {
  const home = entry.origin?.target.region;
  const readers = new Set(
    home && !options.uses ? model.uses("reads", home).map(({ tool }) => tool) : [],
  );
  for (const use of options.uses ?? [...readers].flatMap((tool) => model.usesOf(tool, "writes"))) {
    for (const destination of destinations(model, entry, use, wanted, options)) {
      yield* inOneCall(model, entry, use, destination);
    }
  }
  for (const use of options.uses ?? writersOf(model, entry, wanted)) {
    for (const destination of destinations(model, entry, use, wanted, options)) {
      yield* inTurn(model, entry, use, destination);
    }
  }
}
