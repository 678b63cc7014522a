import {
  type Budget,
  fateOf,
  mayRelease,
  type Region,
  releasesOf,
  type Restriction,
} from "@chaincaps/core/engine";
import type { ReplayStep } from "../replay/cases.ts";
import { complete, restrictionsOf } from "./complete.ts";
import { DraftCall } from "./draft-call.ts";
import type { Model, Sample, Use } from "./model.ts";
import { type Depth, meet } from "./regions.ts";

/** One way in which data from an origin gets into a conversation. */
export interface Entry {
  readonly origin: Sample | undefined;
  /** The call that reads it, unless it is the prompt. */
  readonly read: DraftCall | undefined;
  /** The calls that follow before the data can be sent. */
  readonly after: readonly ReplayStep[];
  readonly restrictions: readonly Restriction[];
  readonly budgets: readonly Budget[];
  /** The model has a handle, not the data. */
  readonly sealed: boolean;
}

export function promptEntry({ rules }: Model): Entry {
  const restrictions = rules.prompt();
  const budgets = restrictions.map(({ budget }) => budget);
  return { origin: undefined, read: undefined, after: [], restrictions, budgets, sealed: false };
}

/** The entry through one template, unless the policy refuses such a read. */
export function entryBy(model: Model, { tool, template }: Use, origin: Sample): Entry | undefined {
  const read = new DraftCall(tool);
  if (!read.aim(template, origin.scope)) return undefined;
  const own = model.rules.restrictionsOn(origin.target.region).map(({ budget }) => budget);
  const pass = model.rules.toolRestriction(tool.manifest, "pass");
  const restrictions = [
    ...restrictionsOf(model, complete(model, read, own)),
    ...(pass ? [pass] : []),
  ];
  const budgets = [...new Set(restrictions.map(({ budget }) => budget))];
  // The call does not run if any one of them would have its result withheld.
  if (restrictions.some((one) => fateOf([one]) === "withheld")) return undefined;
  const sealed = tool.manifest.isolate || fateOf(restrictions) === "sealed";
  return { origin, read, after: [], restrictions, budgets, sealed };
}

/** The same data, once each declassifier that may release it has done so. */
export function released(model: Model, entry: Entry): Entry[] {
  const { rules } = model;
  return model.declassifiers.flatMap((tool) => {
    const releases = releasesOf(tool.manifest, rules);
    const output = tool.manifest.declassifies?.output;
    const kept = entry.restrictions.filter((one) => !mayRelease(releases, one));
    if (!releases || kept.length === entry.restrictions.length) return [];
    const call = complete(model, new DraftCall(tool), entry.budgets);
    call.carry("[[step:1]]");
    const result = typeof output === "object" ? output[0] : output === "boolean" || 1;
    const label = [releases.to, ...kept];
    const budgets = label.map(({ budget }) => budget);
    const sealed = fateOf(label) !== "shown";
    return [{ ...entry, after: [{ ...call.step, result }], budgets, sealed }];
  });
}

export interface EntryOptions {
  /** Keep only origins to which the rule with this key applies. */
  readonly rule?: string;
  readonly depths?: readonly Depth[];
}

/** The ways to read something in a region, the plainest first. */
export function entriesTo(model: Model, region: Region, options: EntryOptions = {}): Entry[] {
  const { rule, depths = [1] } = options;
  const entries: Entry[] = [];
  const settled = new Set<string>();
  for (const use of model.uses("reads", region)) {
    for (const part of meet(use.region, region)) {
      for (const depth of depths) {
        const origin = model.sample(part, depth);
        if (!origin || settled.has(origin.scope)) continue;
        const applying = model.rules.restrictionsOn(origin.target.region);
        if (rule !== undefined && !applying.some((one) => one.rule.key === rule)) continue;
        const entry = entryBy(model, use, origin);
        if (!entry) continue;
        // A reader that adds no budget of its own can stand for all the others.
        const isPlain = entry.budgets.length <= applying.length && use.tool.writes.length === 0;
        const hasReaders = entry.budgets.some((budget) => budget.uses("readers"));
        if (isPlain && !hasReaders) settled.add(origin.scope);
        entries.push(entry, ...released(model, entry));
      }
    }
  }
  return entries;
}
