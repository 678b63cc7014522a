import type { Conversation, HistoryMessage } from "@chaincaps/core";
import type { PromptMessage } from "./parts.ts";

/** Stands in the record for a part of a reply that has no text, such as a generated image. */
export const fileMarker = "\u0000file";

/**
 * What the core needs to know of the messages that a model is about to get. `fromUser` says
 * what one in the user's role is. Without it they are left out, and name no destination.
 */
export function toHistory<Message extends PromptMessage>(
  messages: readonly Message[],
  fromUser?: (message: Message) => HistoryMessage | undefined,
): HistoryMessage[] {
  const history: HistoryMessage[] = [];
  for (const message of messages) {
    if (message.role === "system") continue;
    if (message.role === "user") {
      const entry = fromUser?.(message);
      if (entry) history.push(entry);
    } else if (typeof message.content === "string") {
      if (message.content) history.push({ role: "assistant", text: message.content });
    } else {
      for (const part of message.content) {
        if (part.type === "tool-result") {
          history.push({ role: "tool", callId: part.toolCallId ?? "" });
        } else if (part.type === "tool-call") {
          history.push({ role: "assistant", callIds: [part.toolCallId ?? ""] });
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
