import type { Hints } from "@chaincaps/core";
import { hintSuffix, withHint } from "@chaincaps/core/kit";
import { type BaseMessage, SystemMessage } from "@langchain/core/messages";
import { Runnable } from "@langchain/core/runnables";
import type { ClientTool } from "@langchain/core/tools";
import { withHooks } from "./model-callbacks.ts";

export function hintedTool<Tool extends ClientTool>(tool: Tool, hints: Hints | undefined): Tool {
  return withHint(tool, hints?.forTool({ tool: tool.name }));
}

function hintedSystem(message: SystemMessage, { instructions }: Hints): SystemMessage {
  return message.concat(hintSuffix(message.text, instructions));
}

/** Some providers take one system message, and only at the start. */
export function hintedMessages(messages: readonly BaseMessage[], hints: Hints): BaseMessage[] {
  const [first, ...rest] = messages;
  return SystemMessage.isInstance(first)
    ? [hintedSystem(first, hints), ...rest]
    : [new SystemMessage(hints.instructions), ...messages];
}

interface Request {
  readonly model: object;
  readonly systemMessage: SystemMessage;
  readonly tools: readonly unknown[];
}

/** Middleware may not replace an agent's tools, so their descriptions change as they are bound. */
export function hintedRequest<Given extends Request>(request: Given, hints: Hints | undefined) {
  if (!hints || request.tools.length === 0) return request;
  const model = withHooks(request.model, {
    invoke: (inner, input, config) => inner.invoke(input, config),
    toBind: (tools) =>
      tools.map((tool) =>
        Runnable.isRunnable(tool) ? hintedTool(tool as ClientTool, hints) : tool,
      ),
  });
  return { ...request, model, systemMessage: hintedSystem(request.systemMessage, hints) };
}
