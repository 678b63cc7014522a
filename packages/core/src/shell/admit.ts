// The first phase of a call: load, examine, hold, ask, count, store, record.
// A step that has nothing to do is not awaited: together those waits cost more than the rule does.
import type { ApprovalRequest } from "../api/approval-request.ts";
import type { AdmitOptions, Call } from "../api/call.ts";
import type { Admission } from "../api/conversation.ts";
import type { Decision } from "../api/decision.ts";
import { askPerson, type Consent, seekConsent } from "../approvals/consent.ts";
import { ChainCapsError } from "../errors.ts";
import { childId, openChild } from "../isolation/children.ts";
import { callRecord } from "../records/call-record.ts";
import { announce, announceRefusal } from "../records/record.ts";
import { orOurs } from "../records/wording.ts";
import { holdFor, needsHold } from "../storage/call-hold.ts";
import type { Hold } from "../storage/holds.ts";
import { storeLabels } from "../storage/labels.ts";
import { AdmittedCall } from "./admitted.ts";
import { isAmbientReady, prepareAmbient } from "./ambient.ts";
import { count } from "./cap.ts";
import { type Examination, examine, type Standing, unexamined } from "./examine.ts";
import { load, look } from "./load.ts";
import { pause, refuse } from "./refuse.ts";
import type { Opening, Scene } from "./scene.ts";

/** How often a person is asked again because something restricted was read while they decided. */
const MAX_ASKS = 3;

/** Never rejects. In shadow mode every call is admitted, even one that could not be judged. */
export async function admit(
  scene: Scene,
  opening: Opening,
  call: Call,
  options: AdmitOptions,
  asks = 0,
): Promise<Admission> {
  const { store, session, approvals: desk, shadow } = scene;
  const { approve } = opening.options;
  const issued = scene.issued.take(call);
  let standing: Standing | undefined;
  let hold: Hold | undefined;
  try {
    if (!isAmbientReady()) await prepareAmbient();
    const state = await load(scene, opening);
    const { seal, admittedAs } = options;
    standing = {
      state,
      context: issued ?? state.context,
      seal,
      isCounted: admittedAs !== undefined,
    };
    if (options.refuse) throw new ChainCapsError(options.refuse.code, options.refuse.message);
    let judged = await examine(scene, call, standing);
    const { verdict } = judged.judgement;
    if (admittedAs && (verdict === "allow" || (verdict === "ask" && admittedAs.approval)))
      return await start(scene, opening, judged, undefined, admittedAs);
    if (shadow) {
      const stands = verdict !== "allow" || (await count(scene, judged));
      return await (stands ? start(scene, opening, judged) : admit(scene, opening, call, options));
    }

    if (judged.judgement.verdict !== "deny" && needsHold(judged))
      hold = await holdFor(store, session.id, judged);
    // Only the labels that are read under the hold are sure to stay as they are.
    if (hold && judged.judgement.moved.length > 0) judged = await examine(scene, call, standing);

    const summarise = (request: ApprovalRequest) => summaryOf(scene, judged, request);
    const canAsk = approve !== undefined || options.pause === true;
    const asking = {
      desk,
      session,
      canAsk,
      token: options.token,
      isFresh: issued !== undefined,
      summarise,
    };
    const consent: Consent | undefined =
      judged.judgement.verdict === "deny" ? undefined : await seekConsent(judged, asking);
    // A call that a person has approved runs, even if others have reached its cap meanwhile.
    if (
      consent?.is === "given" &&
      (!judged.plan.cap || (await count(scene, judged)) || consent.approval)
    )
      return await start(scene, opening, judged, hold, consent);
    if (hold) await hold.release();
    if (consent?.is === "given") return await admit(scene, opening, call, options, asks);
    if (consent?.is !== "awaited") return await refuse(scene, opening, judged, consent);
    if (approve && asks < MAX_ASKS) {
      await askPerson(desk, approve, consent.request);
      return await admit(scene, opening, call, options, asks + 1);
    }
    if (options.pause) return await pause(scene, judged, consent.request);
    return await refuse(scene, opening, judged, { code: "approval-required" });
  } catch (error) {
    await hold?.release();
    const failed = unexamined(call, error, standing);
    if (!shadow) return refuse(scene, opening, failed);
    const decision = callRecord(scene.heading, failed, { executed: true });
    await announceRefusal(scene.listeners, decision);
    return new AdmittedCall(scene, opening, failed, decision);
  }
}

function summaryOf({ wording, heading }: Scene, judged: Examination, request: ApprovalRequest) {
  const theirs = () =>
    wording.approval?.(request, callRecord(heading, judged, { executed: false }));
  return orOurs(theirs, request.summary);
}

/** Stores all that must be in the store before the tool runs, and then records that it does. */
async function start(
  scene: Scene,
  opening: Opening,
  judged: Examination,
  hold?: Hold,
  { id, approval }: Partial<Pick<Decision, "id" | "approval">> = {},
): Promise<Admission> {
  const { session, store } = scene;
  const { call, state, judgement } = judged;
  let child: string | undefined;
  if (judgement.child) {
    child = childId(session.id, call.id);
    await openChild(session, state, scene.sceneOf(child).session, judgement.child);
  }
  if (judgement.label.length > 0) await storeLabels(store, judgement.labelled, judgement.label);
  if (hold) await hold.keepReads();
  const decision = callRecord(scene.heading, judged, { executed: true, child, approval });
  if (id === undefined) await announce(scene.listeners, decision);
  return new AdmittedCall(scene, opening, judged, id ? { ...decision, id } : decision, hold);
}

/** The decision that `admit` would make, without acting on it or announcing it. */
export async function check(
  scene: Scene,
  opening: Opening,
  call: Call,
  alongside?: readonly string[],
): Promise<Decision> {
  let standing: Standing | undefined;
  let judged: Examination;
  try {
    const state = await look(scene, opening);
    standing = { state, context: scene.issued.peek(call) ?? state.context, alongside };
    judged = await examine(scene, call, standing);
  } catch (error) {
    judged = unexamined(call, error, standing);
  }
  return callRecord(scene.heading, judged, { executed: false });
}
