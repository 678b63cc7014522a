import type { Call, Conversation, Labelled } from "@chaincaps/core";
import {
  asClientCall,
  auditCalls,
  clientResults,
  mapToolResults,
  type PromptMessage,
  type ResultPart,
  type ToolCallPart,
} from "@chaincaps/reply/language-model";
import { createTool } from "@mastra/core/tools";
import type { AgentTool } from "./agent-tools.ts";
import { holdsHandle } from "./handles.ts";
import { refusalError } from "./run-call.ts";

/** A denied call is turned into one of this tool, as a client runs whatever call it is sent. */
export const deniedToolName = "chaincaps_denied";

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
      return asClientCall(part);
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
    const inputs = clientResults(prompt, this.names);
    if (inputs.size === 0) return prompt;
    return mapToolResults(
      prompt,
      (part) => inputs.has(part),
      async (part) => {
        const { type, toolCallId, toolName, output } = part;
        const labelled =
          this.#labelled.get(toolCallId) ??
          (await this.#labelOne(toolCallId, { tool: toolName, args: inputs.get(part) }, output));
        this.#labelled.set(toolCallId, labelled);
        if (labelled.status === "shown") return part;
        const substitute = {
          type: labelled.isError ? "error-text" : "text",
          value: labelled.message,
        };
        return { type, toolCallId, toolName, output: substitute };
      },
    );
  }

  async #labelOne(callId: string, call: Call, output: ResultPart["output"]): Promise<Labelled> {
    await auditCalls(this.#conversation, [callId]);
    const failed = output.type.startsWith("error");
    const outcome = failed ? { error: output.value } : { result: output.value };
    // Mastra's history keeps the real result, so one that was replaced must never count as recorded.
    const labelled = await this.#conversation.labelResult(call, outcome);
    if (labelled.status === "shown") await this.#conversation.labelContext({ origins: [], callId });
    return labelled;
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
