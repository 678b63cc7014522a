import { ChainCapsError, type Conversation, type Turn } from "@chaincaps/core";
import { fileMarker } from "./history.ts";
import type { ProviderResultPart, ReplyPart } from "./parts.ts";

/** Keeps the guard's books on one reply of a model. */
export class ModelReply {
  readonly #conversation: Conversation;
  #turn: Turn;
  readonly #providerInputs: Map<string, string>;
  #texts: string[] = [];
  #callIds: string[] = [];

  /** `providerInputs` outlives the reply, as a provider may send a result some steps later. */
  constructor(conversation: Conversation, turn: Turn, providerInputs: Map<string, string>) {
    this.#conversation = conversation;
    this.#turn = turn;
    this.#providerInputs = providerInputs;
  }

  /** Whether a part tells of data that the provider gave the model in the middle of its reply. */
  static isFromProvider(part: ReplyPart): boolean {
    return (
      part.type === "tool-result" ||
      (part.type === "tool-call" && part.providerExecuted === true) ||
      (part.type === "source" && part.sourceType === "url")
    );
  }

  addText(text: string): void {
    if (text) this.#texts.push(text);
  }

  /** Takes note of a part that is no text, before the framework gets it. */
  async add(part: ReplyPart): Promise<void> {
    if (part.type === "tool-call") {
      this.#callIds.push(part.toolCallId);
      if (part.providerExecuted) this.#providerInputs.set(part.toolCallId, part.input);
      else this.#turn.issue({ id: part.toolCallId, tool: part.toolName });
    } else if (part.type === "file" || part.type === "reasoning-file" || part.type === "custom") {
      this.#texts.push(fileMarker);
    } else if (part.type === "tool-result") {
      await this.#labelProviderResult(part);
      await this.#restartTurn();
    } else if (part.type === "source" && part.sourceType === "url") {
      // Search grounding shows only as sources. One that is no web address gets the strictest label.
      const isWeb = /^https?:\/\//i.test(part.url);
      await this.#conversation.labelContext(
        isWeb ? { origins: [`url:${part.url}`] } : { budget: ["display"] },
      );
      await this.#restartTurn();
    }
  }

  /** Records what was added since the last time, so that it counts as ours in a later history. */
  async record(): Promise<void> {
    const reply = { texts: this.#texts, callIds: this.#callIds };
    if (reply.texts.length + reply.callIds.length === 0) return;
    this.#texts = [];
    this.#callIds = [];
    await this.#turn.record(reply);
  }

  async #labelProviderResult(part: ProviderResultPart): Promise<void> {
    const { toolCallId: id, toolName: tool, result, isError, preliminary: partial } = part;
    const call = { id, tool, args: parse(this.#providerInputs.get(id)) };
    const outcome = isError ? { error: result, partial } : { result, partial };
    if ((await this.#conversation.labelResult(call, outcome)).status === "shown") return;
    throw new ChainCapsError(
      "result-withheld",
      `The provider ran ${tool} and gave the model a result that it may not see. The reply was dropped.`,
    );
  }

  /** Calls from here on may carry what the provider fetched, so they answer to the new budget. */
  async #restartTurn(): Promise<void> {
    this.#turn = await this.#conversation.beginTurn([]);
  }
}

function parse(input = "{}"): unknown {
  try {
    return JSON.parse(input);
  } catch {
    return {};
  }
}
