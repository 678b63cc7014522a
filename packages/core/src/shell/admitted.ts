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
  readonly #scene: Scene;
  readonly #opening: Opening;
  readonly #judged: Examination;
  readonly #hold: Hold | undefined;
  /** Made when the tool's work first needs it. */
  #caller: Caller | undefined;
  #readInside: (() => Restriction[]) | undefined;

  constructor(
    scene: Scene,
    opening: Opening,
    judged: Examination,
    decision: Decision,
    hold?: Hold,
  ) {
    this.decision = decision;
    this.args = judged.args;
    this.#scene = scene;
    this.#opening = opening;
    this.#judged = judged;
    this.#hold = hold;
  }

  #asCaller(): Caller {
    const { state, plan, judgement } = this.#judged;
    return (this.#caller ??= {
      guard: this.#opening.guard,
      conversation: this.#opening.nest(this.decision.child ?? this.#scene.session.id),
      options: this.#opening.options,
      state,
      fed: () => [
        ...plan.context.restrictions,
        ...judgement.inflows.map(({ restriction }) => restriction),
        ...(this.#readInside?.() ?? []),
      ],
      outer: runningCaller(),
      ended: this.#readInside !== undefined,
    });
  }

  #end(): void {
    const { child } = this.decision;
    this.#readInside ??= (child ? this.#scene.sceneOf(child) : this.#scene).session.snapshot();
    if (this.#caller) end(this.#caller);
  }

  get conversation(): Conversation {
    return this.#asCaller().conversation;
  }

  get sealed(): boolean {
    return !this.#scene.shadow && willSeal(this.#judged.plan);
  }

  // Arrow functions, so that callers may pass them on alone.
  readonly enter = <T>(work: () => T): T => runAs(this.#asCaller(), work);

  readonly label = async (outcome: Outcome): Promise<Labelled> => {
    const { call, state, plan } = this.#judged;
    if (!outcome.partial) this.#end();
    const running = { call, state, plan, child: this.decision.child, admitted: this.decision };
    const labelled = await label(this.#scene, running, outcome);
    if (this.#hold && !outcome.partial) await this.#hold.release();
    return labelled;
  };

  readonly release = async (): Promise<void> => {
    this.#end();
    await this.#hold?.release();
  };
}
