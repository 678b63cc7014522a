// The second phase of a call: plan, fetch labels, judge, store, record.
import type { Call, Labelled, Outcome } from "../api/call.ts";
import type { Decision } from "../api/decision.ts";
import { sourcesOf } from "../budget/context.ts";
import { type Restriction, unknownOrigin } from "../budget/restriction.ts";
import { budgetOfChild, childId } from "../isolation/children.ts";
import { answered } from "../kernel/facts.ts";
import type { Finding } from "../kernel/findings.ts";
import { letIn } from "../kernel/narrow.ts";
import { judgeResult, shownFacts } from "../kernel/result.ts";
import { sureOrigins } from "../kernel/show.ts";
import { type Case, planAfterwards } from "../plan/call.ts";
import { planResult, planResultReads } from "../plan/result.ts";
import { resultRecord } from "../records/call-record.ts";
import { findingOf, reasonsOf, sealedMessage, withheldMessage } from "../records/denial.ts";
import { announce, announceRefusal, type DecisionFields } from "../records/record.ts";
import { carriedBy, filledInLoosely } from "../sealed/arguments.ts";
import { handleIds } from "../sealed/handles.ts";
import { contentsOf, TOO_LONG } from "../sealed/values.ts";
import { releaseHoldOf } from "../storage/call-hold.ts";
import { withLabels } from "../storage/labels.ts";
import { unexamined } from "./examine.ts";
import { load } from "./load.ts";
import type { Opening, Scene } from "./scene.ts";

/** A call that has been let run. */
export interface Running extends Pick<Case, "call" | "state" | "plan"> {
  /** The isolated conversation in which its work went on. */
  readonly child?: string | undefined;
  /** The record of its first phase, if that was here. */
  readonly admitted?: Decision;
}

const SHOWN: Labelled = { status: "shown" };

/** Stores an outcome's label, and says what the model may get. Never rejects. */
export async function label(scene: Scene, running: Running, outcome: Outcome): Promise<Labelled> {
  const { rules, session, shadow, listeners } = scene;
  const { call, state, plan, admitted } = running;
  try {
    const reads = await withLabels(
      scene,
      planResultReads(plan, outcome, scene),
      state,
      plan.context,
    );
    const inChild = running.child === undefined ? undefined : scene.sceneOf(running.child).session;
    const child = inChild && (await budgetOfChild(inChild));
    const result = planResult(plan, outcome, { reads, child, callId: call.id }, rules);
    const { fate, findings, restrictions, facts } = judgeResult(state, result);

    if (fate === "withheld") return await withhold(scene, running, outcome, findings, restrictions);
    const record = (code?: Decision["code"]) =>
      recordOf(scene, running, { outcome: fate, code, origins: sourcesOf(restrictions) });
    if (fate === "sealed" && !shadow) {
      if (outcome.partial) return { status: "replaced", message: "", isError: false };
      const contents = contentsOf(outcome);
      await session.add(facts);
      const handle = await scene.vault.seal({ ...contents, restrictions });
      await announce(listeners, record(contents === TOO_LONG ? "limit-exceeded" : undefined));
      return { status: "replaced", handle, message: sealedMessage(handle), isError: false };
    }
    if (shadow && admitted && admitted.verdict !== "allow") {
      await session.add([...letIn(state, restrictions), ...answered(call.id)]);
      return SHOWN;
    }
    await session.add(fate === "shown" ? facts : shownFacts(state, result, restrictions));
    if (fate === "sealed" || isNews(running, restrictions)) await announce(listeners, record());
    return SHOWN;
  } catch (error) {
    return withhold(scene, running, outcome, [findingOf(error)], []);
  }
}

/** Whether a result brought something that the record of its call did not foretell. */
function isNews({ plan, admitted }: Running, restrictions: readonly Restriction[]): boolean {
  const foretold = new Set([...sureOrigins(plan), ...plan.carried].map(({ fact }) => fact));
  return admitted === undefined || restrictions.some(({ fact }) => !foretold.has(fact));
}

function recordOf({ heading }: Scene, running: Running, fields: Partial<DecisionFields>) {
  const { admitted, child } = running;
  return resultRecord(heading, running, { follows: admitted?.id, child, ...fields });
}

async function withhold(
  scene: Scene,
  running: Running,
  outcome: Outcome,
  findings: readonly Finding[],
  restrictions: readonly Restriction[],
): Promise<Labelled> {
  const { session, shadow, listeners } = scene;
  const code = findings[0]?.code;
  const fields = { code, origins: sourcesOf(restrictions), reasons: reasonsOf(findings) };
  const decision = recordOf(scene, running, { verdict: "deny", outcome: "withheld", ...fields });
  await announceRefusal(listeners, decision);
  if (shadow) {
    const seen = restrictions.length > 0 ? restrictions : [unknownOrigin("result")];
    const store = async () => session.add(letIn(running.state, seen));
    await store().catch(() => undefined);
  }
  const storeIsDown = code?.startsWith("store-");
  if (!outcome.partial) await session.addRecords(answered(running.call.id), { storeIsDown });
  return shadow ? SHOWN : { status: "replaced", message: withheldMessage(findings), isError: true };
}

/** Labels the outcome of a call that was admitted in another process, or by nobody. Never rejects. */
export async function labelLate(scene: Scene, opening: Opening, call: Call, outcome: Outcome) {
  const { store, session, rules } = scene;
  try {
    const state = await load(scene, opening);
    const values = await scene.vault.load(handleIds(call.args));
    const filled = { ...call, args: filledInLoosely(call.args, values) };
    const given = {
      context: state.context,
      hasSealed: values.size > 0,
      carried: carriedBy(values),
    };
    const plan = planAfterwards(filled, given, rules);
    const id = childId(session.id, call.id);
    const child = plan.isolate || state.children.has(id) ? id : undefined;
    const labelled = await label(scene, { call, state, plan, child }, outcome);
    if (call.id !== undefined && !outcome.partial && plan.resolved?.manifest.writes.length)
      await releaseHoldOf(store, session.id, call);
    return labelled;
  } catch (error) {
    return withhold(scene, unexamined(call, error), outcome, [findingOf(error)], []);
  }
}
