import { reportUnguarded, type Run } from "@chaincaps/core/kit";
import { AIMessage, type BaseMessage, type ToolCall } from "@langchain/core/messages";
import { Runnable } from "@langchain/core/runnables";
import type { ClientTool } from "@langchain/core/tools";
import { createMiddleware, type AgentMiddleware } from "langchain";
import { guardedTool } from "./guarded-tool.ts";
import { hintedRequest } from "./hints.ts";
import { audit, recordDerived, unwitnessedReply } from "./history.ts";
import { probe } from "./internals.ts";
import { refuseSwappedTools, sendModelRequest } from "./later-middleware.ts";
import { beginModelTurn } from "./model-turn.ts";
import { type AdapterOptions, runOf } from "./options.ts";
import { infoOf, runnableInfos } from "./provider-tools.ts";
import { substituteMessage } from "./run-call.ts";
import { answerToolError, withRecoverableErrors } from "./tool-errors.ts";
import { revealTool } from "./tools.ts";

/** With no tool in hand to guard, a later middleware could run any tool for this call. */
function admitUnregistered(run: Run, { name, args, id }: ToolCall) {
  const message = `There is no tool named ${name}. Middleware that supplies tools must be listed before guardMiddleware.`;
  return run.admit({ tool: name, args, id }, { refuse: { code: "unknown-tool", message } });
}

/**
 * Guards an agent made by `createAgent`. List it last, so that it sees what really runs.
 *
 * @example
 * const agent = createAgent({ model, tools, middleware: [guardMiddleware({ guard })] });
 * await agent.invoke({ messages }, { configurable: { thread_id: chatId } });
 */
export function guardMiddleware<Context = unknown>(
  options: AdapterOptions<Context>,
): AgentMiddleware<undefined, undefined, unknown, readonly ClientTool[]> {
  probe();
  const { guard } = options;
  return createMiddleware({
    name: "ChainCapsMiddleware",
    tools: guard.seals ? [revealTool] : [],

    async wrapModelCall(request, handler) {
      const run = runOf(options, request.runtime, request.state);
      reportUnguarded(options, runnableInfos(request.tools));
      const infos = request.tools.map(infoOf);
      const turn = await beginModelTurn(run, infos, request.messages, {
        kept: request.state.messages,
        format: request.responseFormat,
      });
      const tools = turn.offer.map(({ tool }) => tool);
      const passed = hintedRequest(
        { ...request, model: turn.watch(request.model), tools },
        run.hints,
      );
      const response = await sendModelRequest(guard, passed, handler, turn);
      if (AIMessage.isInstance(response)) {
        await turn.accept(response);
        // LangChain itself answers a malformed attempt at structured output.
        for (const { id, name } of request.responseFormat ? (response.tool_calls ?? []) : []) {
          if (!turn.offer.some((tool) => tool.name === name)) await run.answeredWithoutData(id);
        }
        return response;
      }
      // Structured output comes as the reply, followed by messages that LangChain makes from it.
      for (const message of (response as { messages: BaseMessage[] }).messages) {
        if (AIMessage.isInstance(message)) await turn.accept(message);
        else await recordDerived(run.conversation, [message]);
      }
      return turn.acceptStructured(response);
    },

    async wrapToolCall(request, handler) {
      const { toolCall, tool, state, runtime } = request;
      const run = runOf(options, runtime, state);
      // A checkpoint can hold a reply from anywhere, so its calls are not taken on trust.
      if (unwitnessedReply(state.messages, run.conversation) !== undefined)
        await audit(run, state.messages);
      if (!Runnable.isRunnable(tool)) {
        const admission = await admitUnregistered(run, toolCall);
        const call = { tool: toolCall.name, args: toolCall.args, id: toolCall.id };
        if (admission.status !== "admitted") return substituteMessage(call, admission);
        const result = await handler(request);
        await admission.label({ result });
        return result;
      }
      const guarded = guardedTool(tool as ClientTool, guard, () => run);
      refuseSwappedTools(guard);
      try {
        return await handler({ ...request, tool: withRecoverableErrors(guarded, toolCall) });
      } catch (error) {
        return answerToolError(error, toolCall);
      }
    },
  });
}
