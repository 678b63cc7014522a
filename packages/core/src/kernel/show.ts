import type { Restriction } from "../budget/restriction.ts";
import type { Region } from "../scope/region.ts";
import { flatMap } from "../text/values.ts";
import type { PlannedCall, Releases } from "./planned.ts";

/** Whether a value under this restriction may be shown. The model reads the prompt in any case. */
export function mayShow(
  { budget, origin }: Pick<Restriction, "budget" | "origin">,
  to: "model" | "screen",
): boolean {
  return budget.displayable || (to === "model" && origin.kind === "prompt");
}

/** What becomes of a result under these restrictions, if nothing else seals it. */
export function fateOf(
  restrictions: readonly Pick<Restriction, "budget" | "origin">[],
): "shown" | "sealed" | "withheld" {
  if (restrictions.some(({ budget }) => budget.seal)) return "sealed";
  return restrictions.every((one) => mayShow(one, "model")) ? "shown" : "withheld";
}

/** Whether the policy trusts a tool to release what a restriction covers. */
export function mayRelease(
  declassifies: Releases | undefined,
  { origins, type }: Restriction,
): boolean {
  const isTrusted = (origin: Region) => declassifies?.from.some((from) => from.contains(origin));
  return type !== "given" && origins.every(isTrusted);
}

/** What a call's reads are sure to bring in. */
export function sureOrigins({ reads }: Pick<PlannedCall, "reads">): Restriction[] {
  return flatMap(reads, ({ isGuess, restrictions }) => (isGuess ? [] : restrictions));
}

/** Whether a call's result is sealed whatever it read: it works on what the model has not seen. */
export function isEnclosed({ hasSealed, isolate, seal }: PlannedCall): boolean {
  return hasSealed || isolate === true || seal === true;
}

/** Whether a call's output is sealed, unless a declassifier releases the whole of it. */
export function willSeal(call: PlannedCall): boolean {
  if (call.reveals) return false;
  if (isEnclosed(call) || call.declassifies) return true;
  return fateOf([...sureOrigins(call), ...(call.pass ? [call.pass] : [])]) === "sealed";
}
