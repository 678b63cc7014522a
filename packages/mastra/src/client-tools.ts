import type { Call, Conversation, Labelled } from "@chaincaps/core";
import { auditCalls, type PromptMessage, type ToolCallPart } from "@chaincaps/reply/language-model";
import { createTool } from "@mastra/core/tools";
import type { AgentTool } from "./agent-tools.ts";
import { holdsHandle } from "./handles.ts";
import { refusalError } from "./run-call.ts";

/** A denied call is turned into one of this tool, as a client runs whatever call it is sent. */
export const deniedToolName = "chaincaps_denied";

interface PromptPart {
  readonly type: string;
  readonly toolCallId?: string;
  readonly toolName?: string;
  readonly input?: unknown;
  readonly output?: { readonly type: string; readonly value?: unknown };
}

const partsOf = ({ content }: PromptMessage): readonly PromptPart[] =>
  typeof content === "string" ? [] : content;

/** Tools that the client runs: judged before a call goes out, labelled when its result comes in. */
export class ClientTools {
  readonly names = new Set<string>();
  readonly #conversation: Conversation;
  readonly #denials = new Map<string | undefined, Error>();
  readonly #labelled = new Map<string, Labelled>();

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
  }

  deniedTool(): AgentTool {
    return createTool({
      id: deniedToolName,
      description: "Answers a call that was denied.",
      execute: (_, { agent }) =>
        Promise.reject(this.#denials.get(agent?.toolCallId) ?? new Error("This call was denied.")),
    }) as AgentTool;
  }

  /** The call itself if it may go out, or else one that Mastra answers with the denial. */
  async admit(part: ToolCallPart): Promise<ToolCallPart> {
    const { toolCallId: id, toolName: tool } = part;
    const args = parseInput(part.input);
    const admission = await this.#conversation.admit(
      { id, tool, args },
      { refuse: objection(args) },
    );
    if (admission.status === "admitted") {
      await admission.release();
      return part;
    }
    this.#denials.set(id, refusalError(admission));
    return { ...part, toolName: deniedToolName, input: JSON.stringify({ tool }) };
  }

  /** Whether the model gets a substitute for this call's result. */
  isReplaced(callId: string): boolean {
    return this.#labelled.get(callId)?.status === "replaced";
  }

  /** Labels the client's results in a prompt, and takes out those that the model may not see. */
  async label(prompt: readonly PromptMessage[]): Promise<readonly PromptMessage[]> {
    if (this.names.size === 0) return prompt;
    const parts = prompt.flatMap(partsOf).filter(({ toolName = "" }) => this.names.has(toolName));
    const inputs = new Map<string, unknown>();
    for (const { type, toolCallId: id = "", toolName: tool = "", input, output } of parts) {
      if (type === "tool-call") inputs.set(id, input);
      if (type !== "tool-result" || this.#labelled.has(id)) continue;
      this.#labelled.set(id, await this.#labelOne(id, { tool, args: inputs.get(id) }, output));
    }
    return prompt.map((message) => {
      if (message.role !== "tool") return message;
      return { ...message, content: partsOf(message).map((part) => this.#shown(part)) };
    });
  }

  async #labelOne(callId: string, call: Call, output: PromptPart["output"]): Promise<Labelled> {
    await auditCalls(this.#conversation, [callId]);
    const failed = output?.type.startsWith("error");
    const outcome = failed ? { error: output?.value } : { result: output?.value };
    // Mastra's history keeps the real result, so one that was replaced must never count as recorded.
    const labelled = await this.#conversation.labelResult(call, outcome);
    if (labelled.status === "shown") await this.#conversation.labelContext({ origins: [], callId });
    return labelled;
  }

  #shown(part: PromptPart): PromptPart {
    const labelled = this.#labelled.get(part.toolCallId ?? "");
    if (labelled?.status !== "replaced") return part;
    const { type, toolCallId, toolName } = part;
    const output = { type: labelled.isError ? "error-text" : "text", value: labelled.message };
    return { type, toolCallId, toolName, output };
  }
}

export function parseInput(input: string): unknown {
  try {
    return JSON.parse(input.trim() || "{}");
  } catch {
    return undefined;
  }
}

function objection(args: unknown) {
  if (args === undefined) {
    return { code: "ambiguous-argument", message: "Its arguments are not valid JSON." } as const;
  }
  if (!holdsHandle(args)) return undefined;
  return {
    code: "unsupported",
    message: "A client-side tool cannot take a sealed value.",
  } as const;
}
