import type { Conversation, HistoryMessage } from "@chaincaps/core";
import type { ModelMessage, ToolResultPart, UserModelMessage } from "ai";

/** Stands in the record for a part of a reply that has no text, such as a generated image. */
export const fileMarker = "\u0000file";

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

  /** `prepareStep` often copies a message, to mark it for caching, say. */
  has(message: UserModelMessage): boolean {
    if (this.#messages.has(message)) return true;
    this.#texts ??= new Set(Array.from(this.#messages, textOf));
    return this.#texts.has(textOf(message));
  }

  isNewest(message: UserModelMessage): boolean {
    return this.#newest === textOf(message);
  }
}

/** What the core needs to know of the messages that a model is about to get. */
export function toHistory(
  messages: readonly ModelMessage[],
  users: UserMessages,
): HistoryMessage[] {
  const history: HistoryMessage[] = [];
  for (const message of messages) {
    if (message.role === "system") continue;
    if (message.role === "user") {
      // Only a final user message names destinations, and pruning must not make an old one final.
      if (!users.has(message)) history.push({ role: "summary", text: textOf(message) });
      else if (users.isNewest(message)) history.push({ role: "user", text: textOf(message) });
    } else if (typeof message.content === "string") {
      if (message.content) history.push({ role: "assistant", text: message.content });
    } else {
      for (const part of message.content) {
        if (part.type === "tool-result") {
          history.push({ role: "tool", callId: part.toolCallId });
        } else if (part.type === "tool-call") {
          history.push({ role: "assistant", callIds: [part.toolCallId] });
        } else if (part.type === "text" || part.type === "reasoning") {
          if (part.text) history.push({ role: "assistant", text: part.text });
        } else if (
          part.type === "file" ||
          part.type === "reasoning-file" ||
          part.type === "custom"
        ) {
          history.push({ role: "assistant", text: fileMarker });
        }
      }
    }
  }
  return history;
}

/**
 * Audits calls that came from the client, before their results are recorded: a record of a result
 * also vouches for its call, whose arguments may be from another conversation.
 */
export async function auditCalls(conversation: Conversation, callIds: string[]): Promise<void> {
  if (callIds.length > 0) await conversation.beginTurn([{ role: "assistant", callIds }]);
}

/** Replaces the selected tool results. Returns `messages` itself if it selects none. */
export async function mapToolResults(
  messages: ModelMessage[],
  select: (part: ToolResultPart) => boolean,
  replace: (part: ToolResultPart) => Promise<ToolResultPart>,
): Promise<ModelMessage[]> {
  const selected = (part: { type: string }): part is ToolResultPart =>
    part.type === "tool-result" && select(part as ToolResultPart);
  let mapped = messages;
  for (const [index, message] of messages.entries()) {
    if (typeof message.content === "string" || !message.content.some(selected)) continue;
    const content = [];
    for (const part of message.content) content.push(selected(part) ? await replace(part) : part);
    mapped = mapped.with(index, { ...message, content } as ModelMessage);
  }
  return mapped;
}

function textOf({ content }: ModelMessage): string {
  if (typeof content === "string") return content;
  return content.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n");
}
