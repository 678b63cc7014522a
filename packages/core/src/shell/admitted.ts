import type { Labelled, Outcome } from "../api/call.ts";
import type { Admitted, Conversation } from "../api/conversation.ts";
import type { Decision } from "../api/decision.ts";
import type { Restriction } from "../budget/restriction.ts";
import { willSeal } from "../kernel/show.ts";
import type { Hold } from "../storage/holds.ts";
import { type Caller, end, runAs, runningCaller } from "./ambient.ts";
import type { Examination } from "./examine.ts";
import { label } from "./label.ts";
import type { Opening, Scene } from "./scene.ts";

/** A call between its two phases. */
export class AdmittedCall implements Admitted {
  readonly status = "admitted";
  readonly decision: Decision;
  readonly args: unknown;
  readonly conversation: Conversation;
  readonly #scene: Scene;
  readonly #judged: Examination;
  readonly #hold: Hold | undefined;
  readonly #caller: Caller;
  #readInside: () => Restriction[] = () => [];

  constructor(
    scene: Scene,
    opening: Opening,
    judged: Examination,
    decision: Decision,
    hold?: Hold,
  ) {
    this.decision = decision;
    this.args = judged.args;
    this.conversation = opening.nest(decision.child ?? scene.session.id);
    this.#scene = scene;
    this.#judged = judged;
    this.#hold = hold;
    this.#caller = {
      guard: opening.guard,
      conversation: this.conversation,
      options: opening.options,
      state: judged.state,
      fed: () => [
        ...judged.plan.context.restrictions,
        ...this.#readInside(),
        ...judged.judgement.inflows.map(({ restriction }) => restriction),
      ],
      outer: runningCaller(),
      ended: false,
    };
  }

  #end(): void {
    if (this.#caller.ended) return;
    const { child } = this.decision;
    this.#readInside = (child ? this.#scene.sceneOf(child) : this.#scene).session.snapshot();
    end(this.#caller);
  }

  get sealed(): boolean {
    return !this.#scene.shadow && willSeal(this.#judged.plan);
  }

  // Arrow functions, so that callers may pass them on alone.
  readonly enter = <T>(work: () => T): T => runAs(this.#caller, work);

  readonly label = async (outcome: Outcome): Promise<Labelled> => {
    const { call, state, plan } = this.#judged;
    if (!outcome.partial) this.#end();
    const running = { call, state, plan, child: this.decision.child, admitted: this.decision };
    const labelled = await label(this.#scene, running, outcome);
    if (!outcome.partial) await this.#hold?.release();
    return labelled;
  };

  readonly release = async (): Promise<void> => {
    this.#end();
    await this.#hold?.release();
  };
}
