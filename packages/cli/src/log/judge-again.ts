import type { AuditRecord } from "@chaincaps/audit";
import { type Decision, type Policy, visible } from "@chaincaps/core";
import { rejudge } from "@chaincaps/core/engine";
import type { ExitCode } from "../command.ts";
import { count, print, printJson } from "../output.ts";
import { describeCall, describeVerdict } from "./describe-decision.ts";

/** Prints the verdicts that another policy changes. All records are judged, even if not selected. */
export function judgeAgain(
  records: Iterable<AuditRecord>,
  policy: Policy,
  options: { selects: (decision: Decision) => boolean; json: boolean },
): ExitCode {
  let judged = 0;
  let changed = 0;
  let uncertain = 0;
  let isDamaged = false;
  for (const { decision, verdict, certain } of rejudge(records, policy)) {
    if (!options.selects(decision)) continue;
    judged++;
    const differs = verdict !== decision.verdict;
    // Under the very policy that made it, the logged verdict stands whatever it depended on.
    if (!differs && (certain || decision.policy === policy.hash)) continue;
    if (differs) changed++;
    else uncertain++;
    isDamaged ||= decision.lostSources !== undefined;
    if (options.json) printJson({ verdict, certain, decision });
    else if (differs) {
      const change = `${describeVerdict(decision.verdict)} -> ${describeVerdict(verdict)}`;
      print(`${visible(decision.time)}  ${change}  ${describeCall(decision)}`);
    }
  }
  if (!options.json) print(`${changed} of ${count(judged, "verdict")} would change.`);
  if (!options.json && uncertain > 0) {
    print(
      `${uncertain} more may, as a log holds no arguments, messages, variables or folder listings${isDamaged ? ", and damaged lines hide some origins" : ""}.`,
      "--json lists them, and `chaincaps replay` can decide them.",
    );
  }
  return changed > 0 ? 1 : 0;
}
