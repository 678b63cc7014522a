import type { Conversation, HistoryMessage } from "@chaincaps/core";
import { AIMessage, ToolMessage, type BaseMessage } from "@langchain/core/messages";

/** In `response_metadata`, marks a message that a tool added, whatever role it claims. */
export const addedByTool = "chaincaps_added_by_tool";

/** Whether a human message was written by a tool or a middleware, and not by the user. */
export function isSynthetic(message: BaseMessage): boolean {
  return (
    message.additional_kwargs.lc_source !== undefined || addedByTool in message.response_metadata
  );
}

/** Like `message.text`, which converts every block first and would double the cost of a step. */
export function textOf({ content }: BaseMessage): string {
  if (typeof content === "string") return content;
  return content
    .map((block) => (block.type === "text" && typeof block.text === "string" ? block.text : ""))
    .join("");
}

const ordinaryBlocks = new Set(["text", "reasoning", "thinking", "tool_call", "tool_use"]);

/** The calls that a reply's provider ran by itself, each with its result. */
export function providerCalls(message: AIMessage) {
  const { content, additional_kwargs: extras } = message;
  const ordinary =
    typeof content === "string" || content.every(({ type }) => ordinaryBlocks.has(type));
  if (ordinary && !extras.tool_outputs) return [];
  const blocks = message.contentBlocks;
  const results = blocks.filter((block) => block.type === "server_tool_call_result");
  const calls = blocks
    .filter((block) => block.type === "server_tool_call")
    .map(({ id, name, args }) => ({
      call: { tool: name, args, id },
      result: results.find(({ toolCallId }) => toolCallId === id)?.output,
    }));
  const orphans = results
    .filter(({ toolCallId }) => !calls.some(({ call }) => call.id === toolCallId))
    .map(({ toolCallId: id, output }) => ({
      call: { tool: "(provider)", args: {}, id },
      result: output,
    }));
  return [...calls, ...orphans];
}

export function callIdsOf(message: AIMessage): string[] {
  const { tool_calls: calls = [], invalid_tool_calls: invalid = [] } = message;
  const provided = providerCalls(message).map(({ call }) => call);
  return [...calls, ...invalid, ...provided].flatMap(({ id }) => id ?? []);
}

function toHistoryMessage(message: BaseMessage): HistoryMessage {
  if (message.type === "system") return { role: "system" };
  if (ToolMessage.isInstance(message)) return { role: "tool", callId: message.tool_call_id };
  const text = textOf(message);
  if (AIMessage.isInstance(message))
    return { role: "assistant", text, callIds: callIdsOf(message) };
  return { role: message.type === "human" && !isSynthetic(message) ? "user" : "summary", text };
}

/** Every step sends the whole history, so each message is translated once, unless it is edited. */
const translated = new WeakMap<BaseMessage, { content: unknown; message: HistoryMessage }>();

export function toHistory(messages: readonly BaseMessage[]): HistoryMessage[] {
  return messages.map((original) => {
    const { content } = original;
    const known = translated.get(original);
    if (known?.content === content) return known.message;
    const message = toHistoryMessage(original);
    // Blocks can be edited in place, where no comparison would show it.
    if (typeof content === "string") translated.set(original, { content, message });
    return message;
  });
}

/** What is sent, except that only the newest message of the thread itself can name destinations. */
export function requestHistory(
  sent: readonly BaseMessage[],
  kept: readonly BaseMessage[],
): HistoryMessage[] {
  if (sent === kept) return toHistory(sent);
  const newest = kept.findLast(({ type }) => type !== "system");
  return [
    ...toHistory(sent).filter(({ role }) => role !== "user"),
    ...toHistory(newest ? [newest] : []).filter(({ role }) => role === "user"),
  ];
}

/** Replies that this process saw the model give, with the conversation that each belongs to. */
const witnessed = new WeakMap<BaseMessage, string>();

export function witness(reply: BaseMessage, conversation: Conversation): void {
  witnessed.set(reply, conversation.id);
}

/** The position of the reply whose calls are due, unless its history is known to be audited. */
export function unwitnessedReply(
  messages: readonly BaseMessage[],
  conversation: Conversation,
): number | undefined {
  const at = messages.findLastIndex((message) => AIMessage.isInstance(message));
  const reply = messages[at];
  return reply && witnessed.get(reply) !== conversation.id ? at : undefined;
}

/** Records messages whose content comes from nothing but what the conversation has seen. */
export async function recordDerived(
  conversation: Conversation,
  messages: readonly BaseMessage[],
): Promise<void> {
  for (const message of messages) {
    const known = ToolMessage.isInstance(message)
      ? { callId: message.tool_call_id }
      : { text: textOf(message) };
    await conversation.labelContext({ origins: [], ...known });
  }
}
