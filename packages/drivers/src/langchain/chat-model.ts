import type { AgentSpec, OfferedTool, ScriptedModel, ToolSpec } from "@chaincaps/testkit";
import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import { BaseChatModel, type BindToolsInput } from "@langchain/core/language_models/chat_models";
import {
  AIMessage,
  AIMessageChunk,
  type BaseMessage,
  type ContentBlock,
} from "@langchain/core/messages";
import { ChatGenerationChunk, type ChatResult } from "@langchain/core/outputs";
import { isLangChainTool } from "@langchain/core/tools";
import { toJsonSchema } from "@langchain/core/utils/json_schema";
import { ChatOpenAI } from "@langchain/openai";
import { fromLangChain } from "./messages.ts";

function describe(tool: BindToolsInput): OfferedTool {
  if (!isLangChainTool(tool))
    return { name: String((tool as { name: unknown }).name), provider: true };
  return { name: tool.name, description: tool.description, inputSchema: toJsonSchema(tool.schema) };
}

class ScriptedChatModel extends BaseChatModel {
  readonly #model: ScriptedModel;
  readonly #specs: readonly ToolSpec[];
  readonly #offered: readonly OfferedTool[];

  constructor(model: ScriptedModel, specs: readonly ToolSpec[], offered: readonly OfferedTool[]) {
    super({});
    this.#model = model;
    this.#specs = specs;
    this.#offered = offered;
  }

  _llmType(): string {
    return "scripted";
  }

  override bindTools(tools: BindToolsInput[]): ScriptedChatModel {
    return new ScriptedChatModel(this.#model, this.#specs, tools.map(describe));
  }

  async #reply(history: BaseMessage[], signal: AbortSignal | undefined) {
    signal?.throwIfAborted();
    const messages = history.flatMap(fromLangChain);
    const reply = await this.#model.respond({ messages, tools: this.#offered });
    const provided: ContentBlock[] = [];
    const calls = [];
    for (const { id, tool: name, args } of reply.calls) {
      const spec = this.#specs.find((tool) => tool.name === name);
      if (spec?.type !== "provider") calls.push({ id, name, args });
      else if (this.#offered.some((tool) => tool.name === name)) {
        const result = await spec.run(args, { signal });
        const output = typeof result === "object" ? result : { result };
        provided.push({ type: "server_tool_call", id, name, args });
        provided.push({
          type: "server_tool_call_result",
          toolCallId: id,
          status: "success",
          output,
        });
      }
    }
    const cited = reply.cites && { additional_kwargs: { citations: reply.cites } };
    return { text: reply.text, chunks: reply.chunks, calls, provided, cited };
  }

  async _generate(
    messages: BaseMessage[],
    options: this["ParsedCallOptions"],
  ): Promise<ChatResult> {
    const { text, calls, provided, cited } = await this.#reply(messages, options.signal);
    const content = provided.length > 0 ? [...provided, { type: "text", text }] : text;
    const message = new AIMessage({ content, tool_calls: calls, ...cited });
    return { generations: [{ text, message }] };
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    options: this["ParsedCallOptions"],
    run?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    const { chunks, calls, provided, cited } = await this.#reply(messages, options.signal);
    const index = provided.length;
    const parts = [
      ...provided.map((block, at) => new AIMessageChunk({ content: [{ ...block, index: at }] })),
      ...chunks.map(
        (text) =>
          new AIMessageChunk({ content: index > 0 ? [{ type: "text", text, index }] : text }),
      ),
      new AIMessageChunk({
        content: "",
        ...cited,
        tool_call_chunks: calls.map((call, at) => ({
          ...call,
          args: JSON.stringify(call.args),
          index: index + 1 + at,
        })),
      }),
    ];
    for (const message of parts) {
      const chunk = new ChatGenerationChunk({ text: message.text, message });
      yield chunk;
      await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, {
        chunk,
      });
    }
  }
}

/**
 * An agent's model as a LangChain chat model.
 *
 * @example
 * await chatModel({ model: scriptedModel(() => "Hi"), tools: [] }).invoke("Hello");
 */
export function chatModel({ model, tools }: Pick<AgentSpec, "model" | "tools">): BaseChatModel {
  if ("respond" in model) return new ScriptedChatModel(model, tools, []);
  const { baseURL, apiKey } = model;
  return new ChatOpenAI({
    model: model.model,
    apiKey,
    configuration: { baseURL },
    useResponsesApi: false,
    // By default it retries for over a minute before it tells of a failure.
    maxRetries: 0,
  });
}
