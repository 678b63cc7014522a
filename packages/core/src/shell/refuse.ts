// The two ways in which a call does not run, and what the model is told of each.
import type { ApprovalRequest } from "../api/approval-request.ts";
import type { Paused, Refused, Substitute } from "../api/call.ts";
import type { Decision, Route } from "../api/decision.ts";
import type { Unmet } from "../approvals/consent.ts";
import { answered } from "../kernel/facts.ts";
import type { Finding } from "../kernel/findings.ts";
import { sureOrigins } from "../kernel/show.ts";
import type { Case } from "../plan/call.ts";
import { callRecord } from "../records/call-record.ts";
import { denialMessage, findingOf, reasonsOf, sealedMessage } from "../records/denial.ts";
import { announceRefusal } from "../records/record.ts";
import { adviceOn, routesOf } from "../records/routes.ts";
import { wordDenial } from "../records/wording.ts";
import type { Examination } from "./examine.ts";
import type { Opening, Scene } from "./scene.ts";

/** Where a refusal depends on what a sealed value holds, the model gets a handle like any other. */
async function masked({ vault }: Scene, { plan }: Examination, decision: Decision) {
  const reasons = decision.reasons.map(({ message }) => message);
  const text = [`ChainCaps denied this call [${decision.code ?? ""}].`, ...reasons].join("\n");
  const restrictions = [...plan.carried, ...sureOrigins(plan)];
  return vault.seal({ text, failed: true, restrictions }).then(
    (handle): Substitute => ({ message: sealedMessage(handle), isError: false }),
    (error: unknown) => ({ message: denialMessage([findingOf(error)]), isError: true }),
  );
}

function openly(
  { newConversationHint: hint, heading }: Scene,
  judged: Case,
  all: readonly Route[],
) {
  const { verdict, findings } = judged.judgement;
  // With nobody to ask, an approval is no route for the model.
  const routes = all.filter(({ type }) => type !== "approval");
  const notes = [
    adviceOn(judged, heading),
    verdict === "ask" && "There is nobody to approve it here.",
  ];
  return [denialMessage(findings, { routes, hint }), ...notes.filter(Boolean)].join("\n");
}

/** `unmet` says why a call that no budget denies has no consent. */
export async function refuse(
  scene: Scene,
  { options }: Opening,
  judged: Examination,
  unmet?: Unmet,
): Promise<Refused> {
  const { verdict, findings } = judged.judgement;
  const said: Finding[] = unmet?.message
    ? [{ code: unmet.code, askable: false, message: unmet.message }]
    : [];
  const decision = callRecord(scene.heading, judged, {
    executed: false,
    verdict: verdict === "allow" ? "deny" : verdict,
    code: unmet?.code,
    approval: unmet?.approval,
    reasons: [...reasonsOf(said), ...reasonsOf(findings)],
  });
  await announceRefusal(scene.listeners, decision);
  const storeIsDown = decision.code?.startsWith("store-");
  await scene.session.addRecords(answered(judged.call.id), { storeIsDown });

  const openVerdict = judged.open?.judgement.verdict;
  const isOpen = openVerdict === undefined || (openVerdict === verdict && verdict !== "allow");
  // With nobody to ask, it would have been refused whatever the sealed values hold.
  if (!isOpen && !(openVerdict === "ask" && !options.approve))
    return { status: "refused", decision, ...(await masked(scene, judged, decision)) };
  const told = judged.open ?? judged;
  const routes = judged.open ? routesOf(told, scene.heading) : decision.routes;
  const ours = isOpen && said.length > 0 ? denialMessage(said) : openly(scene, told, routes);
  const known = judged.open
    ? callRecord(scene.heading, told, { executed: false, code: unmet?.code })
    : decision;
  const message = wordDenial(scene.wording, known, told, ours);
  return { status: "refused", decision, message, isError: true };
}

export async function pause(
  { heading, listeners, session }: Scene,
  judged: Examination,
  request: ApprovalRequest,
): Promise<Paused> {
  const decision = callRecord(heading, judged, {
    verdict: "ask",
    code: "approval-required",
    executed: false,
    approval: { id: request.id },
  });
  await announceRefusal(listeners, decision);
  await session.addRecords(answered(judged.call.id));
  const lead = "ChainCaps holds this call until a person approves it";
  const message = denialMessage((judged.open ?? judged).judgement.findings, { lead });
  return { status: "paused", decision, request, message, isError: true };
}
