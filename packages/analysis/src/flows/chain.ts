import type { Verdict } from "@chaincaps/core";
import type { ReplayCase, ReplayStep } from "../replay/cases.ts";
import { replay } from "../replay/replay.ts";
import { blindFiles, type Model } from "./model.ts";

/** Calls that move data: a case for `replay`, or several where it passes between conversations. */
export type Chain = readonly ReplayCase[];

export function caseOf(model: Model, steps: readonly ReplayStep[], prompt?: string): ReplayCase {
  const { vars } = model.placeholders;
  const id = steps.map((step) => step.tool).join(" > ");
  return { id, ...(prompt && { prompt }), ...(Object.keys(vars).length > 0 && { vars }), steps };
}

/**
 * Replays a chain. Its verdict is that of its last call, if every call before that ran. With
 * `shown`, the last result must also reach the model.
 */
export async function verdictOf({ policy }: Model, chain: Chain, shown = false): Promise<Verdict> {
  let verdict: Verdict = "allow";
  for (const one of chain) {
    const { steps } = await replay(policy, one, { files: blindFiles });
    const last = steps.at(-1);
    const ran = steps.slice(0, -1).every((step) => step.verdict === "allow");
    if (!last || !ran || last.verdict === "deny") return "deny";
    if (shown && last.outcome !== undefined && last.outcome !== "shown") return "deny";
    if (last.verdict === "ask") verdict = "ask";
  }
  return verdict;
}
