import type { Action } from "../api/action.ts";

function clearedBy(action: Action): readonly string[] {
  if (action.action === "retention") return action.conversations;
  return action.action === "reset" ? [action.conversation] : [];
}

/** For a reader of a log: the resets that their conversations have made no decision since. */
export class Resets {
  readonly #pending = new Map<string, readonly Action[]>();

  note(action: Action): void {
    for (const conversation of clearedBy(action)) {
      const earlier = this.#pending.get(conversation) ?? [];
      // An outcome takes an action back, and the reset before that one then still stands.
      const standing = action.outcome
        ? earlier.filter(({ id }) => id !== action.follows)
        : [...earlier.slice(-1), action];
      this.#pending.set(conversation, standing);
    }
  }

  /** The last reset of this conversation since it was last asked for. */
  take(conversation: string): Action | undefined {
    const reset = this.#pending.get(conversation)?.at(-1);
    this.#pending.delete(conversation);
    return reset;
  }
}
