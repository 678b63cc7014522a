import { type Call, revealTool } from "@chaincaps/core";
import { type Reply, reportUnguarded, type Run, type ToolInfo } from "@chaincaps/core/kit";
import {
  guardPrompt,
  parseInput,
  type PromptMessage,
  type ToolCallPart,
} from "@chaincaps/reply/language-model";
import { convertMessages } from "@mastra/core/agent";
import {
  type AgentTool,
  type AgentTools,
  guardAgentTool,
  runsAtProvider,
  type ToolHost,
} from "./agent-tools.ts";
import { ClientTools, deniedToolName } from "./client-tools.ts";
import type { ModelHost } from "./guard-model.ts";
import { type SharedMemory, workingMemoryCall } from "./memory.ts";
import type { AdapterOptions } from "./options.ts";
import { SerialCalls } from "./serial-calls.ts";
import type { ToolContext } from "./tool-context.ts";
import type { McpTools } from "./tool-names.ts";

/** What lasts as long as a guarded agent. */
export interface AgentSetup {
  readonly options: AdapterOptions;
  readonly mcp: McpTools;
}

/** One run of an agent, from when its conversation is known. */
export class GuardedRun implements ToolHost, ModelHost {
  readonly run: Run;
  readonly clientTools: ClientTools;
  /** The application's name for each tool, by the name that Mastra shows the model. */
  ownNames: ReadonlyMap<string, string> = new Map();
  readonly serial = new SerialCalls();
  readonly #setup: AgentSetup;
  readonly #memory: SharedMemory;
  readonly #instructors = new Set<string>();
  readonly #known = new Map<string, Omit<Call, "args">>();
  readonly #guarded = new WeakSet<object>();
  readonly #emitted = new Set<string | undefined>();
  #reply: Reply | undefined;

  constructor(setup: AgentSetup, run: Run, memory: SharedMemory) {
    this.#setup = setup;
    this.#memory = memory;
    this.run = run;
    this.clientTools = new ClientTools(run);
  }

  /** Guards each tool that does not come from {@link adopt}. */
  guardTools(tools: AgentTools): AgentTools {
    const fresh = Object.entries(tools).filter(([, tool]) => !this.#isGuarded(tool));
    if (fresh.length === 0) return tools;
    const { mcp, options } = this.#setup;
    mcp.learn(tools);
    const infos = fresh.map(([name, tool]) => this.infoOf(name, tool));
    reportUnguarded(options, infos, this.#setup);
    const guarded = { ...tools };
    for (const [name, tool] of fresh) {
      const server = mcp.instructor(tool.id);
      if (server !== undefined) this.#instructors.add(`server:${server}`);
      if (!tool.execute && !runsAtProvider(tool))
        this.clientTools.known.set(name, this.identify(name, tool));
      this.#known.set(name, this.identify(name, tool));
      guarded[name] = guardAgentTool(name, tool, this);
    }
    return this.adopt(guarded);
  }

  /** The tools of one step, whatever processors and `prepareStep` have added. */
  stepTools(given: AgentTools): AgentTools {
    this.serial.release();
    const tools = this.guardTools(given);
    if (this.clientTools.known.size === 0) return tools;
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

  identify(shown: string, { id }: AgentTool): Omit<Call, "args"> {
    const name = this.ownNames.get(shown) ?? shown;
    return (
      workingMemoryCall(name, this.#memory.working) ?? this.#setup.mcp.identify(name, id, shown)
    );
  }

  infoOf(shown: string, tool: AgentTool): ToolInfo {
    const name = this.ownNames.get(shown) ?? shown;
    return {
      name,
      known: this.identify(shown, tool),
      schema: tool.inputSchema ?? tool.parameters,
      atProvider: runsAtProvider(tool),
    };
  }

  async beforeModel<Tool extends ToolInfo>(
    prompt: readonly PromptMessage[],
    tools?: readonly Tool[],
  ) {
    const { conversation } = this.run;
    // Memory is no source of its own: it holds just the restrictions of those who wrote it.
    const { read, recurring } = this.#memory;
    if (read.length > 0)
      await conversation.labelContext({ origins: read, budget: ["*"], recurring });
    await conversation.labelContext({ origins: [...this.#instructors] });
    const identify = (name: string) => this.#known.get(name) ?? { tool: name };
    const facts = { clientTools: this.clientTools.known, identify };
    const prepared = await guardPrompt(this.run, prompt, facts, tools);
    this.#reply = prepared.reply;
    await this.labelSaved();
    return prepared;
  }

  /** Mastra saves messages whenever it likes, so their label follows each read at once. */
  async labelSaved(): Promise<void> {
    if (this.#memory.saved !== undefined)
      await this.run.conversation.labelStorage(this.#memory.saved);
  }

  /**
   * Either the guarded tool answers this call, and labels its result, or Mastra does, with no data:
   * for bad arguments, an unknown tool, a refusal or an abort.
   */
  async expect({ toolCallId: id, toolName, input }: ToolCallPart, tool: AgentTool | undefined) {
    this.#emitted.add(id);
    await this.run.answeredWithoutData(id);
    if (!this.run.pauses || !tool) return;
    const call = { ...this.identify(toolName, tool), id, args: parseInput(input) };
    if (await this.run.needsConsent(call)) this.serial.claim([tool]);
  }

  async audit({ toolCallId, getMessages }: ToolContext): Promise<void> {
    if (this.#emitted.has(toolCallId)) return;
    // The call comes from a stored run or a cached reply, not from a request that we saw.
    const stored = (getMessages?.() ?? []) as Parameters<typeof convertMessages>[0];
    const messages = convertMessages(stored).to("AIV5.Model");
    const call = { role: "assistant", content: [{ type: "tool-call", toolCallId }] };
    await this.beforeModel([...messages, call]);
  }

  /** Output processors can rewrite a reply, which must still count as ours in the history. */
  async recordRewritten(texts: readonly (string | undefined)[]): Promise<void> {
    for (const text of texts) if (text) await this.#reply?.add({ type: "text", text });
    await this.#reply?.end();
  }

  #isGuarded(tool: AgentTool): boolean {
    return this.#guarded.has(tool.execute ?? tool);
  }
}
