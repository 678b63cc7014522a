import type { Turn } from "@chaincaps/core";
import { type ReplyFilter, replyFilter } from "@chaincaps/reply";
import { gateway, type LanguageModel, type ToolSet, wrapLanguageModel } from "ai";
import { guardStream, type TextKind } from "./guard-stream.ts";
import { jsonFilter } from "./json-filter.ts";
import { ModelReply } from "./model-reply.ts";
import type { Content, Model, ModelParams } from "./model-types.ts";
import type { ResolvedOptions } from "./options.ts";
import { kindOf, own } from "./tool-kind.ts";

interface Step extends ResolvedOptions {
  readonly tools: ToolSet | undefined;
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
        return { ...result, content };
      },
      async wrapStream({ doStream, params }) {
        const result = await doStream();
        const stream = guardStream(result.stream, {
          reply: newReply(),
          filterFor: filters(params, step),
          signal: params.abortSignal,
        });
        return { ...result, stream };
      },
    },
  });
}

function resolveModel(model: LanguageModel): Exclude<LanguageModel, string> {
  if (typeof model !== "string") return model;
  return (globalThis.AI_SDK_DEFAULT_PROVIDER ?? gateway).languageModel(model);
}

function filters({ responseFormat }: ModelParams, { conversation, reply }: Step) {
  const newFilter = () => replyFilter(conversation);
  return (kind: TextKind): ReplyFilter | undefined => {
    if (!reply) return undefined;
    return kind === "text" && responseFormat?.type === "json" ? jsonFilter(newFilter) : newFilter();
  };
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

async function guardContent(
  parts: readonly Content[],
  reply: ModelReply,
  filterFor: (kind: TextKind) => ReplyFilter | undefined,
): Promise<Content[]> {
  // The order of the parts need not be the order in which the model saw and wrote them.
  for (const part of parts) if (ModelReply.isFromProvider(part)) await reply.add(part);
  const content: Content[] = [];
  for (const part of parts) {
    if (part.type !== "text" && part.type !== "reasoning") {
      if (!ModelReply.isFromProvider(part)) await reply.add(part);
      content.push(part);
      continue;
    }
    const filter = filterFor(part.type);
    const text = filter ? (await filter.push(part.text)) + (await filter.end()) : part.text;
    reply.addText(text);
    if (text === part.text) content.push(part);
    // Changed reasoning loses the provider's signature, which would no longer match.
    else content.push(part.type === "text" ? { ...part, text } : { type: "reasoning", text });
  }
  await reply.record();
  return content;
}
