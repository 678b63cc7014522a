import type { Turn } from "@chaincaps/core";
import {
  asClientCall,
  guardContent,
  guardStream,
  ModelReply,
  textFilters,
} from "@chaincaps/reply/language-model";
import { gateway, type LanguageModel, type ToolSet, wrapLanguageModel } from "ai";
import type { ResolvedOptions } from "./options.ts";
import { kindOf, own } from "./tool-kind.ts";

// The provider interface is a package of its own, which an application need not have installed.
type Model = ReturnType<typeof wrapLanguageModel>;
type ModelParams = Parameters<Model["doGenerate"]>[0];
type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part>
    ? Part
    : never;

interface Step extends ResolvedOptions {
  readonly tools: ToolSet | undefined;
  readonly hasClientTools: boolean;
  readonly turn: Turn;
  /** The raw input of each call that the provider runs, by id. */
  readonly providerInputs: Map<string, string>;
}

/** The model for one step: it is offered no tool that we cannot stop, and its reply is checked. */
export function guardModel(model: LanguageModel, step: Step): Model {
  const newReply = () => new ModelReply(step.conversation, step.turn, step.providerInputs);
  return wrapLanguageModel({
    model: resolveModel(model),
    middleware: {
      transformParams: ({ params }) => withoutProviderTools(params, step),
      async wrapGenerate({ doGenerate, params }) {
        const result = await doGenerate();
        const content = await guardContent(result.content, newReply(), filters(params, step));
        return { ...result, content: content.map((part) => marked(part, step)) };
      },
      async wrapStream({ doStream, params }) {
        const result = await doStream();
        const stream = guardStream(result.stream, {
          reply: newReply(),
          filterFor: filters(params, step),
          signal: params.abortSignal,
        });
        if (!step.hasClientTools) return { ...result, stream };
        const marker = new TransformStream<StreamPart, StreamPart>({
          transform: (part, controller) => controller.enqueue(marked(part, step)),
        });
        return { ...result, stream: stream.pipeThrough(marker) };
      },
    },
  });
}

function marked<Part extends { type: string; toolName?: string }>(
  part: Part,
  { tools }: Step,
): Part {
  const tool = part.type === "tool-call" ? own(tools, part.toolName ?? "") : undefined;
  return tool && kindOf(tool) === "client" ? asClientCall(part) : part;
}

function resolveModel(model: LanguageModel): Exclude<LanguageModel, string> {
  if (typeof model !== "string") return model;
  return (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model);
}

function filters({ responseFormat }: ModelParams, { conversation, reply }: Step) {
  return textFilters(conversation, { reply, json: responseFormat?.type === "json" });
}

/** A provider runs its tools before any hook of ours, so the verdict must come before the request. */
async function withoutProviderTools(params: ModelParams, step: Step): Promise<ModelParams> {
  const removed = new Set<string>();
  for (const { type, name } of params.tools ?? []) {
    if (type !== "provider") continue;
    const tool = own(step.tools, name);
    if (tool && kindOf(tool) !== "provider") continue;
    if (!(await mayOffer(name, step))) removed.add(name);
  }
  if (removed.size === 0) return params;
  const tools = params.tools?.filter(({ name }) => !removed.has(name)) ?? [];
  const { toolChoice } = params;
  const lostChoice = toolChoice?.type === "tool" && removed.has(toolChoice.toolName);
  return tools.length === 0
    ? { ...params, tools: undefined, toolChoice: undefined }
    : { ...params, tools, toolChoice: lostChoice ? { type: "none" } : toolChoice };
}

async function mayOffer(tool: string, { guard, conversation, providerTools }: Step) {
  if (guard.mode === "shadow") return true;
  return providerTools && (await conversation.check({ tool, args: {} })).verdict === "allow";
}
