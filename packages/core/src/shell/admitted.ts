import type { Admitted, Labelled, Outcome } from "../api/call.ts";
import type { Decision } from "../api/decision.ts";
import { revealTool } from "../api/reveal.ts";
import type { Hold } from "../storage/holds.ts";
import type { Conversation } from "./conversation.ts";
import { labelOutcome, type Running } from "./label.ts";
import type { Scene } from "./scene.ts";

export class AdmittedCall<Args> implements Admitted<Args> {
  readonly status = "admitted";
  readonly decision: Decision;
  readonly args: Args;
  readonly #scene: Scene;
  readonly #running: Running;
  readonly #hold: Hold | undefined;
  #nested: Conversation | undefined;

  constructor(
    scene: Scene,
    running: Running,
    { decision, args, hold }: { decision: Decision; args: Args; hold?: Hold | undefined },
  ) {
    this.#scene = scene;
    this.#running = running;
    this.#hold = hold;
    this.decision = decision;
    this.args = args;
  }

  get sealed(): boolean {
    const { call, resolved, own = [], sealedIn, child } = this.#running;
    if (this.#scene.runtime.shadow || call.tool === revealTool.name) return false;
    const { pass, declassifies } = resolved?.manifest ?? {};
    return (
      sealedIn ||
      child !== undefined ||
      declassifies !== undefined ||
      pass?.seal === true ||
      own.some((one) => one.budget.seal)
    );
  }

  get conversation(): Conversation {
    return (this.#nested ??= this.#scene.nest(this.#running.child ?? this.#scene.session.id));
  }

  // Arrow functions, so that callers may pass them on alone.
  readonly enter = <T>(work: () => T): T => this.#scene.enter(this.conversation, work);

  readonly label = (outcome: Outcome): Promise<Labelled> => {
    const labelled = labelOutcome(this.#scene, this.#running, outcome);
    return this.#hold && !outcome.partial ? labelled.finally(this.release) : labelled;
  };

  readonly release = async (): Promise<void> => this.#hold?.release();
}
