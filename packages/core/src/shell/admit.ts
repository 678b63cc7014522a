import type { ApprovalAnswer, ApprovalRequest } from "../api/approval-request.ts";
import type { Admission, AdmitOptions, Call } from "../api/call.ts";
import type { Decision } from "../api/decision.ts";
import { revealTool } from "../api/reveal.ts";
import { type Case, seekConsent } from "../approvals/consent.ts";
import type { Context } from "../budget/context.ts";
import { ChainCapsError } from "../errors.ts";
import { childId, openChild } from "../isolation/children.ts";
import { verdictOf } from "../kernel/call.ts";
import type { Ledger } from "../kernel/state.ts";
import { announceRefusal, tell } from "../records/record.ts";
import type { Hold } from "../storage/holds.ts";
import { AdmittedCall } from "./admitted.ts";
import { failed, findingOf } from "./assess.ts";
import { examine, examined } from "./examine.ts";
import type { Running } from "./label.ts";
import { callRecord, type Judged, pause, refuse } from "./refuse.ts";
import type { Scene } from "./scene.ts";
import { holdFor, labelWrites, storageWrites } from "./storage-writes.ts";

/** How often a person is asked again because something restricted was read while they decided. */
const MAX_ASKS = 3;

export function runningOf(
  scene: Scene,
  judged: Judged & { ledger: Ledger; context: Context },
  options: AdmitOptions,
): Running {
  const { call, examination, ledger, context } = judged;
  const { plan, own, readsStorage, carried, values } = examination;
  const revealing = call.tool === revealTool.name;
  // A sub-agent that is handed sealed values has seen them, so it too works on a copy.
  const isolated = !revealing && (plan?.manifest.isolate === true || values.size > 0);
  return {
    call,
    resolved: plan,
    ledger,
    context,
    own: own.map((inflow) => inflow.restriction),
    readsStorage,
    carried,
    sealedIn: !revealing && (values.size > 0 || options.seal === true),
    child: isolated ? childId(scene.session.id, call.id) : undefined,
    follows: undefined,
    shadowed: scene.runtime.shadow && verdictOf(examination.findings) !== "allow",
  };
}

/** What must be in the store before the tool runs. */
async function prepare(scene: Scene, current: Case, running: Running, hold: Hold | undefined) {
  const { examination, ledger, context } = current;
  if (running.child !== undefined)
    await openChild(scene, running.child, [...context.restrictions, ...running.carried]);
  if (storageWrites(scene, examination).length > 0)
    await labelWrites(scene, examination, ledger, context);
  if (hold) await hold.keepReads();
}

// Most calls have nothing to wait for, and a promise would be a good part of their cost.
function start<Args>(
  scene: Scene,
  current: Case,
  {
    options,
    hold,
    approval,
  }: { options: AdmitOptions; hold: Hold | undefined; approval?: Decision["approval"] },
): Admission<Args> | Promise<Admission<Args>> {
  const { examination } = current;
  const running = runningOf(scene, current, options);
  const { child } = running;
  const record = () => {
    const decision = callRecord(scene, current, { executed: true, child, approval });
    running.follows = decision.id;
    const args = examination.args as Args;
    const admitted = new AdmittedCall(scene, running, { decision, args, hold });
    return tell(scene.runtime, decision)?.then(() => admitted) ?? admitted;
  };
  const isPlain = child === undefined && !hold && storageWrites(scene, examination).length === 0;
  return isPlain ? record() : prepare(scene, current, running, hold).then(record);
}

/** Shadow mode lets even a call run that the guard could not judge. */
async function startBlind<Args>(
  scene: Scene,
  judged: Judged,
  options: AdmitOptions,
): Promise<Admission<Args>> {
  const decision = callRecord(scene, judged, { executed: true });
  await announceRefusal(scene.runtime, decision);
  const ledger = judged.ledger ?? scene.session.emptyLedger();
  const running = runningOf(scene, { ...judged, ledger, context: ledger.context }, options);
  running.follows = decision.id;
  return new AdmittedCall(scene, running, { decision, args: judged.call.args as Args });
}

