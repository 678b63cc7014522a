import type { Conversation } from "@chaincaps/core";
import {
  auditCalls,
  clientResults,
  mapToolResults,
  type ResultPart,
} from "@chaincaps/reply/language-model";
import type { ModelMessage } from "ai";

type Output = ResultPart["output"];

/** Labels the results that a client sends, and keeps from the model those that it may not see. */
export class ClientResults {
  readonly #conversation: Conversation;
  readonly #tools: ReadonlySet<string>;
  /** What the model gets for a call and its output. Some providers reuse ids, so all of it is the key. */
  readonly #labelled = new Map<string, Output>();

  constructor(conversation: Conversation, tools: ReadonlySet<string>) {
    this.#conversation = conversation;
    this.#tools = tools;
  }

  /** Old results are labelled again in each run: the client resends even those that we replaced. */
  async label(messages: ModelMessage[]): Promise<ModelMessage[]> {
    const inputs = clientResults(messages, this.#tools);
    if (inputs.size === 0) return messages;
    return mapToolResults(
      messages,
      (part) => inputs.has(part),
      async (part) => ({ ...part, output: await this.#labelOne(part, inputs.get(part)) }),
    );
  }

  async #labelOne(part: ResultPart, args: unknown): Promise<Output> {
    const { toolCallId: id, toolName: tool, output } = part;
    // A call that never reached the client has a record already. If that is a lie, it has none,
    // and the audit of the history deals with it.
    if (output.type === "execution-denied" || neverRan(output)) return output;
    const call = { id, tool, args };
    const known = this.#labelled.get(JSON.stringify([call, output]));
    if (known) return known;

    await auditCalls(this.#conversation, [id]);
    const failed = output.type === "error-text" || output.type === "error-json";
    const outcome = failed ? { error: output.value } : { result: output.value };
    const labelled = await this.#conversation.labelResult(call, outcome);
    const given: Output =
      labelled.status === "shown"
        ? output
        : { type: labelled.isError ? "error-text" : "text", value: labelled.message };
    for (const form of [output, given]) this.#labelled.set(JSON.stringify([call, form]), given);
    return given;
  }
}

function neverRan(output: Output): boolean {
  return (
    output.type === "error-text" &&
    /^(ChainCapsError|AI_InvalidToolInputError): /.test(String(output.value))
  );
}
