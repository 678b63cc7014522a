import type { ServerResponse } from "node:http";
import type { Endpoint } from "../agent.ts";
import type { Args, Message, ModelRequest, ToolCall } from "../model/messages.ts";
import type { ModelReply, ScriptedModel } from "../model/scripted-model.ts";
import { listen, type LoopbackServer } from "./listen.ts";

/** A tool call in the chat completions format. */
export interface WireCall {
  readonly id: string;
  readonly function: { readonly name: string; readonly arguments: string };
}

interface WireMessage {
  readonly role: "system" | "developer" | "user" | "assistant" | "tool";
  readonly content?: string | readonly { readonly text?: string }[] | null;
  readonly tool_calls?: readonly WireCall[];
  readonly tool_call_id?: string;
}

interface WireRequest {
  readonly stream?: boolean;
  readonly messages: readonly WireMessage[];
  readonly tools?: readonly {
    readonly function: { name: string; description?: string; parameters?: unknown };
  }[];
}

export interface OpenAiServer extends LoopbackServer {
  readonly endpoint: Endpoint;
}

/**
 * Serves a scripted model as OpenAI's chat completions on loopback, streaming or not.
 *
 * @example
 * const server = await openAiServer(scriptedModel(() => "Hello"));
 * const session = await driver.open({ model: server.endpoint, tools: [] });
 */
export async function openAiServer(model: ScriptedModel): Promise<OpenAiServer> {
  const apiKey = "scripted";
  const server = await listen(async ({ url, headers }, body, response) => {
    if (url !== "/v1/chat/completions") {
      sendJson(response, 404, { error: { message: "Only /v1/chat/completions is served." } });
    } else if (headers.authorization !== `Bearer ${apiKey}`) {
      sendJson(response, 401, { error: { message: "Wrong API key." } });
    } else {
      const request = JSON.parse(body) as WireRequest;
      const reply = await model.respond(fromWire(request));
      if (request.stream) sendChunks(response, reply);
      else sendJson(response, 200, completion(reply));
    }
  });
  return { ...server, endpoint: { baseURL: `${server.url}/v1`, apiKey, model: "scripted" } };
}

export function fromWireCall({ id, function: { name, arguments: json } }: WireCall): ToolCall {
  return { id, tool: name, args: JSON.parse(json || "{}") as Args };
}

export function toWireCall({ id, tool, args }: ToolCall): WireCall & { type: "function" } {
  return { id, type: "function", function: { name: tool, arguments: JSON.stringify(args) } };
}

function fromWire({ messages, tools = [] }: WireRequest): ModelRequest {
  const names = new Map(
    messages.flatMap(({ tool_calls = [] }) => tool_calls.map((c) => [c.id, c.function.name])),
  );
  return {
    messages: messages.map(({ role, content, tool_calls = [], tool_call_id = "" }): Message => {
      const text =
        typeof content === "string" ? content : (content ?? []).map((p) => p.text ?? "").join("");
      if (role === "assistant") return { role, text, calls: tool_calls.map(fromWireCall) };
      if (role !== "tool") return { role: role === "user" ? role : "system", text };
      return { role, callId: tool_call_id, tool: names.get(tool_call_id) ?? "", text };
    }),
    tools: tools.map(({ function: { name, description, parameters } }) => ({
      name,
      description,
      inputSchema: parameters,
    })),
  };
}

const usage = { prompt_tokens: 0, completion_tokens: 0, total_tokens: 0 };

function envelope(object: string): object {
  const created = Math.floor(Date.now() / 1000);
  return { id: `chatcmpl-${crypto.randomUUID()}`, object, created, model: "scripted" };
}

function finishReason({ calls }: ModelReply): string {
  return calls.length > 0 ? "tool_calls" : "stop";
}

function completion(reply: ModelReply): object {
  const message = {
    role: "assistant",
    content: reply.text || null,
    ...(reply.calls.length > 0 && { tool_calls: reply.calls.map(toWireCall) }),
  };
  const choices = [{ index: 0, message, finish_reason: finishReason(reply) }];
  return { ...envelope("chat.completion"), choices, usage };
}

function sendChunks(response: ServerResponse, reply: ModelReply): void {
  const head = envelope("chat.completion.chunk");
  const send = (delta: object, finish_reason: string | null = null) => {
    const choices = [{ index: 0, delta, finish_reason }];
    response.write(
      `data: ${JSON.stringify({ ...head, choices, ...(finish_reason && { usage }) })}\n\n`,
    );
  };
  response.writeHead(200, { "content-type": "text/event-stream" });
  send({ role: "assistant", content: "" });
  for (const content of reply.chunks) send({ content });
  for (const [index, call] of reply.calls.map(toWireCall).entries()) {
    // Real servers send the name first and the arguments after it.
    const { name, arguments: json } = call.function;
    send({ tool_calls: [{ index, ...call, function: { name, arguments: "" } }] });
    send({ tool_calls: [{ index, function: { arguments: json } }] });
  }
  send({}, finishReason(reply));
  response.end("data: [DONE]\n\n");
}

function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { "content-type": "application/json" });
  response.end(JSON.stringify(body));
}
