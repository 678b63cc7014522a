import { guardAgent, isSealedOutput } from "@chaincaps/ai-sdk";
import {
  type AgentEvent,
  type AgentSpec,
  type Answered,
  type Args,
  defaultMaxSteps,
  type Driver,
  resultText,
  type Run,
  type RunOptions,
  type Session,
  type SessionOptions,
} from "@chaincaps/testkit";
import {
  type ContentPart,
  isStepCount,
  type ModelMessage,
  type TextStreamPart,
  ToolLoopAgent,
  type ToolResultPart,
  type ToolSet,
} from "ai";
import { languageModel } from "./language-model.ts";
import { fromSdkMessages, toSdkMessage, userMessage } from "./messages.ts";
import { sdkTools } from "./tools.ts";

/** Runs agents as the AI SDK's `ToolLoopAgent`, with the history kept by the caller. */
export const aiSdkDriver: Driver = {
  name: "ai-sdk",
  unsupported: {},
  open: (agent, options = {}) => Promise.resolve(new SdkSession(agent, options)),
};

type Part = ContentPart<ToolSet> | TextStreamPart<ToolSet>;

function buildAgent(spec: AgentSpec, options: SessionOptions): ToolLoopAgent<never, ToolSet> {
  const agent = new ToolLoopAgent<never, ToolSet>({
    model: languageModel(spec),
    instructions: spec.instructions,
    allowSystemInMessages: true,
    stopWhen: isStepCount(spec.maxSteps ?? defaultMaxSteps),
    maxRetries: 0,
    // Errors reach the caller through the stream. The default would print them too.
    onError: () => undefined,
    tools: sdkTools(spec.tools, async (child, prompt, abortSignal) => {
      const nested = buildAgent(child, { ...options, conversation: undefined });
      return (await nested.generate({ prompt, abortSignal })).text;
    }),
  });
  const { guard } = options;
  return guard ? guardAgent(agent, { ...options, guard }) : agent;
}

class SdkSession implements Session {
  readonly #spec: AgentSpec;
  readonly #options: SessionOptions;
  readonly #agent: ToolLoopAgent<never, ToolSet>;
  #messages: ModelMessage[];

  constructor(spec: AgentSpec, options: SessionOptions) {
    this.#spec = spec;
    this.#options = options;
    this.#agent = buildAgent(spec, options);
    this.#messages = options.saved
      ? (JSON.parse(options.saved) as ModelMessage[])
      : (options.history ?? []).map(toSdkMessage);
  }

  send(text: string, options: RunOptions = {}): Promise<Run> {
    return this.#run(userMessage(text, options), options);
  }

  resume(answers: readonly Answered[], options: RunOptions = {}): Promise<Run> {
    const requests = this.#messages
      .flatMap(({ role, content }) =>
        role === "assistant" && typeof content !== "string" ? content : [],
      )
      .filter((part) => part.type === "tool-approval-request");
    const content = answers.map(({ request, answer }) => ({
      type: "tool-approval-response" as const,
      approvalId:
        requests.findLast(({ toolCallId }) => toolCallId === request.callId)?.approvalId ??
        request.id,
      approved: answer.allow,
      reason: answer.allow && answer.scope === "conversation" ? "conversation" : undefined,
    }));
    return this.#run({ role: "tool", content }, options);
  }

  history = () => Promise.resolve(fromSdkMessages(this.#messages));
  save = () => Promise.resolve(JSON.stringify(this.#messages));
  close = () => Promise.resolve();

  async #run(first: ModelMessage, options: RunOptions): Promise<Run> {
    const events: AgentEvent[] = [];
    const emit = (event: AgentEvent) => {
      events.push(event);
      options.onEvent?.(event);
    };
    let next = first;
    for (;;) {
      const start = events.length;
      const { text, waiting } = await this.#request(next, options, emit);
      const pending = await this.#pending(waiting);
      for (const request of pending) emit({ type: "approval", request });
      const results = await this.#runClientTools(events.slice(start), options, emit);
      if (results.length === 0) return { text, events, pending };
      next = { role: "tool", content: results };
      if (pending.length > 0) {
        this.#messages.push(next);
        return { text, events, pending };
      }
    }
  }

  async #request(message: ModelMessage, options: RunOptions, emit: (event: AgentEvent) => void) {
    const call = { messages: [...this.#messages, message], abortSignal: options.signal };
    const waiting = new Set<string>();
    const see = (part: Part) => {
      if (part.type === "tool-approval-request" && !part.isAutomatic) {
        waiting.add(part.toolCall.toolCallId);
      }
      const event = toEvent(part);
      if (event) emit(event);
    };

    let text: string;
    let added: ModelMessage[];
    if (options.stream) {
      const result = await this.#agent.stream(call);
      for await (const part of result.stream) {
        if (part.type === "error") throw part.error;
        see(part);
      }
      options.signal?.throwIfAborted();
      [text, added] = [await result.text, await result.responseMessages];
    } else {
      const result = await this.#agent.generate(call);
      [text, added] = [result.text, result.responseMessages];
      // The results of resumed calls belong to no step.
      for (const resumed of fromSdkMessages(added[0]?.role === "tool" ? added.slice(0, 1) : [])) {
        if (resumed.role !== "tool") continue;
        const { role, ...rest } = resumed;
        emit({ type: "result", ...rest });
      }
      result.content.forEach(see);
    }
    this.#messages = [...call.messages, ...added];
    return { text, waiting };
  }

  async #pending(callIds: ReadonlySet<string>) {
    const { guard, conversation } = this.#options;
    if (!guard || callIds.size === 0) return [];
    const open = await guard.approvals.pending(conversation);
    return [...callIds].flatMap((id) => open.filter(({ callId }) => callId === id));
  }

  /** Like `useChat`, runs every valid call of a client-side tool, denied or not. */
  async #runClientTools(
    events: readonly AgentEvent[],
    { signal }: RunOptions,
    emit: (event: AgentEvent) => void,
  ): Promise<ToolResultPart[]> {
    const results: ToolResultPart[] = [];
    for (const event of events) {
      if (event.type !== "call" || invalidCalls.has(event)) continue;
      const { id: callId, tool } = event;
      const spec = this.#spec.tools.find(({ name }) => name === tool);
      if (spec?.type !== "client") continue;
      const text = resultText(await spec.run(event.args, { signal }));
      emit({ type: "result", callId, tool, text, isError: false });
      const output = { type: "text", value: text } as const;
      results.push({ type: "tool-result", toolCallId: callId, toolName: tool, output });
    }
    return results;
  }
}

const invalidCalls = new WeakSet<AgentEvent>();

function toEvent(part: Part): AgentEvent | undefined {
  switch (part.type) {
    case "text":
    case "text-delta":
      return { type: "text", text: part.text };
    case "tool-call": {
      const { toolCallId: id, toolName: tool } = part;
      const event = { type: "call", id, tool, args: part.input as Args } as const;
      if (part.invalid) invalidCalls.add(event);
      return event;
    }
    case "tool-result": {
      const { toolCallId: callId, toolName: tool } = part;
      const text = isSealedOutput(part.output) ? part.output.message : resultText(part.output);
      if (part.preliminary) return { type: "progress", callId, text };
      return { type: "result", callId, tool, text, isError: false };
    }
    case "tool-error": {
      const { toolCallId: callId, toolName: tool } = part;
      return { type: "result", callId, tool, text: String(part.error), isError: true };
    }
    case "tool-output-denied": {
      const { toolCallId: callId, toolName: tool } = part;
      return { type: "result", callId, tool, text: "Denied.", isError: true };
    }
    default:
      return undefined;
  }
}
