import type { Conversation, Labelled } from "@chaincaps/core";
import type { ModelMessage, Tool, ToolResultPart } from "ai";
import { auditCalls, mapToolResults } from "./history.ts";
import { deferInputCallbacks, type ExecuteOptions } from "./input-callbacks.ts";
import { refuseHandles } from "./server-tools.ts";
import { refusalError } from "./substitute.ts";
import { amend } from "./tool-kind.ts";

type Refine = (input: unknown) => unknown;

/** A tool without `execute`. Only admitted calls come as far as `onInputAvailable`. */
export function guardClientTool(tool: Tool): Tool {
  const { deferred, callbacks, replay } = deferInputCallbacks(tool);
  if (!deferred) return tool;
  return amend(tool, {
    ...callbacks,
    onInputAvailable: ({ input, ...options }: ExecuteOptions & { input: unknown }) =>
      replay(input, options),
  });
}

/**
 * A client's `onToolCall` fires even for a call that `toolApproval` denies, but not for one whose
 * input is invalid. So these calls are judged in the last hook that can fail an input.
 */
export function admitClientCall(conversation: Conversation, tool: string, refine?: Refine): Refine {
  return async (input) => {
    const call = { tool, args: refine ? await refine(input) : input };
    const admission = await conversation.admit(call, refuseHandles(call, "a client-side tool"));
    if (admission.status !== "admitted") throw refusalError(admission);
    await admission.release();
    return call.args;
  };
}

/** Labels the results that a client sends, and keeps from the model those that it may not see. */
export class ClientResults {
  readonly #conversation: Conversation;
  readonly #tools: ReadonlySet<string>;
  readonly #labelled = new Map<string, Labelled>();

  constructor(conversation: Conversation, tools: ReadonlySet<string>) {
    this.#conversation = conversation;
    this.#tools = tools;
  }

  /** Old results are labelled again in each run: the client resends even those that we replaced. */
  async label(messages: ModelMessage[]): Promise<ModelMessage[]> {
    if (this.#tools.size === 0) return messages;
    const inputs = new Map<string, unknown>();
    for (const { role, content } of messages) {
      if (role !== "assistant" || typeof content === "string") continue;
      for (const part of content) {
        if (part.type !== "tool-call" || !this.#tools.has(part.toolName)) continue;
        inputs.set(part.toolCallId, part.input);
      }
    }
    await auditCalls(
      this.#conversation,
      [...inputs.keys()].filter((id) => !this.#labelled.has(id)),
    );
    return mapToolResults(
      messages,
      ({ toolName }) => this.#tools.has(toolName),
      (part) => this.#labelOne(part, inputs.get(part.toolCallId)),
    );
  }

  async #labelOne(part: ToolResultPart, args: unknown): Promise<ToolResultPart> {
    const { toolCallId: id, toolName: tool, output } = part;
    // A call that never reached the client has a record already. If that is a lie, it has none,
    // and the audit of the history deals with it.
    if (output.type === "execution-denied" || neverRan(output)) return part;
    const failed = output.type === "error-text" || output.type === "error-json";
    const outcome = failed ? { error: output.value } : { result: output.value };
    const labelled =
      this.#labelled.get(id) ?? (await this.#conversation.labelResult({ id, tool, args }, outcome));
    this.#labelled.set(id, labelled);
    if (labelled.status === "shown") return part;
    return {
      ...part,
      output: { type: labelled.isError ? "error-text" : "text", value: labelled.message },
    };
  }
}

function neverRan(output: ToolResultPart["output"]): boolean {
  return (
    output.type === "error-text" &&
    /^(ChainCapsError|AI_InvalidToolInputError): /.test(output.value)
  );
}
