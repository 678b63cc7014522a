import type { ApprovalRequest } from "@chaincaps/core";
import { guardTransport } from "@chaincaps/mcp";
import {
  type AgentEvent,
  type AgentSpec,
  type Answered,
  askEndpoint,
  defaultMaxSteps,
  type Driver,
  type Message,
  type OfferedTool,
  type Run,
  type RunOptions,
  type Session,
  type SessionOptions,
  type ToolCall,
  type ToolMessage,
} from "@chaincaps/testkit";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { CallToolResultSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { toolServer } from "./server.ts";

/** Runs agents as a small host of its own: a loop round the SDK's client, on a guarded transport. */
export const mcpDriver: Driver = {
  name: "mcp",
  unsupported: {
    prompt: "MCP carries no user messages",
    history: "MCP carries no message history",
    reply: "the model's reply does not pass through MCP",
    "provider-tools": "a provider's tools do not pass through MCP",
    "client-tools": "a host's own tools do not pass through MCP",
  },
  open,
};

async function open(spec: AgentSpec, options: SessionOptions = {}): Promise<Session> {
  const { guard, vars, hints, approver, onUnguarded } = options;
  const [clientSide, serverSide] = InMemoryTransport.createLinkedPair();
  const transport = guard ? guardTransport(clientSide, { ...options, guard }) : clientSide;
  const served = spec.tools.filter(({ type }) => type !== "provider" && type !== "client");
  await toolServer(served, async (child, prompt, signal) => {
    const nested = await open(child, { guard, vars, hints, onUnguarded });
    try {
      return (await nested.send(prompt, { signal })).text;
    } finally {
      await nested.close();
    }
  }).connect(serverSide);
  const client = new Client({ name: "host", version: "1.0.0" });
  const forms = approver === undefined ? undefined : fillForms(client);
  await client.connect(transport);
  const { tools } = await client.listTools();
  return new HostSession(spec, options, client, tools, forms);
}

/**
 * A host that knows who answers for it takes their answers in the guard's forms, and any other in
 * `guard.approvals`. A form is declined, which leaves its request open, until its answer is listed.
 */
function fillForms(client: Client): Answered[] {
  const answers: Answered[] = [];
  client.registerCapabilities({ elicitation: { form: {} } });
  client.setRequestHandler(ElicitRequestSchema, ({ params }) => {
    const at = answers.findIndex(({ request }) => params.message.includes(request.summary));
    const [given] = at < 0 ? [] : answers.splice(at, 1);
    if (!given) return { action: "decline" };
    const { allow, scope } = given.answer;
    return { action: "accept", content: { allow, remember: scope === "conversation" } };
  });
  return answers;
}

/** What the host keeps. `paused` calls have no result yet, and are retried on resume. */
interface State {
  messages: Message[];
  paused: ToolCall[];
}

type Emit = (event: AgentEvent) => void;

class HostSession implements Session {
  readonly #spec: AgentSpec;
  readonly #options: SessionOptions;
  readonly #client: Client;
  readonly #tools: readonly OfferedTool[];
  readonly #state: State;
  readonly #forms: Answered[] | undefined;

  constructor(
    spec: AgentSpec,
    options: SessionOptions,
    client: Client,
    tools: OfferedTool[],
    forms?: Answered[],
  ) {
    this.#spec = spec;
    this.#options = options;
    this.#client = client;
    this.#tools = tools;
    this.#forms = forms;
    this.#state = options.saved
      ? (JSON.parse(options.saved) as State)
      : { messages: [...(options.history ?? [])], paused: [] };
  }

  send(text: string, options: RunOptions = {}): Promise<Run> {
    this.#state.messages.push({ role: "user", text });
    return this.#run([], options);
  }

  async resume(answers: readonly Answered[], options: RunOptions = {}): Promise<Run> {
    const { guard, conversation } = this.#options;
    const { messages, paused } = this.#state;
    for (const { request, answer } of answers) {
      // Calls over MCP have no id, so a filed refusal would also answer the user's next request.
      if (!answer.allow) await guard?.approvals.cancel(request.id);
      else if (this.#forms) this.#forms.push({ request, answer });
      else await guard?.approvals.answer(request.id, answer, { conversation });
    }
    const refused = answers
      .filter(({ answer }) => !answer.allow)
      .map(({ request }) => request.callId);
    for (const { id: callId, tool } of paused.filter(({ id }) => refused.includes(id))) {
      messages.push({ role: "tool", callId, tool, text: "The user refused.", isError: true });
    }
    return this.#run(
      paused.filter(({ id }) => !refused.includes(id)),
      options,
    );
  }

  history = () => Promise.resolve([...this.#state.messages]);
  save = () => Promise.resolve(JSON.stringify(this.#state));
  close = () => this.#client.close();

  async #run(retried: readonly ToolCall[], options: RunOptions): Promise<Run> {
    const events: AgentEvent[] = [];
    const emit: Emit = (event) => {
      events.push(event);
      options.onEvent?.(event);
    };
    let text = "";
    let pending = await this.#callAll(retried, options, emit);
    for (let step = 0; step < (this.#spec.maxSteps ?? defaultMaxSteps); step++) {
      if (pending.length > 0) break;
      const { chunks, calls, ...reply } = await this.#ask(options.signal);
      text = reply.text;
      this.#state.messages.push({ role: "assistant", text, calls });
      for (const chunk of options.stream || !text ? chunks : [text])
        emit({ type: "text", text: chunk });
      for (const call of calls) emit({ type: "call", ...call });
      if (calls.length === 0) break;
      pending = await this.#callAll(calls, options, emit);
    }
    return { text, events, pending };
  }

  #ask(signal: AbortSignal | undefined) {
    signal?.throwIfAborted();
    const { model, instructions: own } = this.#spec;
    const instructions = [own, this.#client.getInstructions()].filter(Boolean).join("\n\n");
    const system: Message[] = instructions ? [{ role: "system", text: instructions }] : [];
    const request = { messages: [...system, ...this.#state.messages], tools: this.#tools };
    return "respond" in model ? model.respond(request) : askEndpoint(model, request, signal);
  }

  async #callAll(calls: readonly ToolCall[], { signal }: RunOptions, emit: Emit) {
    const outcomes = await Promise.all(calls.map((call) => this.#call(call, signal, emit)));
    this.#state.paused = calls.filter(
      (_, index) => outcomes[index] && !("role" in outcomes[index]),
    );
    const pending: ApprovalRequest[] = [];
    for (const outcome of outcomes) {
      if ("role" in outcome) {
        const { role, ...result } = outcome;
        this.#state.messages.push(outcome);
        emit({ type: "result", ...result });
      } else {
        pending.push(outcome);
        emit({ type: "approval", request: outcome });
      }
    }
    return pending;
  }

  async #call(
    { id: callId, tool, args }: ToolCall,
    signal: AbortSignal | undefined,
    emit: Emit,
  ): Promise<ToolMessage | ApprovalRequest> {
    const { content, isError = false } = await this.#client.request(
      { method: "tools/call", params: { name: tool, arguments: args } },
      CallToolResultSchema,
      {
        signal,
        onprogress: ({ message = "" }) => emit({ type: "progress", callId, text: message }),
      },
    );
    const { guard, conversation = "", vars, approvals } = this.#options;
    if (isError && approvals === "pause") {
      const request = await guard
        ?.conversation(conversation, { vars })
        .pendingApproval({ tool, args });
      if (request) return { ...request, callId };
    }
    const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
    return { role: "tool", callId, tool, text, isError };
  }
}
