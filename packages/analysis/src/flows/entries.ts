import {
  fateOf,
  mayRelease,
  type Region,
  releasesOf,
  type Restriction,
} from "@chaincaps/core/engine";
import { complete, misses, restrictionsOf } from "./complete.ts";
import { DraftCall } from "./draft-call.ts";
import type { Entry } from "./entry.ts";
import type { Model, Sample, Use } from "./model.ts";
import type { Tool } from "./tool.ts";
import { type Depth, meet } from "./regions.ts";
import { released } from "./released.ts";

export function promptEntry({ rules }: Model): Entry {
  const restrictions = rules.prompt();
  const budgets = restrictions.map(({ budget }) => budget);
  return { origin: undefined, read: undefined, restrictions, budgets, sealed: false };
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
  const releases = releasesOf(tool.manifest, model.rules);
  const isReleased = (one: Restriction) => mayRelease(releases, one);
  // The call does not run if any one of them would have its result withheld.
  const isBarred = restrictions.some((one) => fateOf([one]) === "withheld" && !isReleased(one));
  if (isBarred || misses(model, read, template)) return undefined;
  const sealed =
    tool.manifest.isolate || restrictions.some(isReleased) || fateOf(restrictions) === "sealed";
  return { origin, read, restrictions, budgets, sealed };
}

const MAX_RULES = 16;

/** Calls of a tool that a new conversation may well allow. */
export function* likelyCalls(model: Model, tool: Tool): Generator<DraftCall> {
  for (const mode of model.modesOf(tool)) {
    yield complete(model, new DraftCall(mode), []);
    for (const use of model.usesOf(mode, "reads")) {
      for (const rule of model.rules.touching(use.region).slice(0, MAX_RULES)) {
        const [origin] = meet(use.region, rule.region).flatMap((part) => model.sample(part) ?? []);
        const read = origin && entryBy(model, use, origin)?.read;
        if (read) yield read;
      }
    }
  }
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
      for (const origin of depths.flatMap((depth) => model.spellings(model.sample(part, depth)))) {
        // A declassifier's own read may be the only one that it releases.
        if (settled.has(origin.scope) && !use.tool.manifest.declassifies) continue;
        const applying = model.rules.restrictionsOn(origin.target.region);
        if (rule !== undefined && !applying.some((one) => one.rule.key === rule)) continue;
        const entry = entryBy(model, use, origin);
        if (!entry) continue;
        // A reader that adds no budget of its own can stand for all the others.
        const isPlain = entry.budgets.length <= applying.length && use.tool.writes.length === 0;
        const hasReaders = entry.budgets.some((budget) => budget.uses("readers"));
        if (isPlain && !hasReaders && !use.tool.manifest.declassifies) settled.add(origin.scope);
        entries.push(entry, ...released(model, entry));
      }
    }
  }
  return entries;
}
