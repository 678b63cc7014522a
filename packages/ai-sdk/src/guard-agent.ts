import { ChainCapsError } from "@chaincaps/core";
import { type Output, ToolLoopAgent, type ToolLoopAgentSettings, type ToolSet } from "ai";
import { admitAfter, GuardedRun, type OnExecutionStart, type Settings } from "./guarded-run.ts";
import { type CallContext, type AdapterOptions, resolveOptions } from "./options.ts";
import { sealableTools } from "./sealable-tools.ts";
import { reportUnguarded } from "./unguarded.ts";

/**
 * Returns a copy of an agent under a guard. The guard goes on after the agent's `prepareCall`, so
 * it also covers tools and hooks that are chosen per call.
 *
 * @example
 * const agent = guardAgent(
 *   new ToolLoopAgent({ model, tools, callOptionsSchema: z.object({ chatId: z.string() }) }),
 *   { guard, conversation: ({ options }) => options.chatId },
 * );
 * await agent.generate({ prompt, options: { chatId } });
 */
export function guardAgent<
  CallOptions,
  Tools extends ToolSet,
  RuntimeContext extends Record<string, unknown>,
  AgentOutput extends Output.Output,
>(
  agent: ToolLoopAgent<CallOptions, Tools, RuntimeContext, AgentOutput>,
  options: AdapterOptions<NoInfer<CallOptions>>,
): ToolLoopAgent<CallOptions, Tools, RuntimeContext, AgentOutput> {
  if (Object.getPrototypeOf(agent) !== ToolLoopAgent.prototype) {
    throw new ChainCapsError(
      "unsupported",
      "guardAgent takes a plain ToolLoopAgent. In an agent class of your own, use guardCalls.",
    );
  }
  const settings = guardSettings(agent.settings as AgentSettings<CallOptions>, options);
  return new ToolLoopAgent<CallOptions, Tools, RuntimeContext, AgentOutput>(
    settings as ToolLoopAgentSettings<CallOptions, Tools, RuntimeContext, AgentOutput>,
  );
}

type PreparedCall<CallOptions> = Settings & Partial<CallContext<CallOptions>>;

interface AgentSettings<CallOptions> extends Settings {
  readonly onToolExecutionStart?: OnExecutionStart;
  readonly prepareCall?: (
    call: PreparedCall<CallOptions>,
  ) => PromiseLike<PreparedCall<CallOptions> | undefined> | PreparedCall<CallOptions> | undefined;
}

function guardSettings<CallOptions>(
  settings: AgentSettings<CallOptions>,
  options: AdapterOptions<CallOptions>,
): AgentSettings<CallOptions> {
  const sealable = (tools: ToolSet | undefined) => tools && sealableTools(tools, options.guard);
  const tools = sealable(settings.tools);
  reportUnguarded(settings.tools, options);
  return {
    ...settings,
    tools,
    onToolExecutionStart: admitAfter(settings.onToolExecutionStart),
    async prepareCall(call) {
      const prepared = (await settings.prepareCall?.(call)) ?? call;
      const resolved = resolveOptions(options, {
        options: call.options as CallOptions,
        runtimeContext: prepared.runtimeContext,
      });
      if (prepared.tools === tools)
        return { ...prepared, ...new GuardedRun(prepared, resolved).hooks() };
      reportUnguarded(prepared.tools, options);
      const run = new GuardedRun({ ...prepared, tools: sealable(prepared.tools) }, resolved);
      return { ...prepared, ...run.hooks() };
    },
  };
}
