import type { Call, Conversation } from "@chaincaps/core";
import type { Message, Run, ToolInfo } from "@chaincaps/core/kit";
import { AIMessage, BaseMessage, ToolMessage } from "@langchain/core/messages";
import { providerCalls } from "./provider-results.ts";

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

function callIdsOf(message: AIMessage): string[] {
  const { tool_calls: calls = [], invalid_tool_calls: invalid = [] } = message;
  return [...calls, ...invalid, ...providerCalls(message)].flatMap(({ id }) => id || []);
}

function toMessage(message: BaseMessage, calls = new Map<string | undefined, Call>()): Message {
  if (message.type === "system") return { role: "system" };
  if (ToolMessage.isInstance(message)) {
    const { tool_call_id: callId, status, content } = message;
    const outcome = status === "error" ? { error: content } : { result: content };
    return { role: "tool", callId, call: calls.get(callId), outcome };
  }
  const text = textOf(message);
  if (AIMessage.isInstance(message)) {
    for (const { id, name, args } of message.tool_calls ?? []) calls.set(id, { tool: name, args });
    return { role: "assistant", text, callIds: callIdsOf(message) };
  }
  return { role: message.type === "human" && !isSynthetic(message) ? "user" : "summary", text };
}

/** Audits the messages that a model is sent. `kept` is the thread itself, as the user left it. */
export function audit<Tool extends ToolInfo>(
  run: Run,
  sent: readonly BaseMessage[],
  { kept = sent, tools }: { kept?: readonly BaseMessage[]; tools?: readonly Tool[] } = {},
) {
  const newest = kept.findLast(({ type }) => type !== "system");
  if (newest) run.hear([toMessage(newest)]);
  const calls = new Map<string | undefined, Call>();
  const messages = sent.map((message) => toMessage(message, calls));
  return run.beforeModel(messages, tools);
}

export function messagesIn(state: unknown): BaseMessage[] {
  const list: unknown = Array.isArray(state)
    ? state
    : (state as { messages?: unknown } | undefined)?.messages;
  return Array.isArray(list) ? list.filter((message) => BaseMessage.isInstance(message)) : [];
}

/** Replies that this process saw the model give, with the conversation that each belongs to. */
const witnessed = new WeakMap<object, Conversation>();

export function witness(reply: BaseMessage, conversation: Conversation): void {
  witnessed.set(reply, conversation);
  // LangGraph keeps a streamed reply as a copy, which shares this member.
  witnessed.set(reply.additional_kwargs, conversation);
}

/** The conversation of the run that is under way in these messages, if it has had a reply. */
export function conversationSoFar(messages: readonly BaseMessage[]): Conversation | undefined {
  const last = messages.findLast(({ type }) => type === "ai" || type === "human");
  return last && witnessed.get(last.additional_kwargs);
}

/** The position of the reply whose calls are due, unless its history is known to be audited. */
export function unwitnessedReply(
  messages: readonly BaseMessage[],
  conversation: Conversation,
): number | undefined {
  const at = messages.findLastIndex((message) => AIMessage.isInstance(message));
  const reply = messages[at];
  return reply && witnessed.get(reply)?.id !== conversation.id ? at : undefined;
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
