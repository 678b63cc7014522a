import { ChainCapsError } from "@chaincaps/core";
import { hintsFor } from "@chaincaps/core/kit";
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
import { hintedMessages } from "./hints.ts";
import { boundTools, probe } from "./internals.ts";
import { beginModelTurn } from "./model-turn.ts";
import { type AdapterOptions, runOf } from "./options.ts";
import { infoOf } from "./provider-tools.ts";

function messagesOf(input: BaseLanguageModelInput): BaseMessage[] {
  if (typeof input === "string") return [new HumanMessage(input)];
  return Array.isArray(input) ? input.map(coerceMessageLikeToMessage) : input.toChatMessages();
}

class GuardedModel<Reply, Context> extends Runnable<BaseLanguageModelInput, Reply> {
  lc_namespace = ["chaincaps"];
  readonly #model: RunnableInterface<BaseLanguageModelInput, Reply>;
  readonly #options: AdapterOptions<Context>;

  constructor(
    model: RunnableInterface<BaseLanguageModelInput, Reply>,
    options: AdapterOptions<Context>,
  ) {
    super();
    this.#model = model;
    this.#options = options;
  }

  async invoke(input: BaseLanguageModelInput, given?: RunnableConfig): Promise<Reply> {
    const config = ensureConfig(given);
    const provided = [this.#model, config]
      .flatMap(boundTools)
      .map(infoOf)
      .filter(({ atProvider }) => atProvider);
    const turn = await beginModelTurn(
      runOf(this.#options, config, input),
      provided,
      messagesOf(input),
    );
    const barred = provided.find((tool) => !turn.offer.includes(tool));
    if (barred) {
      const reason = this.#options.providerTools
        ? "the policy does not allow every call to it here"
        : "`providerTools` is not set";
      const message = `${barred.name} runs at the model's provider, and ${reason}. Bind the model without it.`;
      throw new ChainCapsError("unsupported", message);
    }
    const hints = hintsFor(this.#options);
    const sent = hints ? hintedMessages(messagesOf(input), hints) : input;
    const reply = await turn.watch(this.#model).invoke(sent, config);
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
  options: AdapterOptions<Context>,
): Runnable<BaseLanguageModelInput, Reply> {
  probe();
  return new GuardedModel(model, options);
}
