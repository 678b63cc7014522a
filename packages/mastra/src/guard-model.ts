import type { Conversation, Turn } from "@chaincaps/core";
import {
  type FileLinks,
  guardStream,
  ModelReply,
  type PromptMessage,
  textFilters,
  type ToolCallPart,
} from "@chaincaps/reply/language-model";
import type { AgentTool, AgentTools } from "./agent-tools.ts";
import { withoutRequests } from "./approvals.ts";
import { type ClientTools, deniedToolName } from "./client-tools.ts";
import type { AgentOptions } from "./options.ts";

interface ModelParams {
  readonly prompt: readonly PromptMessage[];
  readonly tools?: readonly { type: string; name: string; id?: string }[] | undefined;
  readonly toolChoice?: { type: string; toolName?: string } | undefined;
  readonly responseFormat?: { type: string } | undefined;
  readonly abortSignal?: AbortSignal | undefined;
}

interface StreamPart {
  readonly type: string;
  readonly id?: string;
  readonly toolName?: string;
}

/** Mastra's models answer with a stream from both of their methods, and it reads only that. */
type Request = (params: ModelParams) => Promise<{ stream: ReadableStream<StreamPart> }>;

/** What a run tells the model of one of its steps. */
export interface ModelHost {
  readonly options: AgentOptions;
  readonly conversation: Conversation;
  readonly clientTools: ClientTools;
  readonly fileLinks: FileLinks;
  readonly providerInputs: Map<string, string>;
  beginTurn(prompt: readonly PromptMessage[]): Promise<Turn>;
  labelSaved(): Promise<void>;
  /** Notes a call that Mastra will run or answer itself. */
  expect(call: ToolCallPart, tool: AgentTool | undefined): Promise<void>;
}

/** The same model, but its prompt is audited and its reply is checked, after every processor. */
export function guardModel<Model extends object>(
  model: Model,
  tools: AgentTools,
  host: () => ModelHost,
) {
  // A proxy keeps the class, so that Mastra does not adapt the model a second time.
  return new Proxy(model, {
    get(target, key) {
      const member: unknown = Reflect.get(target, key);
      if (typeof member !== "function" || key === "constructor") return member;
      const method = member.bind(target) as Request;
      if (key !== "doGenerate" && key !== "doStream") return method;
      return (params: ModelParams) => request(method, params, tools, host());
    },
  });
}

async function request(send: Request, params: ModelParams, tools: AgentTools, host: ModelHost) {
  const { conversation, options } = host;
  const labelled = await host.clientTools.label(withoutRequests(params.prompt));
  const turn = await host.beginTurn(labelled);
  const prompt = await host.fileLinks.check(labelled);
  const result = await send({ ...params, prompt, ...(await offered(params, tools, host)) });
  const checked = guardStream(result.stream, {
    reply: new ModelReply(conversation, turn, host.providerInputs),
    filterFor: textFilters(conversation, {
      reply: options.reply ?? true,
      json: params.responseFormat?.type === "json",
    }),
    signal: params.abortSignal,
  });
  return Object.assign(result, { stream: checked.pipeThrough(gateCalls(tools, host)) });
}

/** A provider runs its tools out of our sight, so the verdict must come before the request. */
async function offered(params: ModelParams, tools: AgentTools, host: ModelHost) {
  const { guard, providerTools } = host.options;
  const kept = [];
  for (const tool of params.tools ?? []) {
    if (tool.name === deniedToolName) continue;
    if (tool.type !== "function" && guard.mode !== "shadow") {
      const [name = tool.name, own] =
        Object.entries(tools).find(([, { id }]) => id === tool.id) ?? [];
      const allowed = async () =>
        (await host.conversation.check({ tool: name, args: {} })).verdict === "allow";
      if (!own?.execute && !(providerTools && (await allowed()))) continue;
    }
    kept.push(tool);
  }
  if (kept.length === (params.tools?.length ?? 0)) return {};
  if (kept.length === 0) return { tools: undefined, toolChoice: undefined };
  const forced = params.toolChoice?.toolName;
  const lost = forced !== undefined && !kept.some(({ name }) => name === forced);
  return { tools: kept, toolChoice: lost ? { type: "none" } : params.toolChoice };
}

/** Holds back all of a call for the client until it has been judged. */
function gateCalls(tools: AgentTools, host: ModelHost): TransformStream<StreamPart, StreamPart> {
  const { clientTools } = host;
  const held = new Map<string | undefined, StreamPart[]>();
  return new TransformStream({
    async transform(part, controller) {
      const forClient = clientTools.names.has(part.toolName ?? "");
      if (part.type === "tool-input-start" && forClient) held.set(part.id, []);
      const input = part.type.startsWith("tool-input-") ? held.get(part.id) : undefined;
      if (input) return void input.push(part);
      if (part.type === "tool-result" || part.type === "source") await host.labelSaved();
      if (part.type !== "tool-call") return controller.enqueue(part);

      const call = part as ToolCallPart;
      const passed = forClient ? await clientTools.admit(call) : call;
      if (!forClient && !call.providerExecuted) await host.expect(call, tools[call.toolName]);
      const earlier = passed.toolName === call.toolName ? held.get(call.toolCallId) : undefined;
      for (const next of [...(earlier ?? []), passed]) controller.enqueue(next);
    },
  });
}
