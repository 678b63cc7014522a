import type { Reply, Run, ToolInfo } from "@chaincaps/core/kit";
import type { AIMessage, BaseMessage } from "@langchain/core/messages";
import { audit, textOf, witness } from "./history.ts";
import { withCheckedCallbacks } from "./model-callbacks.ts";
import { providerParts } from "./provider-results.ts";
import { defuse, defuseJson, defuseStrings, filtersFor, urlFields } from "./reply-text.ts";

export async function labelProviderParts(reply: Reply, message: AIMessage): Promise<void> {
  for (const part of providerParts(message)) await reply.add(part);
}

/** After {@link labelProviderParts}, since the calls may carry what the provider fetched. */
export async function recordReply(run: Run, reply: Reply, message: AIMessage): Promise<void> {
  const { tool_calls: calls = [], invalid_tool_calls: invalid = [] } = message;
  for (const { id, name } of calls) if (id) await reply.add({ type: "call", id, tool: name });
  for (const { id } of invalid) if (id) await reply.add({ type: "call", id });
  await reply.add({ type: "text", text: textOf(message) });
  await reply.end();
  witness(message, run.conversation);
}

/** One request to the model, from the audit of what it is sent to the record of its reply. */
export interface ModelTurn<Tool = ToolInfo> {
  /** The tools that the model may be offered. */
  readonly offer: readonly Tool[];
  /** The model to ask. */
  watch<Model extends object>(model: Model): Model;
  /** Labels, defuses and records a reply, in place. */
  accept(reply: AIMessage): Promise<void>;
  /** Defuses the strings of structured output. */
  acceptStructured<Response>(response: Response): Promise<Response>;
  /** Audits the request again, if other messages are sent than it began with. */
  reaudit(sent: readonly BaseMessage[]): Promise<void>;
}

/** `kept` is the thread as it is stored. Middleware may send the model more, or less. */
export async function beginModelTurn<Tool extends ToolInfo>(
  run: Run,
  tools: readonly Tool[],
  messages: readonly BaseMessage[],
  { kept = messages, format }: { kept?: readonly BaseMessage[]; format?: unknown } = {},
): Promise<ModelTurn<Tool>> {
  const prepared = await audit(run, messages, { kept, tools });
  const { offer } = prepared;
  let { reply } = prepared;
  const { checksReply } = run;
  const newFilter = filtersFor(run);
  const finished = new WeakMap<AIMessage, unknown>();
  const buffered = offer.some(({ atProvider }) => atProvider);

  async function finish(message: AIMessage): Promise<void> {
    if (finished.get(message) === message.content) return;
    await labelProviderParts(reply, message);
    if (checksReply && !(format && (await defuseJson(newFilter, message))))
      await defuse(newFilter, message);
    finished.set(message, message.content);
  }

  return {
    offer,
    watch: (model) =>
      withCheckedCallbacks(model, {
        newFilter: checksReply ? newFilter : undefined,
        buffered: buffered && checksReply,
        // Text that streams before the provider's results are labelled must not count as ours.
        show: (part, text) => (buffered && !checksReply ? undefined : reply.show(part, text)),
        finish,
      }),
    async accept(message) {
      await finish(message);
      await recordReply(run, reply, message);
    },
    async acceptStructured(response) {
      const { structuredResponse } = response as { structuredResponse?: unknown };
      if (!checksReply) return response;
      return {
        ...response,
        structuredResponse: await defuseStrings(newFilter, structuredResponse, urlFields(format)),
      };
    },
    async reaudit(sent) {
      const audited = new Set(messages);
      if (sent.every((message) => message.type === "system" || audited.has(message))) return;
      ({ reply } = await audit(run, sent, { kept, tools: offer }));
    },
  };
}
