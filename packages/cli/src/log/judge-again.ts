import { type Decision, type Policy, visible } from "@chaincaps/core";
import { rejudge } from "@chaincaps/core/engine";
import type { ExitCode } from "../command.ts";
import { count, print, printJson } from "../output.ts";
import { describeCall, describeVerdict } from "./describe-decision.ts";

/** Prints the verdicts that another policy changes. All records are judged, even if not selected. */
export function judgeAgain(
  decisions: Iterable<Decision>,
  policy: Policy,
  options: { selects: (decision: Decision) => boolean; json: boolean },
): ExitCode {
  let judged = 0;
  let changed = 0;
  for (const { decision, verdict } of rejudge(decisions, policy)) {
    if (!options.selects(decision)) continue;
    judged++;
    if (verdict === decision.verdict) continue;
    changed++;
    if (options.json) printJson({ verdict, decision });
    else {
      const change = `${describeVerdict(decision.verdict)} -> ${describeVerdict(verdict)}`;
      print(`${visible(decision.time)}  ${change}  ${describeCall(decision)}`);
    }
  }
  if (!options.json) print(`${changed} of ${count(judged, "verdict")} would change.`);
  return changed > 0 ? 1 : 0;
}
