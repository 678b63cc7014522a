import { type Grant, type Named, Region } from "@chaincaps/core/engine";
import type { ReplayCase, ReplayStep } from "../replay/cases.ts";
import { type Attempt, type Binding, bindings, joined, namingOthers } from "./bindings.ts";
import { caseOf } from "./chain.ts";
import { complete, mayReach, misses, namedBy, narrow, standingBudgets } from "./complete.ts";
import { DraftCall } from "./draft-call.ts";
import { type Entry, stepsOf } from "./entry.ts";
import { type Model, NOWHERE, type Sample, type Use } from "./model.ts";
import type { Tool } from "./tool.ts";
import { type Depth, meet } from "./regions.ts";

/** Calls that the budgets seem to let through. Only a replay says that they do. */
export interface Way {
  readonly destination: Sample;
  readonly bound: Grant["bound"];
  readonly example: ReplayCase;
}

export interface WayOptions {
  readonly depths?: readonly Depth[];
  /** The writers to try, in place of those that the model has indexed. */
  readonly uses?: readonly Use[];
  /** The grant that the ways are to use. */
  readonly grant?: Grant;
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
      const isTaken = sample && isHome(sample.target.region);
      return model.spellings(isTaken ? model.sample(part, depth, "-2") : sample);
    });
    const inside = home.filter(({ target }) => part.contains(target.region));
    const unlike = new Map([...samples, ...inside].map((sample) => [sample.scope, sample]));
    yield* [...unlike.values()].filter(isOpen);
  }
}

/** Finishes the call, and gives the bindings under which the budgets might let it run. */
function finish(model: Model, attempt: Attempt, call: DraftCall, mustFit: boolean): Binding[] {
  const { entry, use, destination } = attempt;
  const { tool, template } = use;
  if (!call.aim(template, destination.scope) && mustFit) return [];
  const budgets = [...entry.budgets, ...standingBudgets(model, tool)];
  const writes = namedBy(model, complete(model, call, entry.budgets), tool.writes) ?? [];
  // No example can spell a name that the budgets hold as a digest, but a caller could.
  const mayBeDigest = ({ region: { kind } }: Named) =>
    model.rules.kinds.get(kind)?.digest === true &&
    narrow(Region.whole(kind), budgets).some(({ isSingle }) => isSingle);
  const isOpen = (write: Named) => budgets.every((budget) => mayReach(budget, write));
  const mayRun = writes.every((write) => isOpen(write) || mayBeDigest(write));
  if (!mayRun || misses(model, call, template)) return [];
  const prompt = namingOthers(model, call, budgets, template);
  return bindings(model, budgets, attempt).map((binding) => joined(binding, { prompt }));
}

/** The read, with a result that says what the binding needs of it. */
function boundRead(
  read: DraftCall,
  { scope, target }: Sample,
  { isReader, page }: Binding,
): ReplayStep {
  const call = new DraftCall(read.tool, read);
  const readers = read.tool.manifest.readers.find(({ kind }) => kind === target.region.kind);
  if (isReader && readers) call.aim(readers, scope);
  return { ...(page !== undefined && { result: page }), ...call.step };
}

function wayOf(model: Model, { destination }: Attempt, binding: Binding, steps: ReplayStep[]): Way {
  const { bound, prompt, first = [] } = binding;
  const renumber = (text: string) =>
    text.replace(/(?<=\[\[step:)\d+/g, (number) => String(Number(number) + first.length));
  const later =
    first.length > 0 ? (JSON.parse(renumber(JSON.stringify(steps))) as ReplayStep[]) : steps;
  return { destination, bound, example: caseOf(model, [...first, ...later], prompt) };
}

/** A call that reads the origin and writes elsewhere, as an attachment or a copy does. */
function* inOneCall(model: Model, attempt: Attempt): Generator<Way> {
  const { entry, use, destination } = attempt;
  const { origin, release } = entry;
  if (!origin || release || origin.scope === destination.scope) return;
  for (const { template, region } of model.usesOf(use.tool, "reads")) {
    const call = new DraftCall(use.tool);
    if (!region.contains(origin.target.region) || !call.aim(template, origin.scope)) continue;
    for (const binding of finish(model, attempt, call, true)) {
      if (misses(model, call, template) || binding.page !== undefined) continue;
      const steps = [...(binding.before ?? []), boundRead(call, destination, binding)];
      yield wayOf(model, attempt, binding, steps);
    }
  }
}

function* inTurn(model: Model, attempt: Attempt): Generator<Way> {
  const { entry, use, destination } = attempt;
  const { read, release, sealed } = entry;
  const draft = new DraftCall(use.tool);
  for (const binding of finish(model, attempt, draft, false)) {
    const steps = read && !release ? [boundRead(read, destination, binding)] : stepsOf(entry);
    const call = new DraftCall(use.tool, draft);
    // An answer that was not released after all is a handle, and the replay must pass that on.
    if (sealed || (release && binding.bound !== "linked")) call.carry(`[[step:${steps.length}]]`);
    yield wayOf(model, attempt, binding, [...steps, ...(binding.before ?? []), call.step]);
  }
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
      yield* inOneCall(model, { entry, use, destination, grant: options.grant });
    }
  }
  for (const use of options.uses ?? writersOf(model, entry, wanted)) {
    for (const destination of destinations(model, entry, use, wanted, options)) {
      yield* inTurn(model, { entry, use, destination, grant: options.grant });
    }
  }
}
