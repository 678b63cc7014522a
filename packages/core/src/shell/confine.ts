// A call that is judged by what its fence lets it do. It is labelled before it runs.
import type { Refused } from "../api/call.ts";
import type { ConfinedCall, Confinement } from "../api/confinement.ts";
import { planConfined } from "../confine/plan.ts";
import { judgeCall } from "../kernel/call.ts";
import { narrow } from "../kernel/narrow.ts";
import { sureOrigins } from "../kernel/show.ts";
import { callRecord } from "../records/call-record.ts";
import { announce } from "../records/record.ts";
import { encodeRestrictions } from "../store/facts.ts";
import { unexamined } from "./examine.ts";
import { load } from "./load.ts";
import { refuse } from "./refuse.ts";
import type { Opening, Scene } from "./scene.ts";

/** Never rejects. */
export async function confine(
  scene: Scene,
  opening: Opening,
  call: ConfinedCall,
): Promise<Confinement | Refused> {
  try {
    const state = await load(scene, opening);
    const { plan, fence } = await planConfined(call, state, scene);
    const judged = { call, state, plan, judgement: judgeCall(state, plan) };
    // A sealed result would need a handle, and nothing stands between this call and the model.
    const sealed = sureOrigins(plan).find(({ budget }) => budget.seal);
    if (sealed) {
      const obstacle = { code: "not-displayable", askable: false, restriction: sealed } as const;
      judged.judgement = judgeCall(state, { ...plan, obstacle });
    }
    if (judged.judgement.verdict !== "allow")
      return await refuse(scene, opening, { ...judged, args: call.args, values: new Map() });
    await scene.session.add(narrow(state, sureOrigins(plan)));
    const decision = callRecord(scene.heading, judged, { executed: true });
    await announce(scene.listeners, decision);
    const label = encodeRestrictions(judged.judgement.label);
    return { status: "confined", decision, ...fence, label };
  } catch (error) {
    return refuse(scene, opening, unexamined(call, error));
  }
}
