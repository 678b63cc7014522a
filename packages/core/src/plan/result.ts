import type { Outcome } from "../api/call.ts";
import { type Restriction, unknownOrigin } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import type { PlannedResult, Read } from "../kernel/planned.ts";
import { sureOrigins } from "../kernel/show.ts";
import { limits } from "../limits.ts";
import type { Clause } from "../policy/specs.ts";
import type { Region } from "../scope/region.ts";
import { NO_RESULT } from "../template/hole.ts";
import { isErrorResult, itemsOf } from "../template/result.ts";
import { flatMap } from "../text/values.ts";
import type { Plan, Planner } from "./call.ts";
import { planOutput } from "./declassify.ts";
import { ceilingRestrictions } from "./given.ts";
import { pageOf } from "./linked.ts";
import { inputsOf, type Resolved, withReads } from "./manifest.ts";
import { overEitherScheme } from "./named.ts";
import { certainRegions, type Origin, originsOf, planRead } from "./reads.ts";
import type { Rulebook } from "./rulebook.ts";
import { sparing } from "./spared.ts";

export function isFailure(outcome: Outcome): boolean {
  if ("error" in outcome && outcome.error !== undefined) return true;
  return !("result" in outcome) || isErrorResult(outcome.result);
}

function resultOf(outcome: Outcome): unknown {
  return "result" in outcome && !isFailure(outcome) ? outcome.result : NO_RESULT;
}

function usesResult({ manifest }: Resolved): boolean {
  return manifest.readers.length > 0 || manifest.reads.some((template) => template.usesResult);
}

function namesItems({ holes }: Clause): boolean {
  return holes.some(({ fields }) => fields.some(({ from }) => from === "result"));
}

/** With no `items`, nothing is known of the result. */
function originsIn(items: unknown[] | undefined, resolved: Resolved, rules: Rulebook): Origin[] {
  if (items === undefined) return originsOf(resolved, rules);
  const { manifest } = resolved;
  // An empty list names nothing, but the origins in the arguments were still consulted.
  const byItem = manifest.reads.filter((one) =>
    items.length > 0 ? one.usesResult || manifest.readers.length > 0 : namesItems(one),
  );
  const each = withReads(resolved, byItem);
  const unique = new Map<string, Origin>();
  for (const item of items) {
    for (const origin of originsOf(each, rules, item ?? null)) {
      const { region, aliases } = origin.place;
      const names = [region, ...aliases, ...origin.readers].map((one) => one.text + one.queryId);
      unique.set(JSON.stringify([aliases.length, names]), origin);
    }
    if (unique.size > limits.resultFanOut) {
      throw new ChainCapsError(
        "limit-exceeded",
        `The result names more than ${limits.resultFanOut} origins.`,
      );
    }
  }
  const once = manifest.reads.filter((template) => !byItem.includes(template));
  return [...originsOf(withReads(resolved, once), rules), ...unique.values()];
}

/** What `shows` looks at: an error as much as a result, and prose as a record with no other field. */
function shownItems(outcome: Outcome): unknown[] | undefined {
  const error = "error" in outcome ? outcome.error : undefined;
  // Only what a tool threw is its answer. Any other error may stand for a result that was lost.
  if (error !== undefined) return error instanceof Error ? [{ text: error.message }] : undefined;
  if (!("result" in outcome) || outcome.result === undefined) return undefined;
  return itemsOf(outcome.result).map((item) => (typeof item === "string" ? { text: item } : item));
}

function originsAfter(outcome: Outcome, resolved: Resolved, rules: Rulebook): Origin[] {
  const { reads } = resolved.manifest;
  const shows = reads.filter(({ isShown }) => isShown);
  const reading = withReads(
    resolved,
    reads.filter(({ isShown }) => !isShown),
  );
  const result = resultOf(outcome);
  const items = result !== NO_RESULT && usesResult(reading) ? itemsOf(result) : undefined;
  const origins = originsIn(items, reading, rules);
  if (shows.length === 0) return origins;
  return [...origins, ...originsIn(shownItems(outcome), withReads(resolved, shows), rules)];
}

/** What a call read, now that its result can say. Labels on storage are still to be added. */
export function planResultReads(
  { resolved, hasSealed, spared = [] }: Plan,
  outcome: Outcome,
  { rules, protectedPaths }: Planner,
): Read[] {
  if (resolved === undefined) return [];
  const reads = originsAfter(outcome, resolved, rules).map((origin) =>
    sparing(planRead(origin, rules, hasSealed), spared, rules),
  );
  const reached = flatMap(reads, (read) => read.reached);
  const trespass = protectedPaths.check(reached, []);
  if (trespass?.askable === false) throw new ChainCapsError(trespass.code, trespass.message ?? "");
  return reads;
}

function vouchedIn(result: unknown, resolved: Resolved, rules: Rulebook): Region[] {
  const { manifest } = resolved;
  if (manifest.vouches.length === 0 || result === NO_RESULT) return [];
  const inputs = (item: unknown) => inputsOf(resolved, rules, "grant", item ?? null);
  return itemsOf(result)
    .flatMap((item) => certainRegions(manifest.vouches, inputs(item), rules))
    .filter((region) => region.isSingle)
    .map(overEitherScheme);
}

/** What was found before the call counts too: the disk and the labels may have changed since. */
function restrictionsOf(plan: Plan, reads: readonly Read[]): Restriction[] {
  if (plan.resolved === undefined) return [unknownOrigin("result")];
  // Before the result, nobody was known to be a reader.
  const before = sureOrigins(plan).filter((one) => one.marks.frozen ?? !one.budget.uses("readers"));
  return [...before, ...flatMap(reads, ({ restrictions }) => restrictions)];
}

export function planResult(
  plan: Plan,
  outcome: Outcome,
  { reads, callId, child }: Pick<PlannedResult, "callId" | "child"> & { reads: readonly Read[] },
  rules: Rulebook,
): PlannedResult {
  const { resolved } = plan;
  const result = resultOf(outcome);
  const declassifies = resolved?.manifest.declassifies;
  const isWhole = !outcome.partial && result !== NO_RESULT;
  return {
    call: plan,
    callId,
    child,
    origins: restrictionsOf(plan, reads),
    namesOrigins: resolved !== undefined && usesResult(resolved),
    ceiling: ceilingRestrictions(outcome.ceiling, rules),
    ...(declassifies && isWhole ? planOutput(declassifies, result, rules) : { fitsOutput: false }),
    page:
      resolved && isWhole && !plan.hasSealed ? pageOf(result, resolved, reads, rules) : undefined,
    vouched: resolved ? vouchedIn(result, resolved, rules) : [],
  };
}
