import type { Outcome } from "../api/call.ts";
import type { Restriction } from "../budget/restriction.ts";
import { ChainCapsError } from "../errors.ts";
import { limits } from "../limits.ts";
import { intakeOf, storedInflows } from "../shell/inflows.ts";
import type { Running } from "../shell/label.ts";
import type { Scene } from "../shell/scene.ts";
import { NO_RESULT } from "../template/hole.ts";
import { isErrorResult, itemsOf } from "../template/result.ts";
import { unknownOrigin } from "./given.ts";
import type { Resolved } from "./manifest.ts";
import { type Read, readsOf } from "./plan.ts";
import type { Rulebook } from "./rulebook.ts";

export function isFailure(outcome: Outcome): boolean {
  if ("error" in outcome && outcome.error !== undefined) return true;
  return !("result" in outcome) || isErrorResult(outcome.result);
}

export function resultOf(outcome: Outcome): unknown {
  return "result" in outcome && !isFailure(outcome) ? outcome.result : NO_RESULT;
}

export function usesResult({ manifest }: Resolved): boolean {
  return manifest.readers.length > 0 || manifest.reads.some((template) => template.usesResult);
}

function readsIn(result: unknown, resolved: Resolved, rules: Rulebook): Read[] {
  if (result === NO_RESULT || !usesResult(resolved)) return readsOf(resolved, rules);
  const { manifest } = resolved;
  const items = itemsOf(result);
  // An empty list names nothing, but the origins in the arguments were still consulted.
  const byItem = manifest.reads.filter(
    (one) => one.usesResult || (manifest.readers.length > 0 && items.length > 0),
  );
  const only = (reads: typeof byItem) => ({ ...resolved, manifest: { ...manifest, reads } });
  const each = only(byItem);
  const unique = new Map<string, Read>();
  for (const item of items) {
    for (const read of readsOf(each, rules, item ?? null)) {
      const { region, aliases } = read.target;
      const names = [region, ...aliases, ...read.readers].map((one) => one.text + one.queryId);
      unique.set(JSON.stringify([aliases.length, names]), read);
    }
    if (unique.size > limits.resultFanOut) {
      throw new ChainCapsError(
        "limit-exceeded",
        `The result names more than ${limits.resultFanOut} origins.`,
      );
    }
  }
  const once = only(manifest.reads.filter((template) => !byItem.includes(template)));
  return [...readsOf(once, rules), ...unique.values()];
}

/** What a call read, now that its result can say, and a write may have raced it. */
export async function readRestrictions(
  { runtime, session: { rules } }: Scene,
  { resolved, own = [], sealedIn }: Running,
  outcome: Outcome,
): Promise<Restriction[]> {
  if (resolved === undefined) return [unknownOrigin("result")];
  const intake = intakeOf(readsIn(resultOf(outcome), resolved, rules), rules, sealedIn);
  const trespass = runtime.protectedPaths.check(intake.reached, []);
  if (trespass?.askable === false) throw new ChainCapsError(trespass.code, trespass.message ?? "");
  const stored = intake.storage.length > 0 ? await storedInflows(intake, runtime.store, rules) : [];
  const now = [...intake.inflows, ...stored].map((inflow) => inflow.restriction);
  // Before the result, nobody was known to be a reader.
  return [...own.filter((one) => one.marks.frozen ?? !one.budget.uses("readers")), ...now];
}
