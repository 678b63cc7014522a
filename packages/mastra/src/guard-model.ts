import type { Reply, Run, ToolInfo } from "@chaincaps/core/kit";
import {
  guardStream,
  type PromptMessage,
  textFilters,
  type ToolCallPart,
  withHints,
  withTools,
} from "@chaincaps/reply/language-model";
import type { AgentTool, AgentTools } from "./agent-tools.ts";
import { withoutRequests } from "./approvals.ts";
import { type ClientTools, deniedToolName } from "./client-tools.ts";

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
  readonly run: Run;
  readonly clientTools: ClientTools;
  infoOf(name: string, tool: AgentTool): ToolInfo;
  beforeModel<Tool extends ToolInfo>(
    prompt: readonly PromptMessage[],
    tools: readonly Tool[],
  ): Promise<{ prompt: PromptMessage[]; offer: Tool[]; reply: Reply }>;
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
  const special = (params.tools ?? []).flatMap((sent) => {
    if (sent.type === "function") return [];
    // A provider's tool is sent under the provider's name for it.
    const [name, own] = Object.entries(tools).find(([, { id }]) => id === sent.id) ?? [sent.name];
    return {
      ...host.infoOf(name, own ?? {}),
      atProvider: !own?.execute,
      reportedAs: [sent.name],
      sent,
    };
  });
  const { prompt, offer, reply } = await host.beforeModel(withoutRequests(params.prompt), special);
  const offered = withTools(params, (sent) =>
    sent.type === "function"
      ? sent.name !== deniedToolName
      : offer.some((one) => one.sent === sent),
  );
  const identify = (name: string) => host.infoOf(name, tools[name] ?? {}).known ?? { tool: name };
  const result = await send(withHints({ ...offered, prompt }, host.run.hints, identify));
  const filterFor = textFilters(host.run, params);
  const checked = guardStream(result.stream, { reply, filterFor, signal: params.abortSignal });
  return Object.assign(result, { stream: checked.pipeThrough(gateCalls(tools, host)) });
}

/** Holds back all of a call for the client until it has been judged. */
function gateCalls(tools: AgentTools, host: ModelHost): TransformStream<StreamPart, StreamPart> {
  const { clientTools } = host;
  const held = new Map<string | undefined, StreamPart[]>();
  return new TransformStream({
    async transform(part, controller) {
      const forClient = clientTools.known.has(part.toolName ?? "");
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
