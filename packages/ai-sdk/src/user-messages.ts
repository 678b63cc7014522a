import type { HistoryMessage } from "@chaincaps/core";
import type { ModelMessage } from "ai";

/** Knows which user messages a person wrote, as `prepareStep` can make up more. */
export class UserMessages {
  readonly #messages = new Set<ModelMessage>();
  #texts: Set<string> | undefined;
  #newest: string | undefined;

  /** Takes the messages that a run starts with, or that steer it. */
  add(messages: readonly ModelMessage[]): void {
    for (const message of messages) if (message.role === "user") this.#messages.add(message);
    if (messages.length > 0) this.#texts = undefined;
    const last = messages.findLast(({ role }) => role !== "system");
    if (last?.role === "user") this.#newest = textOf(last);
  }

  /** What a message in the user's role is to the core. */
  readonly classify = (message: ModelMessage): HistoryMessage | undefined => {
    const text = textOf(message);
    if (text === this.#newest) return { role: "user", text };
    // An old one is left out: only a final message names destinations, and pruning can make it final.
    if (this.#messages.has(message)) return undefined;
    // `prepareStep` often copies a message, to mark it for caching, say.
    this.#texts ??= new Set(Array.from(this.#messages, textOf));
    return this.#texts.has(text) ? undefined : { role: "summary", text };
  };
}

function textOf({ content }: ModelMessage): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
