import type { Conversation } from "@chaincaps/core";
import type { AIMessage, ToolCall, ToolMessage } from "@langchain/core/messages";
import type { ClientTool } from "@langchain/core/tools";
import { getConfig, task, type Command, type LangGraphRunnableConfig } from "@langchain/langgraph";
import { ToolNode, type ToolNodeOptions } from "@langchain/langgraph/prebuilt";
import { canPause, settleAnswers } from "./approvals.ts";
import { toHistory, unwitnessedReply } from "./history.ts";
import { recordReply } from "./model-turn.ts";
import { conversationOf, type ToolOptions } from "./options.ts";
import { messagesIn } from "./run-call.ts";
import { guardTools, revealTool } from "./tools.ts";

/**
 * LangGraph's `ToolNode`, guarded. Pair it with `guardModel`, which vouches for the model's replies.
 *
 * @example
 * new StateGraph(MessagesAnnotation).addNode("tools", new GuardedToolNode(tools, { guard }));
 */
// eslint-disable-next-line @typescript-eslint/no-explicit-any -- as in ToolNode, to fit any state
export class GuardedToolNode<State = any, Context = unknown> extends ToolNode<State> {
  readonly #options: ToolOptions<Context>;
  /** Runs whose calls each get a task of their own. */
  readonly #separated = new WeakSet<object>();

  constructor(tools: readonly ClientTool[], options: ToolOptions<Context> & ToolNodeOptions) {
    const reveals = options.guard.seals && !tools.some(({ name }) => name === revealTool.name);
    super(guardTools(reveals ? [...tools, revealTool] : [...tools], options), options);
    this.#options = options;
  }

  protected override async run(input: unknown, config: LangGraphRunnableConfig): Promise<State> {
    const conversation = conversationOf(this.#options, config);
    const messages = messagesIn(input);
    const at = unwitnessedReply(messages, conversation);
    if (at !== undefined) {
      const turn = await conversation.beginTurn(toHistory(messages.slice(0, at)));
      await recordReply(conversation, turn, messages[at] as AIMessage);
    }
    await settleAnswers(this.#options.guard, conversation, config);
    const calls = (messages.findLast(({ type }) => type === "ai") as AIMessage | undefined)
      ?.tool_calls;
    if (await this.#mayPause(conversation, calls ?? [], config)) this.#separated.add(config);
    return super.run(input, config);
  }

  protected override async runTool(
    call: ToolCall,
    config: LangGraphRunnableConfig,
    state: unknown,
  ): Promise<ToolMessage | Command> {
    if (!this.tools.some(({ name }) => name === call.name)) {
      await conversationOf(this.#options, config).labelContext({ origins: [], callId: call.id });
      return super.runTool(call, config, state);
    }
    if (!this.#separated.has(config)) return super.runTool(call, config, state);
    // LangGraph reruns a paused node whole, but keeps the results of its finished tasks.
    const separate = task(call.name, async () => ({
      output: await super.runTool(call, getConfig(), state),
    }));
    return (await separate()).output;
  }

  async #mayPause(conversation: Conversation, calls: ToolCall[], config: LangGraphRunnableConfig) {
    if (calls.length < 2 || this.#options.approvals !== "pause" || !canPause(config)) return false;
    if (config.configurable?.__pregel_resuming) return true;
    const decisions = await Promise.all(
      calls.map(({ name, args, id }) => conversation.check({ tool: name, args, id })),
    );
    return decisions.some(({ verdict }) => verdict === "ask");
  }
}
