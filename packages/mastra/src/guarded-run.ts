import { type Call, type Conversation, revealTool, type Turn } from "@chaincaps/core";
import {
  FileLinks,
  type PromptMessage,
  toHistory,
  type ToolCallPart,
} from "@chaincaps/reply/language-model";
import { convertMessages } from "@mastra/core/agent";
import { isProviderTool } from "@mastra/core/tools";
import { type AgentTool, type AgentTools, guardAgentTool, type ToolHost } from "./agent-tools.ts";
import { ClientTools, deniedToolName, parseInput } from "./client-tools.ts";
import type { ModelHost } from "./guard-model.ts";
import { type SharedMemory, workingMemoryCall } from "./memory.ts";
import type { AgentOptions } from "./options.ts";
import { SerialCalls } from "./serial-calls.ts";
import type { ToolContext } from "./tool-context.ts";
import type { McpTools } from "./tool-names.ts";

/** What lasts as long as a guarded agent. */
export interface AgentSetup {
  readonly options: AgentOptions;
  readonly mcp: McpTools;
  readonly report: (names: readonly string[]) => void;
}

/** One run of an agent, from when its conversation is known. */
export class GuardedRun implements ToolHost, ModelHost {
  readonly conversation: Conversation;
  readonly options: AgentOptions;
  readonly pauses: boolean;
  readonly clientTools: ClientTools;
  readonly fileLinks: FileLinks;
  readonly providerInputs = new Map<string, string>();
  readonly serial = new SerialCalls();
  readonly #setup: AgentSetup;
  readonly #memory: SharedMemory;
  readonly #instructors = new Set<string>();
  readonly #guarded = new WeakSet<object>();
  readonly #emitted = new Set<string | undefined>();
  #turn: Turn | undefined;

  constructor(setup: AgentSetup, conversation: Conversation, memory: SharedMemory) {
    this.#setup = setup;
    this.#memory = memory;
    this.conversation = conversation;
    this.options = setup.options;
    this.pauses = setup.options.approvals === "pause" && setup.options.guard.mode !== "shadow";
    this.clientTools = new ClientTools(conversation);
    this.fileLinks = new FileLinks(conversation);
  }

  /** Guards each tool that does not come from {@link adopt}. */
  guardTools(tools: AgentTools): AgentTools {
    const fresh = Object.entries(tools).filter(([, tool]) => !this.#isGuarded(tool));
    if (fresh.length === 0) return tools;
    const { mcp, report } = this.#setup;
    mcp.learn(tools);
    report(fresh.filter(([name, tool]) => this.#neverRuns(name, tool)).map(([name]) => name));
    const guarded = { ...tools };
    for (const [name, tool] of fresh) {
      const server = mcp.instructor(tool.id);
      if (server !== undefined) this.#instructors.add(`server:${server}`);
      if (!tool.execute && !isProviderTool(tool)) this.clientTools.names.add(name);
      guarded[name] = guardAgentTool(name, tool, this);
    }
    return this.adopt(guarded);
  }

  /** The tools of one step, whatever processors and `prepareStep` have added. */
  stepTools(given: AgentTools): AgentTools {
    this.serial.release();
    const tools = this.guardTools(given);
    if (this.clientTools.names.size === 0) return tools;
    return { ...tools, [deniedToolName]: this.clientTools.deniedTool() };
  }

  /** Takes these for guarded tools, also where a processor copies one. */
  adopt(tools: AgentTools): AgentTools {
    for (const tool of Object.values(tools)) this.#guarded.add(tool.execute ?? tool);
    return tools;
  }

  /** The tools that we add stay within reach when the application limits the others. */
  activeTools(chosen: readonly string[] | undefined, tools: AgentTools): string[] | undefined {
    const ours = [revealTool.name, deniedToolName].filter((name) => name in tools);
    return chosen && [...new Set([...chosen, ...(chosen.length > 0 ? ours : [])])];
  }

  identify(name: string, { id }: AgentTool): Omit<Call, "args"> {
    return workingMemoryCall(name, this.#memory.working) ?? this.#setup.mcp.identify(name, id);
  }

  async beginTurn(prompt: readonly PromptMessage[]): Promise<Turn> {
    const { conversation, clientTools } = this;
    // Memory is no source of its own: it holds just the restrictions of those who wrote it.
    const { read } = this.#memory;
    if (read.length > 0) await conversation.labelContext({ origins: read, budget: ["*"] });
    if (this.#instructors.size > 0)
      await conversation.labelContext({ origins: [...this.#instructors] });
    const history = toHistory(prompt).filter(
      (message) => message.role !== "tool" || !clientTools.isReplaced(message.callId),
    );
    this.#turn = await conversation.beginTurn(history);
    await this.labelSaved();
    return this.#turn;
  }

  /** Mastra saves messages whenever it likes, so their label follows each read at once. */
  async labelSaved(): Promise<void> {
    if (this.#memory.saved !== undefined) await this.conversation.labelStorage(this.#memory.saved);
  }

  /**
   * Either the guarded tool answers this call, and labels its result, or Mastra does, with no data:
   * for bad arguments, an unknown tool, a refusal or an abort.
   */
  async expect({ toolCallId: id, toolName, input }: ToolCallPart, tool: AgentTool | undefined) {
    const { conversation } = this;
    this.#emitted.add(id);
    await conversation.labelContext({ origins: [], callId: id });
    if (!this.pauses || !tool) return;
    const call = { ...this.identify(toolName, tool), id, args: parseInput(input) };
    if ((await conversation.check(call)).verdict === "ask") this.serial.claim([tool]);
  }

  async audit({ toolCallId, getMessages }: ToolContext): Promise<void> {
    if (this.#emitted.has(toolCallId)) return;
    // The call comes from a stored run or a cached reply, not from a request that we saw.
    const stored = (getMessages?.() ?? []) as Parameters<typeof convertMessages>[0];
    const messages = convertMessages(stored).to("AIV5.Model");
    const call = { role: "assistant", content: [{ type: "tool-call", toolCallId }] };
    await this.beginTurn([...messages, call]);
  }

  /** Output processors can rewrite a reply, which must still count as ours in the history. */
  async recordRewritten(texts: readonly (string | undefined)[]): Promise<void> {
    await this.#turn?.record({ texts: texts.filter((text) => text !== undefined) });
  }

  #isGuarded(tool: AgentTool): boolean {
    return this.#guarded.has(tool.execute ?? tool);
  }

  #neverRuns(name: string, tool: AgentTool): boolean {
    const { guard, providerTools } = this.options;
    if (isProviderTool(tool) && !(tool as AgentTool).execute && !providerTools) return true;
    const { tool: key, server, manifest } = this.identify(name, tool);
    return !manifest && !guard.hasManifest(key, server);
  }
}
