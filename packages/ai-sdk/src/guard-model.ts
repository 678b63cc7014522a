import type { Reply, Run, ToolInfo } from "@chaincaps/core/kit";
import {
  asClientCall,
  guardContent,
  guardStream,
  textFilters,
  withHints,
  withTools,
} from "@chaincaps/reply/language-model";
import { type LanguageModel, type ToolSet, wrapLanguageModel } from "ai";
import { resolveModel } from "./internals.ts";
import { infoOf, kindOf, own } from "./tool-kind.ts";

// The provider interface is a package of its own, which an application need not have installed.
type Model = ReturnType<typeof wrapLanguageModel>;
type StreamPart =
  Awaited<ReturnType<Model["doStream"]>>["stream"] extends ReadableStream<infer Part>
    ? Part
    : never;

interface Step {
  readonly run: Run;
  readonly reply: Reply;
  readonly tools: ToolSet | undefined;
  readonly offer: readonly ToolInfo[];
  readonly hasClientTools: boolean;
}

/** The model for one step: it is offered no tool that we cannot stop, and its reply is checked. */
export function guardModel(model: LanguageModel, step: Step): Model {
  const { run, reply, offer } = step;
  const isOffered = ({ type, name }: { type: string; name: string }) =>
    type !== "provider" || offer.some((tool) => tool.name === name);
  const identify = (name: string) => {
    const tool = own(step.tools, name);
    return (tool && infoOf(name, tool).known) ?? { tool: name };
  };
  return wrapLanguageModel({
    model: resolveModel(model),
    middleware: {
      transformParams: ({ params }) =>
        Promise.resolve(withHints(withTools(params, isOffered), run.hints, identify)),
      async wrapGenerate({ doGenerate, params }) {
        const result = await doGenerate();
        const content = await guardContent(result.content, reply, textFilters(run, params));
        return { ...result, content: content.map((part) => marked(part, step)) };
      },
      async wrapStream({ doStream, params }) {
        const result = await doStream();
        const filterFor = textFilters(run, params);
        const stream = guardStream(result.stream, { reply, filterFor, signal: params.abortSignal });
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
