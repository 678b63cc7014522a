import { ChainCapsError } from "@chaincaps/core";
import type { BaseLanguageModelInput } from "@langchain/core/language_models/base";
import {
  AIMessage,
  coerceMessageLikeToMessage,
  HumanMessage,
  type BaseMessage,
} from "@langchain/core/messages";
import {
  ensureConfig,
  Runnable,
  type RunnableConfig,
  type RunnableInterface,
} from "@langchain/core/runnables";
import { beginModelTurn } from "./model-turn.ts";
import { conversationOf, type ModelOptions } from "./options.ts";
import { mayOffer, nameOf, runsAtProvider } from "./provider-tools.ts";

function messagesOf(input: BaseLanguageModelInput): BaseMessage[] {
  if (typeof input === "string") return [new HumanMessage(input)];
  return Array.isArray(input) ? input.map(coerceMessageLikeToMessage) : input.toChatMessages();
}

/** The places where LangChain's models keep what `bindTools` was given. */
interface Bound {
  readonly tools?: unknown;
  readonly bound?: Bound;
  readonly config?: Bound;
  readonly kwargs?: Bound;
  readonly defaultOptions?: Bound;
  readonly _queuedMethodOperations?: { readonly bindTools?: readonly unknown[] };
}

function boundTools(model: Bound | undefined): object[] {
  if (!model) return [];
  const own = [model.tools, model._queuedMethodOperations?.bindTools?.[0]].flat();
  const inner = [model.bound, model.config, model.kwargs, model.defaultOptions].flatMap(boundTools);
  return [...own.filter((tool) => typeof tool === "object" && tool !== null), ...inner];
}

class GuardedModel<Reply, Context> extends Runnable<BaseLanguageModelInput, Reply> {
  lc_namespace = ["chaincaps"];
  readonly #model: RunnableInterface<BaseLanguageModelInput, Reply>;
  readonly #options: ModelOptions<Context>;

  constructor(
    model: RunnableInterface<BaseLanguageModelInput, Reply>,
    options: ModelOptions<Context>,
  ) {
    super();
    this.#model = model;
    this.#options = options;
  }

  async invoke(input: BaseLanguageModelInput, given?: RunnableConfig): Promise<Reply> {
    const config = ensureConfig(given);
    const { guard, providerTools } = this.#options;
    const conversation = conversationOf(this.#options, config);
    const turn = await beginModelTurn(this.#options, conversation, messagesOf(input));
    const provided = [this.#model as Bound, config as Bound]
      .flatMap(boundTools)
      .filter(runsAtProvider);
    for (const tool of guard.mode === "shadow" ? [] : provided) {
      if (providerTools && (await mayOffer(conversation, tool))) continue;
      const reason = providerTools
        ? "the policy does not allow every call to it here"
        : "`providerTools` is not set";
      const message = `${nameOf(tool)} runs at the model's provider, and ${reason}. Bind the model without it.`;
      throw new ChainCapsError("unsupported", message);
    }
    const reply = await turn.watch(this.#model, provided.length > 0).invoke(input, config);
    if (AIMessage.isInstance(reply)) await turn.accept(reply);
    return reply;
  }
}

/**
 * Guards a chat model in a graph or loop of your own: audits the messages that it is sent, and
 * checks and records its replies. Bind tools first.
 *
 * @example
 * const model = guardModel(chatModel.bindTools(tools), { guard });
 * graph.addNode("model", async ({ messages }) => ({ messages: await model.invoke(messages) }));
 */
export function guardModel<Reply extends BaseMessage, Context = unknown>(
  model: RunnableInterface<BaseLanguageModelInput, Reply>,
  options: ModelOptions<Context>,
): Runnable<BaseLanguageModelInput, Reply> {
  return new GuardedModel(model, options);
}
