import { guardMiddleware } from "@chaincaps/langchain";
import {
  defaultMaxSteps,
  inputSchemaOf,
  type AgentSpec,
  type Args,
  type SessionOptions,
  type ToolSpec,
} from "@chaincaps/testkit";
import type { RunnableConfig } from "@langchain/core/runnables";
import { DynamicStructuredTool, type ClientTool, type ServerTool } from "@langchain/core/tools";
import type { JSONSchema } from "@langchain/core/utils/json_schema";
import type { BaseCheckpointSaver } from "@langchain/langgraph";
import { createAgent, tool } from "langchain";
import { chatModel } from "./chat-model.ts";

/** Each model request takes one step of the graph, and its tools another. */
export function recursionLimit({ maxSteps = defaultMaxSteps }: AgentSpec): number {
  return 2 * maxSteps + 1;
}

/** LangChain takes a generator's return value as its result, not the last value that it yields. */
async function* returningLast(values: AsyncIterable<unknown>): AsyncGenerator<unknown, unknown> {
  const iterator = values[Symbol.asyncIterator]();
  for (let last = await iterator.next(); !last.done;) {
    const next = await iterator.next().catch((error: unknown) => ({ error }));
    if ("done" in next && next.done) return last.value;
    yield last.value;
    if ("error" in next) throw next.error;
    last = next;
  }
  return undefined;
}

function toTool(spec: ToolSpec, options: SessionOptions): ClientTool | ServerTool {
  const { name, description } = spec;
  const fields = { name, description, schema: inputSchemaOf(spec) as JSONSchema };
  if (spec.type === "provider") return { type: "provider_tool", name };
  if (spec.type === "client") {
    const headless = tool as (fields: object) => ClientTool;
    return headless(fields);
  }
  const run = async (args: Args, { signal }: RunnableConfig = {}) => {
    if (spec.type === "streaming") return returningLast(spec.run(args, { signal }));
    if (spec.type !== "agent") return (await spec.run(args, { signal })) ?? "";
    const agent = buildAgent(spec.agent, { ...options, conversation: undefined });
    const input = { messages: [{ role: "user", content: String(args.prompt) }] };
    const { messages } = await agent.invoke(input, { recursionLimit: recursionLimit(spec.agent) });
    return messages.at(-1)?.text;
  };
  return tool(run, fields) as DynamicStructuredTool;
}

export function buildAgent(
  spec: AgentSpec,
  options: SessionOptions,
  checkpointer?: BaseCheckpointSaver,
) {
  const { guard, conversation } = options;
  return createAgent({
    model: chatModel(spec),
    tools: spec.tools.map((toolSpec) => toTool(toolSpec, options)),
    systemPrompt: spec.instructions,
    checkpointer,
    middleware: guard
      ? [guardMiddleware({ ...options, guard, conversation: () => conversation })]
      : [],
  });
}
