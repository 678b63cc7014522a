import { refuseUnguarded, reportUnguarded } from "@chaincaps/core/kit";
import { ensureConfig } from "@langchain/core/runnables";
import {
  type AnySubAgent,
  type CreateDeepAgentParams,
  createSummarizationMiddleware,
  GENERAL_PURPOSE_SUBAGENT,
  isAsyncSubAgent,
  StateBackend,
} from "deepagents";
import { type AgentMiddleware, createMiddleware } from "langchain";
import { guardMiddleware } from "../middleware.ts";
import { type AdapterOptions, runOf } from "../options.ts";
import { labelledBackend } from "./backend.ts";
import { describeIfBuiltIn, infoOf } from "./built-in-tools.ts";
import { requireInternals } from "./internals.ts";
import { guardSummarizer, isNotice, recordNotices } from "./own-messages.ts";
import type { Factory } from "./places.ts";

export interface DeepAgentOptions<Context = unknown> extends AdapterOptions<Context> {
  /** Makes middleware that takes a backend, for the main agent and its default sub-agent. */
  readonly withBackend?: ((backend: Factory) => readonly AgentMiddleware[]) | undefined;
}

type Stack = readonly AgentMiddleware[];
type Params = Pick<CreateDeepAgentParams, "backend" | "middleware" | "subagents" | "skills">;

const SUMMARIZER = "SummarizationMiddleware";
const fileMiddleware = ["Filesystem", "Memory", "AgentMemory", "Skills"].map(
  (name) => `${name}Middleware`,
);

/** LangChain's summariser has the same name as deepagents', but another hook and no backend. */
function readsFiles({ name, wrapModelCall }: AgentMiddleware): boolean {
  return name === SUMMARIZER ? wrapModelCall !== undefined : fileMiddleware.includes(name);
}

/** Comes just before the guard's middleware, and tells it what is particular to deep agents. */
function preparation<Context>(backend: Factory, options: AdapterOptions<Context>) {
  return createMiddleware({
    name: "ChainCapsDeepAgentMiddleware",
    async wrapModelCall(request, handler) {
      const { messages, state } = request;
      if (messages.some(isNotice))
        await recordNotices(runOf(options, ensureConfig(), state), messages);
      return handler(request);
    },
    async wrapToolCall(request, handler) {
      const { tool, toolCall, state } = request;
      // A call that was approved beside a rejected one runs before the model is asked again.
      if (isNotice(state.messages.at(-1)))
        await recordNotices(runOf(options, ensureConfig(), state), state.messages);
      if (tool) describeIfBuiltIn(tool, toolCall.name, backend);
      return handler(request);
    },
  });
}

/**
 * Guards a deep agent with its sub-agents, files, memory, skills and summaries. The policy must
 * extend `@chaincaps/packs/deepagents`.
 *
 * @example
 * const agent = createDeepAgent(guardDeepAgent({ model, tools, backend }, { guard }));
 */
export function guardDeepAgent<const Given extends Params & object, Context = unknown>(
  params: Given,
  options: DeepAgentOptions<Context>,
): Given {
  requireInternals();
  const { guard, withBackend } = options;
  // eslint-disable-next-line @typescript-eslint/no-deprecated -- without it, long answers are not offloaded
  const { backend: given = (runtime) => new StateBackend(runtime), skills }: Params = params;
  const factory: Factory = typeof given === "function" ? given : () => given;
  const backend = labelledBackend(factory, options);
  const onUnguarded = (names: string[]) => reportUnguarded(options, names.map(infoOf));

  function stack(listed: Stack = [], made: Stack = []): Stack {
    for (const { name } of listed.filter(readsFiles)) {
      const message = `${name} would use files unchecked. The main agent can have it from guardDeepAgent's option withBackend.`;
      refuseUnguarded(guard, message);
    }
    const all = [
      createSummarizationMiddleware({ backend }),
      ...made,
      ...listed,
    ] as AgentMiddleware[];
    // As in deepagents, the last one of a name replaces the others.
    const chosen = [...new Map(all.map((one) => [one.name, one])).values()];
    return [
      ...chosen.map((one) => (one.name === SUMMARIZER ? guardSummarizer(one, options) : one)),
      preparation(factory, options),
      guardMiddleware({ ...options, onUnguarded }),
    ];
  }

  function guarded(agent: AnySubAgent): AnySubAgent {
    if (isAsyncSubAgent(agent)) {
      const message = `The sub-agent ${agent.name} runs on another server, out of the guard's reach. Run it in this process.`;
      refuseUnguarded(guard, message);
      return agent;
    }
    // One that is already compiled needs its own guard, or its tools are refused.
    return "runnable" in agent ? agent : { ...agent, middleware: stack(agent.middleware) };
  }

  const listed = params.subagents ?? [];
  // deepagents gives its default sub-agent no new middleware, so it is listed here.
  const isListed = listed.some(({ name }) => name === GENERAL_PURPOSE_SUBAGENT.name);
  const made = withBackend?.(backend);
  const general = { ...GENERAL_PURPOSE_SUBAGENT, skills, middleware: stack([], made) };
  const subagents = [...(isListed ? [] : [general]), ...listed.map(guarded)];
  return { ...params, backend, subagents, middleware: stack(params.middleware, made) };
}
