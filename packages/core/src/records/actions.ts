import type { Action, ActionListener, ActionOptions, Deed } from "../api/action.ts";
import type { DecisionListener } from "../api/decision.ts";
import { ChainCapsError, isChainCapsError } from "../errors.ts";
import type { Policy } from "../policy/policy.ts";
import { nextId, now } from "./record.ts";

/** The one way in which whatever lifts a restriction, or changes what the guard trusts, is done. */
export class Actions {
  readonly #decisionListeners: readonly DecisionListener[];
  readonly #listeners: ReadonlySet<ActionListener>;
  readonly #by: string | undefined;

  constructor(
    onDecision: readonly DecisionListener[],
    onAction: readonly ActionListener[],
    by: string | undefined,
  ) {
    this.#decisionListeners = onDecision;
    this.#listeners = new Set([...onDecision.flatMap((one) => one.onAction ?? []), ...onAction]);
    this.#by = by;
  }

  /**
   * Records the deed and then does the `work`, which gives `false` if it found nothing to change.
   * What cannot be recorded is not done, in shadow mode too.
   */
  async perform<T>(deed: Deed, options: ActionOptions, work: () => Promise<T>): Promise<T> {
    const action = this.#stamp(deed, options);
    const heard: ActionListener[] = [];
    let outcome: Action["outcome"] = "no-effect";
    try {
      for (const listener of this.#listeners) {
        await tell(listener, action);
        heard.push(listener);
      }
      outcome = "failed";
      const result = await work();
      outcome = result === false ? "no-effect" : undefined;
      return result;
    } finally {
      if (outcome) {
        const sequel = { ...this.#stamp(deed, options), outcome, follows: action.id };
        await Promise.allSettled(heard.map((listener) => tell(listener, sequel)));
      }
    }
  }

  /** Throws if a listener cannot record that this policy is put in force. */
  start(policy: Policy): void {
    for (const listener of this.#decisionListeners) {
      listener.onPolicy?.(
        this.#stamp({ action: "policy", policy: policy.hash, files: policy.files }, {}),
      );
    }
  }

  #stamp<D extends Deed>(deed: D, { by = this.#by }: ActionOptions) {
    if (by !== undefined && typeof (by as unknown) !== "string")
      throw new ChainCapsError("invalid-input", "`by` must be text, such as a user's name.");
    return { id: nextId(), time: now(), ...deed, by };
  }
}

async function tell(listener: ActionListener, action: Action): Promise<void> {
  try {
    await listener(action);
  } catch (cause) {
    const why = isChainCapsError(cause) ? ` ${cause.message}` : "";
    const message = `Nothing was changed, as the action could not be recorded.${why}`;
    throw new ChainCapsError("guard-error", message, { cause });
  }
}
