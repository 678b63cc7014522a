import type { Conversation } from "@chaincaps/core";
import { AIMessage, type BaseMessage, type ToolCall } from "@langchain/core/messages";
import { Runnable } from "@langchain/core/runnables";
import type { ClientTool } from "@langchain/core/tools";
import { createMiddleware, type AgentMiddleware } from "langchain";
import { guardedTool } from "./guarded-tool.ts";
import { recordDerived, toHistory, unwitnessedReply } from "./history.ts";
import { refuseSwappedTools, sendModelRequest } from "./later-middleware.ts";
import { beginModelTurn } from "./model-turn.ts";
import {
  conversationOf,
  unguardedReporter,
  type ModelOptions,
  type ToolOptions,
} from "./options.ts";
import { mayOffer, nameOf, runsAtProvider } from "./provider-tools.ts";
import { substituteMessage } from "./run-call.ts";
import { withRecoverableErrors } from "./tool-errors.ts";
import { revealTool } from "./tools.ts";

export type MiddlewareOptions<Context = unknown> = ToolOptions<Context> & ModelOptions<Context>;

/** With no tool in hand to guard, a later middleware could run any tool for this call. */
function admitUnregistered(conversation: Conversation, { name, args, id }: ToolCall) {
  const message = `There is no tool named ${name}. Middleware that supplies tools must be listed before guardMiddleware.`;
  return conversation.admit(
    { tool: name, args, id },
    { refuse: { code: "unknown-tool", message } },
  );
}

/**
 * Guards an agent made by `createAgent`. List it last, so that it sees what really runs.
 *
 * @example
 * const agent = createAgent({ model, tools, middleware: [guardMiddleware({ guard })] });
 * await agent.invoke({ messages }, { configurable: { thread_id: chatId } });
 */
export function guardMiddleware<Context = unknown>(
  options: MiddlewareOptions<Context>,
): AgentMiddleware<undefined, undefined, unknown, readonly ClientTool[]> {
  const { guard } = options;
  const report = unguardedReporter(options);

  async function offered<Tool extends object>(conversation: Conversation, tools: readonly Tool[]) {
    const kept: Tool[] = [];
    for (const tool of tools) {
      const free = !runsAtProvider(tool) || guard.mode === "shadow";
      if (free || (options.providerTools && (await mayOffer(conversation, tool)))) kept.push(tool);
    }
    return kept;
  }

  return createMiddleware({
    name: "ChainCapsMiddleware",
    tools: guard.seals ? [revealTool] : [],

    async wrapModelCall(request, handler) {
      const conversation = conversationOf(options, request.runtime);
      report(request.tools);
      const turn = await beginModelTurn(
        options,
        conversation,
        request.messages,
        request.state.messages,
      );
      const tools = await offered(conversation, request.tools);
      const model = turn.watch(request.model, tools.some(runsAtProvider));
      const passed = { ...request, model, tools };
      const response = await (guard.mode === "shadow"
        ? handler(passed)
        : sendModelRequest(passed, handler, turn));
      if (AIMessage.isInstance(response)) {
        await turn.accept(response);
        // LangChain itself answers a malformed attempt at structured output.
        for (const { id, name } of request.responseFormat ? (response.tool_calls ?? []) : []) {
          if (tools.some((tool) => nameOf(tool) === name)) continue;
          await conversation.labelContext({ origins: [], callId: id });
        }
        return response;
      }
      // Structured output comes as the reply, followed by messages that LangChain makes from it.
      for (const message of (response as { messages: BaseMessage[] }).messages) {
        if (AIMessage.isInstance(message)) await turn.accept(message);
        else await recordDerived(conversation, [message]);
      }
      return turn.acceptStructured(response);
    },

    async wrapToolCall(request, handler) {
      const { toolCall, tool, state, runtime } = request;
      const conversation = conversationOf(options, runtime);
      // A checkpoint can hold a reply from anywhere, so its calls are not taken on trust.
      if (unwitnessedReply(state.messages, conversation) !== undefined) {
        await conversation.beginTurn(toHistory(state.messages));
      }
      if (!Runnable.isRunnable(tool)) {
        const admission = await admitUnregistered(conversation, toolCall);
        const call = { tool: toolCall.name, args: toolCall.args, id: toolCall.id };
        if (admission.status !== "admitted") return substituteMessage(call, admission);
        const result = await handler(request);
        await admission.label({ result });
        return result;
      }
      const guarded = guardedTool(tool as ClientTool, options, () => conversation);
      if (guard.mode !== "shadow") refuseSwappedTools();
      return handler({ ...request, tool: withRecoverableErrors(guarded, toolCall) });
    },
  });
}
