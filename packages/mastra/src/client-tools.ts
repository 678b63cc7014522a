import { errorFor, type Run } from "@chaincaps/core/kit";
import { asClientCall, parseInput, type ToolCallPart } from "@chaincaps/reply/language-model";
import type { Call } from "@chaincaps/core";
import { createTool } from "@mastra/core/tools";
import type { AgentTool } from "./agent-tools.ts";

/** A denied call is turned into one of this tool, as a client runs whatever call it is sent. */
export const deniedToolName = "chaincaps_denied";

const unreadable = {
  code: "ambiguous-argument",
  message: "Its arguments are not valid JSON.",
} as const;

/** Tools that the client runs. A call is judged before it goes out. */
export class ClientTools {
  /** How the policy knows each, by the name that the model calls. */
  readonly known = new Map<string, Omit<Call, "args">>();
  readonly #run: Run;
  readonly #denials = new Map<string | undefined, Error>();

  constructor(run: Run) {
    this.#run = run;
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
    const call = { tool, ...this.known.get(tool), id, args };
    const refused = await this.#run.admitForClient(
      call,
      args === undefined ? unreadable : undefined,
    );
    if (!refused) return asClientCall(part);
    this.#denials.set(id, errorFor(refused));
    return { ...part, toolName: deniedToolName, input: JSON.stringify({ tool }) };
  }
}
