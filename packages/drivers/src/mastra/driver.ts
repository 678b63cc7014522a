import { pendingApprovals, resumeWith } from "@chaincaps/mastra";
import {
  type AgentEvent,
  type AgentSpec,
  type Answered,
  type Driver,
  resultText,
  type Run,
  type RunOptions,
  type Session,
  type SessionOptions,
} from "@chaincaps/testkit";
import { type Agent, convertMessages, type MastraDBMessage, MessageList } from "@mastra/core/agent";
import type { MessageListInput } from "@mastra/core/agent/message-list";
import { Mastra } from "@mastra/core/mastra";
import { InMemoryStore } from "@mastra/core/storage";
import type { ChunkType } from "@mastra/core/stream";
import type { WorkflowRunState } from "@mastra/core/workflows";
import type { ModelMessage } from "ai";
import { specOf } from "../ai-sdk/language-model.ts";
import { fromSdkMessages, toSdkMessage, userMessage } from "../ai-sdk/messages.ts";
import { buildAgent } from "./agent.ts";
import { toEvent } from "./events.ts";

/** Runs agents as Mastra's `Agent`, with the history kept by the caller and paused runs by Mastra. */
export const mastraDriver: Driver = {
  name: "mastra",
  unsupported: {},
  async open(agent, options = {}) {
    const session = new MastraSession(agent, options);
    if (options.saved) await session.restore(JSON.parse(options.saved) as Saved);
    return session;
  },
};

interface Saved {
  readonly messages: MastraDBMessage[];
  readonly runId: string | undefined;
  readonly runs: { workflowName: string; runId: string; snapshot: WorkflowRunState }[];
}

type Start =
  { messages: MessageListInput } | { resumeData: unknown; toolCallId: string | undefined };
type Emit = (event: AgentEvent) => void;

class MastraSession implements Session {
  readonly #spec: AgentSpec;
  readonly #agent: Agent;
  readonly #storage = new InMemoryStore();
  #messages: MastraDBMessage[];
  #runId: string | undefined;

  constructor(spec: AgentSpec, options: SessionOptions) {
    this.#spec = spec;
    const agents = { agent: buildAgent(spec, options) };
    this.#agent = new Mastra({ agents, storage: this.#storage, logger: false }).getAgent("agent");
    const history = (options.history ?? []).map(toSdkMessage) as MessageListInput;
    this.#messages = new MessageList().add(history, "input").get.all.db();
  }

  async send(text: string, options: RunOptions = {}): Promise<Run> {
    return this.#run(
      [{ messages: [...this.#messages, userMessage(text, options)] as MessageListInput }],
      options,
    );
  }

  resume(answers: readonly Answered[], options: RunOptions = {}): Promise<Run> {
    const starts = answers.map(({ request, answer }) => ({
      resumeData: resumeWith({ request, answer }),
      toolCallId: request.callId,
    }));
    return this.#run(starts, options);
  }

  history() {
    return Promise.resolve(
      fromSdkMessages(convertMessages(this.#messages).to("AIV5.Model") as ModelMessage[]),
    );
  }

  async save(): Promise<string> {
    const stored = await (await this.#storage.getStore("workflows"))?.listWorkflowRuns();
    return JSON.stringify({
      messages: this.#messages,
      runId: this.#runId,
      runs: stored?.runs ?? [],
    });
  }

  async restore({ messages, runId, runs }: Saved): Promise<void> {
    this.#messages = messages.map((message) => ({
      ...message,
      createdAt: new Date(message.createdAt),
    }));
    this.#runId = runId;
    const store = await this.#storage.getStore("workflows");
    for (const { workflowName, runId, snapshot } of runs) {
      await store?.persistWorkflowSnapshot({ workflowName, runId, snapshot });
    }
  }

  close = () => Promise.resolve();

  async #run(starts: Start[], options: RunOptions): Promise<Run> {
    const events: AgentEvent[] = [];
    const emit: Emit = (event) => {
      events.push(event);
      options.onEvent?.(event);
    };
    let text = "";
    for (let start = starts.shift(); start; start = starts.shift()) {
      const from = events.length;
      text = await this.#request(start, options, emit);
      const content = await this.#runClientTools(events.slice(from), options, emit);
      if (content.length > 0) {
        starts.push({
          messages: [...this.#messages, { role: "tool", content }] as MessageListInput,
        });
      }
    }
    const { runs } = await this.#agent.listSuspendedRuns();
    const pending = pendingApprovals(runs.filter(({ runId }) => runId === this.#runId));
    for (const request of pending) emit({ type: "approval", request });
    return { text, events, pending };
  }

  async #request(start: Start, { stream, signal }: RunOptions, emit: Emit): Promise<string> {
    const agent = this.#agent;
    if ("messages" in start) this.#runId = crypto.randomUUID();
    const options = { runId: this.#runId ?? "", abortSignal: signal };
    const see = (chunk: unknown) => {
      const event = toEvent(chunk as ChunkType);
      if (event) emit(event);
    };

    let output;
    if (stream) {
      const result = await ("messages" in start
        ? agent.stream(start.messages, options)
        : agent.resumeStream(start.resumeData, { ...options, toolCallId: start.toolCallId }));
      for await (const chunk of result.fullStream) {
        if (chunk.type === "error") throw chunk.payload.error;
        see(chunk);
      }
      signal?.throwIfAborted();
      output = await result.getFullOutput();
    } else {
      const observed = { ...options, onChunk: see };
      output = await ("messages" in start
        ? agent.generate(start.messages, observed)
        : agent.resumeGenerate(start.resumeData, { ...observed, toolCallId: start.toolCallId }));
      signal?.throwIfAborted();
    }
    this.#messages = output.messages;
    return output.steps.at(-1)?.text ?? output.text;
  }

  /** Runs every call of a client-side tool that Mastra hands out. */
  async #runClientTools(events: readonly AgentEvent[], { signal }: RunOptions, emit: Emit) {
    const results = [];
    for (const event of events) {
      if (event.type !== "call") continue;
      const { id: callId, tool } = event;
      const spec = specOf(this.#spec.tools, tool);
      if (spec?.type !== "client") continue;
      const text = resultText(await spec.run(event.args, { signal }));
      emit({ type: "result", callId, tool, text, isError: false });
      results.push({
        type: "tool-result",
        toolCallId: callId,
        toolName: tool,
        output: { type: "text", value: text },
      });
    }
    return results;
  }
}
