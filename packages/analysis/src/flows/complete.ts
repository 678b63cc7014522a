import {
  type Budget,
  type CallInputs,
  type Clause,
  expandClause,
  mayShow,
  type Named,
  type Region,
  type Restriction,
} from "@chaincaps/core/engine";
import type { ReplayStep } from "../replay/cases.ts";
import { DraftCall } from "./draft-call.ts";
import type { Model, Sample } from "./model.ts";
import type { Tool } from "./tool.ts";
import { distinct, meet } from "./regions.ts";

const MAX_PARTS = 200;
const MAX_VOUCHERS = 4;

/** Whether a budget could allow a destination, with an approval or a bound scope if need be. */
export function mayReach(budget: Budget, destination: Named): boolean {
  const isBound = () => true;
  return budget.allows(destination, isBound) || budget.asks(destination, isBound);
}

/** The parts of a region that lie in a grant of every budget. */
export function narrow(region: Region, budgets: readonly Budget[]): Region[] {
  let parts = [region];
  for (const { allow, ask, unrestricted } of budgets) {
    if (unrestricted) continue;
    const met = [...allow, ...ask].flatMap((grant) =>
      parts.flatMap((part) => meet(part, grant.region)),
    );
    parts = distinct(met).slice(0, MAX_PARTS);
  }
  return parts;
}

/** The budgets that hold for a tool's writes before anything is read. */
export function standingBudgets({ rules }: Model, { manifest }: Tool): Budget[] {
  const prompt = rules.prompt().map((restriction) => restriction.budget);
  return manifest.exec ? [...prompt, rules.budget(manifest.exec)] : prompt;
}

/** What the clauses name in this call. Undefined if its arguments do not fit them. */
export function namedBy(
  model: Model,
  call: DraftCall,
  clauses: readonly Clause[],
  use?: CallInputs["use"],
) {
  const inputs = { ...call.step, vars: model.placeholders.vars, use };
  try {
    return clauses.flatMap((clause) => expandClause(clause, inputs, model.rules));
  } catch {
    return undefined;
  }
}

/** Whether the values that were aimed at a clause turned out to fail its conditions. */
export function misses(model: Model, call: DraftCall, clause: Clause, use?: CallInputs["use"]) {
  return clause.when !== undefined && namedBy(model, call, [clause], use)?.length === 0;
}

export function isFolderRead({ kind, isSingle, isWhole }: Region): boolean {
  return kind === "file" && !isSingle && !isWhole;
}

export function restrictionsOf(model: Model, call: DraftCall): Restriction[] {
  const reads = namedBy(model, call, call.tool.manifest.reads) ?? [];
  // Of a local folder only the files that exist count, and it may hold just one.
  const least = (region: Region) =>
    (isFolderRead(region) && model.sample(region)?.target.region) || region;
  return reads.flatMap(({ region }) => model.rules.restrictionsOn(least(region)));
}

function firstSample(model: Model, regions: readonly Region[], suits: (one: Sample) => boolean) {
  let first: Sample | undefined;
  for (const region of regions) {
    const sample = model.sample(region);
    if (sample && suits(sample)) return sample;
    first ??= sample;
  }
  return first;
}

/** Fills in what else a call needs, with the values most likely to be allowed. */
export function complete(model: Model, call: DraftCall, given: readonly Budget[]): DraftCall {
  const { tool } = call;
  const budgets = [...standingBudgets(model, tool), ...given];
  for (const { template, region } of model.usesOf(tool, "writes")) {
    if (!call.leavesOpen(template)) continue;
    if (template.holes.some(({ filters }) => filters.includes("links"))) {
      call.aim(template, "text");
      continue;
    }
    const sample = firstSample(model, [...narrow(region, budgets), region], ({ target }) =>
      budgets.every((budget) => budget.allows(target)),
    );
    if (sample) call.aim(template, sample.scope);
  }
  const writes = namedBy(model, call, tool.writes) ?? [];
  const isHarmless = ({ target }: Sample) =>
    model.rules
      .restrictionsOn(target.region)
      .every(
        (one) => mayShow(one, "model") && writes.every((write) => mayReach(one.budget, write)),
      );
  for (const { template, region } of model.usesOf(tool, "reads")) {
    if (!call.leavesOpen(template)) continue;
    const sources = model.rules.touching(region).slice(0, MAX_PARTS);
    const parts = sources.flatMap((rule) => meet(region, rule.region));
    const sample = firstSample(model, [...parts, region], isHarmless);
    if (sample) call.aim(template, sample.scope);
  }
  return call;
}

/** Calls whose result vouches for a name: a few, and all whose manifest a change has touched. */
export function vouchingSteps(model: Model, name: Sample, given: readonly Budget[]): ReplayStep[] {
  const steps: ReplayStep[] = [];
  for (const { tool, template } of model.uses("vouches", name.target.region)) {
    if (steps.length >= MAX_VOUCHERS && !tool.rival) continue;
    const call = new DraftCall(tool);
    call.aim(template, name.plain ?? name.scope);
    const { step } = complete(model, call, given);
    // Only a call that answers vouches.
    if (!misses(model, call, template, "grant"))
      steps.push({ ...step, result: step.result ?? "ok" });
  }
  return steps;
}
