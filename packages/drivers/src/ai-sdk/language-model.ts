import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { type AgentSpec, resultText, type ScriptedModel, type ToolSpec } from "@chaincaps/testkit";
import type { wrapLanguageModel } from "ai";
import { fromSdkMessages } from "./messages.ts";

type Model = ReturnType<typeof wrapLanguageModel>;
type CallOptions = Parameters<Model["doGenerate"]>[0];
type Content = Awaited<ReturnType<Model["doGenerate"]>>["content"][number];
type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part>
    ? Part
    : never;
type Part = Extract<Content, { type: "tool-call" | "tool-result" | "source" }>;

const usage = {
  inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
  outputTokens: { total: 0, text: 0, reasoning: 0 },
};

/**
 * An agent's model behind the AI SDK's provider interface.
 *
 * @example
 * await generateText({ model: languageModel({ model: scriptedModel(() => "Hi"), tools: [] }), prompt });
 */
export function languageModel({ model, tools }: Pick<AgentSpec, "model" | "tools">): Model {
  if (!("respond" in model)) {
    const { baseURL, apiKey } = model;
    return createOpenAICompatible({ name: "endpoint", baseURL, apiKey }).chatModel(model.model);
  }
  return {
    specificationVersion: "v4",
    provider: "scripted",
    modelId: "scripted",
    supportedUrls: {},
    async doGenerate(options) {
      const { provided, text, calls, finishReason } = await reply(model, tools, options);
      const content = [...provided, ...(text ? [{ type: "text", text } as const] : []), ...calls];
      return { content, finishReason, usage, warnings: [] };
    },
    async doStream(options) {
      const { provided, chunks, calls, finishReason } = await reply(model, tools, options);
      const id = crypto.randomUUID();
      const deltas = chunks.map((delta): StreamPart => ({ type: "text-delta", id, delta }));
      const text: StreamPart[] = [{ type: "text-start", id }, ...deltas, { type: "text-end", id }];
      const all: StreamPart[] = [
        { type: "stream-start", warnings: [] },
        ...provided,
        ...(chunks.length > 0 ? text : []),
        ...calls,
        { type: "finish", finishReason, usage },
      ];
      return {
        stream: new ReadableStream({
          start(controller) {
            for (const part of all) controller.enqueue(part);
            controller.close();
          },
        }),
      };
    },
  };
}

/** The tool that a model's call means. Mastra offers a name with `_` for each dot. */
export function specOf(tools: readonly ToolSpec[], called: string): ToolSpec | undefined {
  return tools.find(({ name }) => [name, name.replaceAll(".", "_")].includes(called));
}

async function reply(model: ScriptedModel, tools: readonly ToolSpec[], options: CallOptions) {
  options.abortSignal?.throwIfAborted();
  const offered = (options.tools ?? []).map((tool) =>
    tool.type === "function"
      ? { name: tool.name, description: tool.description, inputSchema: tool.inputSchema }
      : { name: tool.name, provider: true },
  );
  const messages = fromSdkMessages(options.prompt);
  const { text, chunks, calls, cites = [] } = await model.respond({ messages, tools: offered });

  // What the provider looked up comes before the text that is written from it.
  const provided = cites.map((url): Part => ({ type: "source", sourceType: "url", id: url, url }));
  const due: Part[] = [];
  for (const { id: toolCallId, tool: toolName, args } of calls) {
    const call = { type: "tool-call", toolCallId, toolName, input: JSON.stringify(args) } as const;
    const spec = specOf(tools, toolName);
    if (spec?.type !== "provider") {
      due.push(call);
    } else if (offered.some(({ name }) => name === toolName)) {
      const result = resultText(await spec.run(args, { signal: options.abortSignal }));
      provided.push({ ...call, providerExecuted: true });
      provided.push({ type: "tool-result", toolCallId, toolName, result });
    }
  }
  const finishReason = { unified: due.length > 0 ? "tool-calls" : "stop", raw: undefined } as const;
  return { provided, text, chunks, calls: due, finishReason };
}
