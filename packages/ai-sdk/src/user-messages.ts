import type { Run } from "@chaincaps/core/kit";
import { fromUser, textOf } from "@chaincaps/reply/language-model";
import type { ModelMessage } from "ai";

/** Knows which messages in the user's role the application gave, as `prepareStep` can make up more. */
export class UserMessages {
  readonly #run: Run;
  // By text, since `prepareStep` often copies a message, to mark it for caching, say.
  readonly #texts = new Set<string>();

  constructor(run: Run) {
    this.#run = run;
  }

  /** Takes the messages that a run starts with, or that steer it. */
  add(messages: readonly ModelMessage[]): void {
    for (const message of messages) {
      if (message.role === "user" && fromUser(message).role === "user")
        this.#texts.add(textOf(message));
    }
    const last = messages.findLast(({ role }) => role !== "system");
    if (last?.role === "user") this.#run.hear([fromUser(last)]);
  }

  readonly isSynthetic = (message: ModelMessage): boolean => !this.#texts.has(textOf(message));
}
