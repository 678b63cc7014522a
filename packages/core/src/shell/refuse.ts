import type { ApprovalRequest } from "../api/approval-request.ts";
import type { Call, Paused, Refused } from "../api/call.ts";
import type { Decision } from "../api/decision.ts";
import { type Context, sourcesOf } from "../budget/context.ts";
import type { DenialCode } from "../errors.ts";
import { type Finding, verdictOf } from "../kernel/call.ts";
import type { Ledger } from "../kernel/state.ts";
import { concealed, concealerFor } from "../records/conceal.ts";
import { codeOf, denialMessage, reasonsOf, routesOf, sealedMessage } from "../records/denial.ts";
import { announceRefusal, decisionOf, type DecisionFields } from "../records/record.ts";
import { seal } from "../sealed/handles.ts";
import { findingOf } from "./assess.ts";
import type { Examination } from "./examine.ts";
import type { Scene } from "./scene.ts";

/** A call and how it was judged. The ledger is missing if the store could not be read. */
export interface Judged {
  readonly call: Call;
  readonly examination: Examination;
  readonly ledger?: Ledger | undefined;
  readonly context?: Context | undefined;
}

function routesFor(
  { session }: Scene,
  findings: readonly Finding[],
  { examination, ledger, context }: Judged,
) {
  if (findings.length === 0) return undefined;
  return routesOf(
    findings,
    examination,
    ledger && context && { ledger, context, rules: session.rules },
  );
}

/** The record of a call's first phase. */
export function callRecord(
  scene: Scene,
  judged: Judged,
  fields: Pick<DecisionFields, "executed"> &
    Partial<Pick<DecisionFields, "verdict" | "code" | "child" | "reasons" | "approval">>,
): Decision {
  const { plan, own, carried, findings } = judged.examination;
  const granted = findings.find((finding) => finding.grantedBy !== undefined)?.grantedBy;
  const verdict = verdictOf(findings);
  const decision = decisionOf(scene, judged.call, {
    phase: "call",
    verdict: fields.verdict ?? verdict,
    code: fields.executed && fields.approval ? undefined : (fields.code ?? codeOf(findings)),
    executed: fields.executed,
    child: fields.child,
    manifest: plan?.manifest.location,
    destinations: plan?.writes.map((write) => write.region.text),
    origins:
      own.length + carried.length === 0
        ? undefined
        : sourcesOf([...own.map((inflow) => inflow.restriction), ...carried]),
    lineage: judged.context?.lineage,
    reasons: fields.reasons ?? (findings.length > 0 ? reasonsOf(findings) : undefined),
    routes: routesFor(scene, findings, judged),
    approval:
      fields.approval ??
      (granted !== undefined && verdict === "allow"
        ? { id: granted, scope: "granted" }
        : undefined),
  });
  return concealed(decision, concealerFor(judged.call.args, carried));
}

/** Where a refusal depends on what a sealed value holds, the model gets a handle like any other. */
async function masked(
  { runtime, session }: Scene,
  { examination }: Judged,
  decision: Decision,
): Promise<Refused> {
  const text = [
    `ChainCaps denied this call [${decision.code ?? ""}].`,
    ...decision.reasons.map((one) => one.message),
  ].join("\n");
  const restrictions = [
    ...examination.carried,
    ...examination.own.map((inflow) => inflow.restriction),
  ];
  try {
    const handle = await seal(runtime.store, session.id, { text, failed: true, restrictions });
    return { status: "refused", decision, message: sealedMessage(handle), isError: false };
  } catch (error) {
    const finding = findingOf(error);
    const message = denialMessage(
      { code: finding.code, findings: [finding], routes: [] },
      undefined,
    );
    return { status: "refused", decision, message, isError: true };
  }
}

/** A refusal in which the model hears `told`, and nothing else that was found. */
function openly(
  scene: Scene,
  judged: Judged,
  decision: Decision,
  told: readonly Finding[],
): Refused {
  const { examination } = judged;
  let { routes } = decision;
  if (told !== examination.findings) {
    // Routes for a call with sealed arguments come from what the model itself wrote.
    const inflows = examination.inflows.filter((one) => one.through === "sealed");
    routes = routesFor(scene, told, { ...judged, examination: { ...examination, inflows } }) ?? [];
  }
  const code = codeOf(told) ?? "guard-error";
  const unasked = code === "approval-required";
  // With nobody to ask, an approval is no route for the model.
  if (unasked) routes = routes.filter((route) => route.type !== "approval");
  const text = denialMessage({ code, findings: told, routes }, scene.runtime.newConversationHint);
  const message = unasked ? `${text}\nThere is nobody to approve it here.` : text;
  return { status: "refused", decision, message, isError: true };
}

export async function refuse(
  scene: Scene,
  judged: Judged,
  unmet?: { code: DenialCode; message?: string | undefined; approval?: Decision["approval"] },
): Promise<Refused> {
  const { runtime, session } = scene;
  const { findings, open, values } = judged.examination;
  const extra = unmet?.message
    ? [{ code: unmet.code, askable: false, message: unmet.message }]
    : undefined;
  const [verdict, openVerdict] = [verdictOf(findings), verdictOf(open)];
  const decision = callRecord(scene, judged, {
    executed: false,
    verdict: verdict === "allow" ? "deny" : verdict,
    code: unmet?.code,
    approval: unmet?.approval,
    reasons: extra && [...reasonsOf(extra), ...reasonsOf(findings)],
  });
  if (runtime.listeners.length > 0) await announceRefusal(runtime, decision);
  if (judged.call.id !== undefined) {
    await session.recordAnswer(judged.call.id, {
      storeIsDown: decision.code?.startsWith("store-"),
    });
  }
  if (values.size === 0 || (openVerdict === verdict && verdict !== "allow")) {
    return openly(scene, judged, decision, extra ?? open);
  }
  const unanswerable = openVerdict === "ask" && !scene.approve;
  return unanswerable ? openly(scene, judged, decision, open) : masked(scene, judged, decision);
}

export async function pause(
  scene: Scene,
  judged: Judged,
  request: ApprovalRequest,
): Promise<Paused> {
  const fields = {
    verdict: "ask",
    code: "approval-required",
    executed: false,
    approval: { id: request.id },
  } as const;
  const decision = callRecord(scene, judged, fields);
  await announceRefusal(scene.runtime, decision);
  await scene.session.recordAnswer(judged.call.id);
  const findings = judged.examination.open;
  const lead = "ChainCaps holds this call until a person approves it";
  const message = denialMessage(
    { code: "approval-required", findings, routes: [] },
    undefined,
    lead,
  );
  return { status: "paused", decision, request, message, isError: true };
}
