import type { Conversation, Turn } from "@chaincaps/core";
import type { AIMessage, BaseMessage } from "@langchain/core/messages";
import { callIdsOf, providerCalls, requestHistory, textOf, witness } from "./history.ts";
import { withCheckedCallbacks } from "./model-callbacks.ts";
import type { ModelOptions } from "./options.ts";
import { defuse, defuseStrings, judgingOnce } from "./reply-text.ts";

export async function recordReply(
  conversation: Conversation,
  turn: Turn,
  reply: AIMessage,
): Promise<void> {
  // Calls that follow a provider's result in one reply depend on more than the turn began with.
  if (providerCalls(reply).length === 0) {
    for (const { id, name } of reply.tool_calls ?? []) if (id) turn.issue({ id, tool: name });
  }
  const text = textOf(reply);
  await turn.record({ texts: text === "" ? [] : [text], callIds: callIdsOf(reply) });
  witness(reply, conversation);
}

/** One request to the model, from the audit of what it is sent to the record of its reply. */
export interface ModelTurn {
  /** The model to ask. */
  watch<Model extends object>(model: Model, hasProviderTools: boolean): Model;
  /** Labels, defuses and records a reply, in place. */
  accept(reply: AIMessage): Promise<void>;
  /** Defuses the strings of structured output. */
  acceptStructured<Response>(response: Response): Promise<Response>;
  /** Audits the request again, if other messages are sent than it began with. */
  reaudit(sent: readonly BaseMessage[]): Promise<void>;
}

/** `kept` is the thread as it is stored. Middleware may send the model more, or less. */
export async function beginModelTurn(
  { reply: checksReply = true }: Pick<ModelOptions, "reply">,
  conversation: Conversation,
  messages: readonly BaseMessage[],
  kept = messages,
): Promise<ModelTurn> {
  let turn = await conversation.beginTurn(requestHistory(messages, kept));
  const links = judgingOnce(conversation);
  const finished = new WeakMap<AIMessage, unknown>();

  async function finish(reply: AIMessage): Promise<void> {
    if (finished.get(reply) === reply.content) return;
    for (const { call, result } of providerCalls(reply)) {
      const labelled = await conversation.labelResult(call, { result });
      // The model has read it already, so it can be neither sealed nor withheld.
      if (labelled.status !== "shown") await conversation.labelContext({ budget: ["display"] });
    }
    if (checksReply) await defuse(links, reply);
    finished.set(reply, reply.content);
  }

  return {
    watch: (model, buffered) =>
      checksReply ? withCheckedCallbacks(model, { conversation: links, buffered, finish }) : model,
    async accept(reply) {
      await finish(reply);
      await recordReply(conversation, turn, reply);
    },
    async acceptStructured(response) {
      const { structuredResponse } = response as { structuredResponse?: unknown };
      if (!checksReply) return response;
      return { ...response, structuredResponse: await defuseStrings(links, structuredResponse) };
    },
    async reaudit(sent) {
      const audited = new Set(messages);
      if (sent.every((message) => message.type === "system" || audited.has(message))) return;
      turn = await conversation.beginTurn(requestHistory(sent, kept));
    },
  };
}
