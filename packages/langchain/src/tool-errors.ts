import { type ToolCall, ToolMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { ToolInputParsingException, type ClientTool } from "@langchain/core/tools";
import { isGraphBubbleUp } from "@langchain/langgraph";
// A named import that an older version lacks would crash before the version can be refused.
import * as langchain from "langchain";
import { recoversToolErrors } from "./internals.ts";

function recoverable(error: unknown, call: ToolCall): Error {
  const wrapped = new langchain.ToolInvocationError(error, call);
  wrapped.message = `${String(error)}\n Please fix your mistakes.`;
  if (!(error instanceof Error)) return wrapped;
  Object.assign(wrapped, {
    name: error.name,
    cause: error,
    code: (error as { code?: unknown }).code,
  });
  return Object.setPrototypeOf(wrapped, error) as Error;
}

/**
 * With any `wrapToolCall` hook present, LangChain ends the run on a tool's error, unless it is a
 * `ToolInvocationError`. This changes `tool` to throw ones that read to the model as they would with
 * no hook, and that retry middleware still sees as instances of the original's class.
 */
export function withRecoverableErrors(tool: ClientTool, call: ToolCall): ClientTool {
  const invoke = (
    tool.invoke as (input: unknown, config?: RunnableConfig) => Promise<unknown>
  ).bind(tool);
  return Object.assign(tool, {
    invoke: (input: unknown, config?: RunnableConfig) =>
      invoke(input, config).catch((error: unknown) => {
        const passes = error instanceof ToolInputParsingException || isGraphBubbleUp(error);
        throw passes || config?.signal?.aborted ? error : recoverable(error, call);
      }),
  });
}

/** Where LangChain would end the run even on such an error, this answers the call in its place. */
export function answerToolError(error: unknown, { id = "", name }: ToolCall): ToolMessage {
  if (recoversToolErrors()) throw error;
  let inner = error;
  while (langchain.MiddlewareError.isInstance(inner) && !("toolError" in inner))
    inner = inner.cause;
  if (!(inner instanceof Error && "toolError" in inner)) throw error;
  return new ToolMessage({ content: inner.message, tool_call_id: id, name });
}
