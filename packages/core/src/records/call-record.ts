import type { Decision } from "../api/decision.ts";
import { sourcesOf } from "../budget/context.ts";
import { sureOrigins } from "../kernel/show.ts";
import type { Case } from "../plan/call.ts";
import { concealed, concealerFor } from "./conceal.ts";
import { codeOf, reasonsOf } from "./denial.ts";
import { decisionOf, type DecisionFields, type Heading } from "./record.ts";
import { routesOf } from "./routes.ts";

/** The record of a call's first phase. `fields` say what became of it beyond the kernel's verdict. */
export function callRecord(
  heading: Heading,
  judged: Case,
  fields: Pick<DecisionFields, "executed"> &
    Partial<Pick<DecisionFields, "verdict" | "code" | "child" | "reasons" | "approval">>,
): Decision {
  const { call, plan, judgement } = judged;
  const { verdict, findings } = judgement;
  const granted = verdict === "allow" ? findings[0]?.grantedBy : undefined;
  const decision = decisionOf(heading, call, {
    phase: "call",
    verdict: fields.verdict ?? verdict,
    code: fields.executed && fields.approval ? undefined : (fields.code ?? codeOf(findings)),
    executed: fields.executed,
    child: fields.child,
    manifest: plan.resolved?.manifest.location,
    destinations: plan.writes.map((write) => write.region.text),
    origins: sourcesOf([...sureOrigins(plan), ...plan.carried]),
    lineage: plan.context.lineage,
    reasons: fields.reasons ?? reasonsOf(findings),
    routes: routesOf(judged, heading),
    approval: fields.approval ?? (granted ? { id: granted, scope: "granted" } : undefined),
  });
  return concealed(decision, concealerFor(call.args, plan.carried));
}

/** The record of a call's second phase. */
export function resultRecord(
  heading: Heading,
  { call, plan }: Pick<Case, "call" | "plan">,
  fields: Partial<DecisionFields>,
): Decision {
  const decision = decisionOf(heading, call, {
    phase: "result",
    verdict: "allow",
    executed: true,
    lineage: plan.context.lineage,
    ...fields,
  });
  return concealed(decision, concealerFor(call.args, plan.carried));
}
