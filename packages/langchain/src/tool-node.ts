import type { Run } from "@chaincaps/core/kit";
import type { AIMessage, ToolCall, ToolMessage } from "@langchain/core/messages";
import type { ClientTool } from "@langchain/core/tools";
import { getConfig, task, type Command, type LangGraphRunnableConfig } from "@langchain/langgraph";
import { ToolNode, type ToolNodeOptions } from "@langchain/langgraph/prebuilt";
import { settleAnswers } from "./approvals.ts";
import { audit, messagesIn, unwitnessedReply } from "./history.ts";
import { hasCheckpointer, isResuming } from "./internals.ts";
import { labelProviderParts, recordReply } from "./model-turn.ts";
import { type AdapterOptions, runOf } from "./options.ts";
import { guardTools, revealTool } from "./tools.ts";

/**
 * LangGraph's `ToolNode`, guarded. Pair it with `guardModel`, which vouches for the model's replies.
 *
 * @example
 * new StateGraph(MessagesAnnotation).addNode("tools", new GuardedToolNode(tools, { guard }));
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- as in ToolNode, to fit any state
export class GuardedToolNode<State = any, Context = unknown> extends ToolNode<State> {
  readonly #options: AdapterOptions<Context>;
  /** Runs whose calls each get a task of their own. */
  readonly #separated = new WeakSet<object>();

  constructor(tools: readonly ClientTool[], options: AdapterOptions<Context> & ToolNodeOptions) {
    const reveals = options.guard.seals && !tools.some(({ name }) => name === revealTool.name);
    super(guardTools(reveals ? [...tools, revealTool] : [...tools], options), options);
    this.#options = options;
  }

  protected override async run(input: unknown, config: LangGraphRunnableConfig): Promise<State> {
    const run = runOf(this.#options, config, input);
    const messages = messagesIn(input);
    const at = unwitnessedReply(messages, run.conversation);
    if (at !== undefined) {
      const { reply } = await audit(run, messages.slice(0, at));
      await labelProviderParts(reply, messages[at] as AIMessage);
      await recordReply(run, reply, messages[at] as AIMessage);
    }
    await settleAnswers(run, config);
    const calls = (messages.findLast(({ type }) => type === "ai") as AIMessage | undefined)
      ?.tool_calls;
    if (await mayPause(run, calls ?? [], config)) this.#separated.add(config);
    return super.run(input, config);
  }

  protected override async runTool(
    call: ToolCall,
    config: LangGraphRunnableConfig,
    state: unknown,
  ): Promise<ToolMessage | Command> {
    if (!this.tools.some(({ name }) => name === call.name)) {
      await runOf(this.#options, config, state).answeredWithoutData(call.id);
      return super.runTool(call, config, state);
    }
    if (!this.#separated.has(config)) return super.runTool(call, config, state);
    // LangGraph reruns a paused node whole, but keeps the results of its finished tasks.
    const separate = task(call.name, async () => ({
      output: await super.runTool(call, getConfig(), state),
    }));
    return (await separate()).output;
  }
}

async function mayPause(run: Run, calls: ToolCall[], config: LangGraphRunnableConfig) {
  if (calls.length < 2 || !run.pauses || !hasCheckpointer(config)) return false;
  if (isResuming(config)) return true;
  const needs = calls.map(({ name, args, id }) => run.needsConsent({ tool: name, args, id }));
  return (await Promise.all(needs)).includes(true);
}