async function askPerson({ runtime, approve }: Scene, request: ApprovalRequest): Promise<void> {
  let said: ApprovalAnswer | boolean | undefined;
  try {
    said = await approve?.(request);
  } catch (cause) {
    await runtime.approvals.cancel(request.id);
    throw new ChainCapsError("guard-error", "The approver failed.", { cause });
  }
  const answer =
    typeof said === "object" && (said as unknown) !== null ? said : { allow: said === true };
  await runtime.approvals.answer(request.id, answer);
}

/** The first phase of a call: judges it and, if it may run, prepares for that. Never rejects. */
export async function admit<Args>(
  scene: Scene,
  call: Call<Args>,
  options: AdmitOptions,
  asks = 0,
): Promise<Admission<Args>> {
  const { runtime, session } = scene;
  const issued = session.issuedContext(call, { take: true });
  let ledger: Ledger | undefined;
  let context: Context | undefined;
  let hold: Hold | undefined;
  try {
    ledger = await session.sync();
    context = issued ?? ledger.context;
    if (options.refuse) throw new ChainCapsError(options.refuse.code, options.refuse.message);
    if (runtime.definitions.mayHold(call)) await runtime.definitions.check(call);
    const standing = { ledger, context, seal: options.seal };
    const first = examine(scene, call, standing);
    let examination = first instanceof Promise ? await first : first;
    const holding =
      runtime.shadow || verdictOf(examination.findings) === "deny"
        ? undefined
        : holdFor(scene, call, examination, context);
    if (holding) {
      hold = await holding;
      // Only what is read under the hold is sure to stay true.
      if (examination.moved.length > 0) examination = await examine(scene, call, standing);
    }
    const current: Case = { call, examination, ledger, context, fresh: issued !== undefined };
    const verdict = verdictOf(examination.findings);
    if (runtime.shadow || (verdict === "allow" && ledger.asked.size === 0)) {
      const started = start<Args>(scene, current, { options, hold });
      return started instanceof Promise ? await started : started;
    }

    const consent = verdict === "deny" ? undefined : await seekConsent(scene, current, options);
    if (consent?.is === "given")
      return await start(scene, current, { options, hold, approval: consent.approval });
    if (hold) await hold.release();
    if (consent?.is !== "awaited") return await refuse(scene, current, consent);
    if (scene.approve && asks < MAX_ASKS) {
      await askPerson(scene, consent.request);
      return await admit(scene, call, options, asks + 1);
    }
    if (options.pause) return await pause(scene, current, consent.request);
    return await refuse(scene, current, { code: "approval-required" });
  } catch (error) {
    await hold?.release();
    const judged = {
      call,
      examination: examined(failed(findingOf(error)), call.args),
      ledger,
      context,
    };
    return runtime.shadow ? startBlind(scene, judged, options) : refuse(scene, judged);
  }
}

/** The decision that `admit` would make, without changing or announcing anything. */
export async function check(
  scene: Scene,
  call: Call,
  alongside?: readonly string[],
): Promise<Decision> {
  let ledger: Ledger | undefined;
  let context: Context | undefined;
  try {
    ledger = await scene.session.sync();
    context = scene.session.issuedContext(call, { take: false }) ?? ledger.context;
    if (scene.runtime.definitions.mayHold(call)) await scene.runtime.definitions.check(call);
    const pending = examine(scene, call, { ledger, context, alongside });
    const examination = pending instanceof Promise ? await pending : pending;
    return callRecord(scene, { call, examination, ledger, context }, { executed: false });
  } catch (error) {
    const examination = examined(failed(findingOf(error)), call.args);
    return callRecord(scene, { call, examination, ledger, context }, { executed: false });
  }
}
