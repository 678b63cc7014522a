import { ChainCapsError } from "@chaincaps/core";
import { type Output, ToolLoopAgent, type ToolSet } from "ai";
import { admitAhead, GuardedRun, type Settings } from "./guarded-run.ts";
import { type CallContext, type GuardOptions, resolveOptions } from "./options.ts";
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
  options: GuardOptions<NoInfer<CallOptions>>,
): ToolLoopAgent<CallOptions, Tools, RuntimeContext, AgentOutput> {
  if (Object.getPrototypeOf(agent) !== ToolLoopAgent.prototype) {
    throw new ChainCapsError(
      "unsupported",
      "guardAgent takes a plain ToolLoopAgent. In an agent class of your own, use guardCalls.",
    );
  }
  const { settings } = agent;
  const { tools } = settings as Settings;
  const sealable = tools && sealableTools(tools, options.guard);
  reportUnguarded(tools, options);

  const hooks: Pick<typeof settings, "prepareCall" | "onToolExecutionStart"> = {
    async prepareCall(call) {
      const prepared = (await settings.prepareCall?.(call)) ?? call;
      const given = prepared as Settings & Pick<CallContext, "runtimeContext">;
      const resolved = resolveOptions(options, {
        options: call.options as CallOptions,
        runtimeContext: given.runtimeContext,
      });
      reportUnguarded(given.tools, options);
      const perCall =
        given.tools === sealable ? sealable : sealableTools(given.tools ?? {}, options.guard);
      return Object.assign(
        {},
        prepared,
        new GuardedRun({ ...given, tools: perCall }, resolved).hooks(),
      );
    },
    async onToolExecutionStart(event) {
      try {
        await settings.onToolExecutionStart?.(event);
      } finally {
        await admitAhead(event);
      }
    },
  };
  return new ToolLoopAgent({ ...settings, tools: sealable, ...hooks });
}
