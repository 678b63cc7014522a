import { type Context, sourcesOf } from "../budget/context.ts";
import type { DenialCode } from "../errors.ts";
import type { Ledger } from "../state/ledger.ts";
import { seal } from "../state/sealed.ts";
import type { ApprovalRequest } from "./approval-request.ts";
import { findingOf } from "./assess.ts";
import type { Call, Paused, Refused } from "./call.ts";
import type { Decision } from "./decision.ts";
import { codeOf, denialMessage, reasonsOf, routesOf, sealedMessage } from "./denial.ts";
import type { Examination } from "./examine.ts";
import { type Finding, verdictOf } from "./judge.ts";
import { announceRefusal, decisionOf, type DecisionFields } from "./record.ts";
import type { Scene } from "./runtime.ts";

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
  fields: Partial<DecisionFields> & { executed: boolean },
): Decision {
  const { plan, own, carried, findings } = judged.examination;
  const granted = findings.find((finding) => finding.grantedBy !== undefined)?.grantedBy;
  const verdict = verdictOf(findings);
  return decisionOf(scene, judged.call, {
    phase: "call",
    verdict,
    code: codeOf(findings),
    manifest: plan?.manifest.location,
    destinations: plan?.writes.map((write) => write.region.text),
    origins: sourcesOf([...own.map((inflow) => inflow.restriction), ...carried]),
    lineage: judged.context?.lineage,
    reasons: findings.length > 0 ? reasonsOf(findings) : undefined,
    routes: routesFor(scene, findings, judged),
    approval:
      granted !== undefined && verdict === "allow" ? { id: granted, scope: "granted" } : undefined,
    ...fields,
  });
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

export async function refuse(
  scene: Scene,
  judged: Judged,
  unmet?: { code: DenialCode; message?: string | undefined; approval?: Decision["approval"] },
): Promise<Refused> {
  const { runtime, session } = scene;
  const { findings, open, values } = judged.examination;
  const extra: Finding[] = unmet?.message
    ? [{ code: unmet.code, askable: false, message: unmet.message }]
    : [];
  const fields = unmet && {
    code: unmet.code,
    approval: unmet.approval,
    reasons: [...reasonsOf(extra), ...reasonsOf(findings)],
  };
  const verdict = verdictOf(findings) === "allow" ? "deny" : verdictOf(findings);
  const decision = callRecord(scene, judged, { ...fields, verdict, executed: false });
  await announceRefusal(runtime, decision);
  if (judged.call.id !== undefined) {
    await session.recordAnswer(judged.call.id, {
      storeIsDown: decision.code?.startsWith("store-"),
    });
  }
  const isOpen =
    values.size === 0 || (verdictOf(open) === verdictOf(findings) && verdictOf(open) !== "allow");
  const unanswerable = verdictOf(open) === "ask" && !scene.approve;
  if (!isOpen && !unanswerable) return masked(scene, judged, decision);

  const told = extra.length > 0 && isOpen ? extra : open;
  const code = codeOf(told) ?? "guard-error";
  // Routes for a call with sealed arguments come from what the model itself wrote.
  const known = {
    ...judged,
    examination: {
      ...judged.examination,
      inflows: judged.examination.inflows.filter((one) => one.through === "sealed"),
    },
  };
  const routes = told === findings ? decision.routes : (routesFor(scene, told, known) ?? []);
  // With nobody to ask, an approval is no route for the model.
  const usable = routes.filter((route) => route.type !== "approval");
  const message = denialMessage(
    { code, findings: told, routes: usable },
    runtime.newConversationHint,
  );
  const nobody = code === "approval-required" ? "\nThere is nobody to approve it here." : "";
  return { status: "refused", decision, message: message + nobody, isError: true };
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
