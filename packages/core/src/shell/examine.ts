// Plans a call, fetches the labels that it reads, and asks the kernel. Nothing is changed.
import type { Call } from "../api/call.ts";
import { revealTool } from "../api/reveal.ts";
import type { Context } from "../budget/context.ts";
import { judgeCall } from "../kernel/call.ts";
import { State } from "../kernel/state.ts";
import { blankPlan, type Case, type Plan, planCall } from "../plan/call.ts";
import { resolveManifest } from "../plan/manifest.ts";
import { NO_TERMS } from "../plan/terms.ts";
import { findingOf } from "../records/denial.ts";
import { carriedBy, filledIn, planOpenly, revealed } from "../sealed/arguments.ts";
import { handleIds } from "../sealed/handles.ts";
import type { SealedValues } from "../sealed/values.ts";
import { withLabels } from "../storage/labels.ts";
import { ANY_ARGUMENTS } from "../template/hole.ts";
import { capOf } from "./cap.ts";
import type { Scene } from "./scene.ts";

export interface Examination extends Case {
  /** The arguments for the tool, and the sealed values that were filled into them. */
  readonly args: unknown;
  readonly values: SealedValues;
  /** For a call with sealed values, as much of it as does not depend on what they hold. */
  readonly open?: Case;
}

export interface Standing {
  readonly state: State;
  readonly context: Context;
  readonly seal?: boolean | undefined;
  /** It has been counted against its tool's cap already. */
  readonly isCounted?: boolean | undefined;
  /** Ids of sealed values that feed the call without being in its arguments. */
  readonly alongside?: readonly string[] | undefined;
}

const NO_VALUES: SealedValues = new Map();

async function judge(
  scene: Scene,
  call: Call,
  { state, isCounted }: Standing,
  bare: Plan,
): Promise<Case> {
  let plan = bare;
  if (plan.reads.some(({ storage }) => storage.length > 0))
    plan = { ...plan, reads: await withLabels(scene, plan.reads, state, plan.context) };
  if (!isCounted && plan.resolved?.manifest.cap !== undefined)
    plan = { ...plan, cap: await capOf(scene, state, plan) };
  return { call, state, plan, judgement: judgeCall(state, plan) };
}

/** Throws if the call cannot be understood. */
export async function examine(scene: Scene, call: Call, standing: Standing): Promise<Examination> {
  const { state, context, seal, alongside = [] } = standing;
  if (scene.definitions.holdsAny) await scene.definitions.check(call);
  scene.schemas.check(call);
  const ids = [...alongside, ...handleIds(call.args)];
  const values = ids.length > 0 ? await scene.vault.load(ids) : NO_VALUES;
  const given = { context, seal, hasSealed: ids.length > 0, carried: carriedBy(values) };
  const resolved = resolveManifest(call, scene.rules);
  if (!given.hasSealed || call.tool === revealTool.name) {
    const { plan, judgement } = await judge(
      scene,
      call,
      standing,
      planCall(resolved, given, scene),
    );
    const args = plan.reveals ? revealed(call.args, values) : call.args;
    return { call, state, plan, judgement, args, values };
  }

  const open = await judge(scene, call, standing, planOpenly(resolved, given, scene));
  const unfilled = { ...open, open, args: call.args, values };
  if (open.judgement.verdict === "deny") return unfilled;
  try {
    const args = filledIn(call.args, values);
    const filled = resolveManifest({ ...call, args }, scene.rules);
    const asWritten = filled.manifest === resolved.manifest ? resolved.args : ANY_ARGUMENTS;
    const plan = planCall({ ...filled, asWritten }, given, scene, true);
    const whole = await judge(scene, call, standing, plan);
    // What the model wrote needs its approval even if filling in takes the need away.
    const { verdict, findings } = open.judgement;
    const isMilder = whole.judgement.verdict === "allow" && verdict === "ask";
    const judgement = isMilder ? { ...whole.judgement, verdict, findings } : whole.judgement;
    return { ...whole, judgement, open, args, values };
  } catch (error) {
    const plan = { ...open.plan, obstacle: findingOf(error) };
    return { ...unfilled, plan, judgement: judgeCall(state, plan) };
  }
}

/** A call that could not be examined, because of `error`. There is no state if the store failed. */
export function unexamined(call: Call, error: unknown, standing?: Standing): Examination {
  const state = standing?.state ?? new State(NO_TERMS);
  const { context = state.context, seal } = standing ?? {};
  const blank = blankPlan({ context, seal, hasSealed: false, carried: [] });
  const plan = { ...blank, obstacle: findingOf(error) };
  return {
    call,
    state,
    plan,
    judgement: judgeCall(state, plan),
    args: call.args,
    values: NO_VALUES,
  };
}
