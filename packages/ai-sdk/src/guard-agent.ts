import { ChainCapsError } from "@chaincaps/core";
import { openRun, reportUnguarded } from "@chaincaps/core/kit";
import { type Output, ToolLoopAgent, type ToolLoopAgentSettings, type ToolSet } from "ai";
import { admitAfter, GuardedRun, type OnExecutionStart, type Settings } from "./guarded-run.ts";
import { probe, settingsOf } from "./internals.ts";
import type { AdapterOptions, CallContext } from "./options.ts";
import { sealableTools } from "./sealable-tools.ts";
import { infosOf } from "./tool-kind.ts";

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
  probe();
  const settings = guardSettings(settingsOf(agent) as AgentSettings<CallOptions>, options);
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
  const { guard } = options;
  function adopt(given: ToolSet | undefined) {
    reportUnguarded(options, infosOf(given), guard);
    return given && sealableTools(given, guard);
  }
  const adopted = adopt(settings.tools);
  return {
    ...settings,
    tools: adopted,
    onToolExecutionStart: admitAfter(settings.onToolExecutionStart),
    async prepareCall(call) {
      const prepared = (await settings.prepareCall?.(call)) ?? call;
      const { runtimeContext } = prepared;
      const run = openRun(options, { options: call.options as CallOptions, runtimeContext });
      const tools = prepared.tools === adopted ? adopted : adopt(prepared.tools);
      return { ...prepared, ...new GuardedRun({ ...prepared, tools }, run).hooks() };
    },
  };
}
