import { pendingApprovals, resumeWith } from "@chaincaps/langchain";
import {
  resultText,
  type AgentEvent,
  type AgentSpec,
  type Args,
  type Driver,
  type Run,
  type RunOptions,
  type Session,
  type SessionOptions,
} from "@chaincaps/testkit";
import { AIMessage, HumanMessage, type BaseMessage } from "@langchain/core/messages";
import { tool as coreTool } from "@langchain/core/tools";
import { Command } from "@langchain/langgraph";
import { MiddlewareError, tool } from "langchain";
import { buildAgent, recursionLimit } from "./agent.ts";
import { loadCheckpoints, saveCheckpoints } from "./checkpoints.ts";
import { fromLangChain, toLangChain } from "./messages.ts";

interface ClientCall {
  readonly type?: string;
  readonly toolCall: { readonly name: string; readonly args: Args };
}

function eventsOf(message: BaseMessage, withText: boolean): AgentEvent[] {
  return fromLangChain(message).flatMap((part): AgentEvent[] => {
    if (part.role === "tool") {
      const { role, ...result } = part;
      return [{ type: "result", ...result }];
    }
    if (part.role !== "assistant") return [];
    const calls = part.calls.map((call): AgentEvent => ({ type: "call", ...call }));
    return withText && part.text ? [{ type: "text", text: part.text }, ...calls] : calls;
  });
}

function openSession(spec: AgentSpec, options: SessionOptions): Session {
  const checkpointer = loadCheckpoints(options.saved);
  const agent = buildAgent(spec, options, checkpointer);
  type Input = Parameters<typeof agent.invoke>[0];
  // One thread for all, so that saved state can be opened under any conversation.
  const thread = { configurable: { thread_id: "thread" }, recursionLimit: recursionLimit(spec) };
  let unsent = (options.history ?? []).map(toLangChain);

  async function stored(): Promise<BaseMessage[]> {
    const state = await agent.graph.getState(thread);
    return (state.values as { messages?: BaseMessage[] }).messages ?? [];
  }

  /** Runs the graph once, to its end or its next pause. */
  async function advance(input: Input, run: RunOptions, emit: Emit) {
    const config = { ...thread, signal: run.signal };
    if (!run.stream) {
      const result = await agent.invoke(input, config);
      emit.messages(result.messages);
      return result.__interrupt__ ?? [];
    }
    const interrupts: { id?: string; value?: unknown }[] = [];
    const streamMode = ["messages", "tools", "values", "updates"] as const;
    const stream = await agent.stream(input, { ...config, streamMode: [...streamMode] });
    for await (const [mode, data] of stream) {
      if (mode === "values") emit.messages((data as { messages?: BaseMessage[] }).messages ?? []);
      else if (mode === "updates") {
        interrupts.push(...((data as { __interrupt__?: typeof interrupts }).__interrupt__ ?? []));
      } else if (mode === "tools") {
        if (data.event !== "on_tool_event") continue;
        emit.event({
          type: "progress",
          callId: data.toolCallId ?? "",
          text: resultText(data.data),
        });
      } else {
        const [message, metadata] = data;
        const nested = String(metadata.langgraph_checkpoint_ns).includes("|");
        if (!nested && message.type === "ai" && message.text)
          emit.event({ type: "text", text: message.text });
      }
    }
    return interrupts;
  }

  async function run(first: Input, runOptions: RunOptions = {}): Promise<Run> {
    const events: AgentEvent[] = [];
    const seen = new Set([...(await stored()), ...unsent].map(({ id }) => id));
    unsent = [];
    let text = "";
    const emit: Emit = {
      event(event) {
        events.push(event);
        runOptions.onEvent?.(event);
      },
      messages(messages) {
        for (const message of messages.filter(({ id }) => !seen.has(id))) {
          seen.add(message.id);
          if (AIMessage.isInstance(message)) text = message.text;
          for (const event of eventsOf(message, !runOptions.stream)) emit.event(event);
        }
      },
    };

    for (let input = first; ;) {
      const interrupts = await advance(input, runOptions, emit).catch((error: unknown) => {
        throw MiddlewareError.isInstance(error) ? (error.cause ?? error) : error;
      });
      const results: Record<string, unknown> = {};
      for (const { id = "", value } of interrupts) {
        const { type, toolCall } = value as ClientCall;
        const tool = type === "tool" && spec.tools.find(({ name }) => name === toolCall.name);
        if (!tool || tool.type !== "client") continue;
        results[id] = resultText(await tool.run(toolCall.args, { signal: runOptions.signal }));
      }
      if (Object.keys(results).length === 0) {
        const pending = pendingApprovals({ __interrupt__: interrupts });
        for (const request of pending) emit.event({ type: "approval", request });
        return { text, events, pending };
      }
      input = new Command({ resume: results });
    }
  }

  return {
    send(text, runOptions) {
      for (const message of unsent) message._updateId(crypto.randomUUID());
      const mark = runOptions?.summary && { additional_kwargs: { lc_source: "summarization" } };
      const message = new HumanMessage({ content: text, ...mark });
      return run({ messages: [...unsent, message] }, runOptions);
    },
    resume: (answers, runOptions) => run(resumeWith(answers), runOptions),
    history: async () => [...(await stored()), ...unsent].flatMap(fromLangChain),
    save: () => Promise.resolve(saveCheckpoints(checkpointer)),
    close: () => Promise.resolve(),
  };
}

interface Emit {
  event(event: AgentEvent): void;
  /** Takes the whole history, and reports what is new in it. */
  messages(messages: readonly BaseMessage[]): void;
}

/**
 * Runs an agent on LangChain's `createAgent`.
 *
 * @example
 * const session = await langchainDriver.open(agent, { guard, conversation: "chat" });
 */
export const langchainDriver: Driver = {
  name: "langchain",
  // Until it had headless tools, `langchain` passed on the `tool` of its core.
  unsupported:
    tool === coreTool ? { "client-tools": "LangChain has headless tools from 1.3." } : {},
  open: (spec, options = {}) => Promise.resolve(openSession(spec, options)),
};
