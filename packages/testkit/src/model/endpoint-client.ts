import type { Endpoint } from "../agent.ts";
import { fromWireCall, toWireCall, type WireCall } from "../servers/openai-server.ts";
import type { Message, ModelRequest } from "./messages.ts";
import type { ModelReply } from "./scripted-model.ts";

interface Completion {
  readonly choices?: readonly {
    readonly message: { readonly content?: string | null; readonly tool_calls?: WireCall[] | null };
  }[];
}

/**
 * Asks an OpenAI-compatible endpoint for one reply, for agent loops that have no framework.
 *
 * @example
 * const { text } = await askEndpoint(endpoint, { messages: [{ role: "user", text: "Hi" }], tools: [] });
 */
export async function askEndpoint(
  { baseURL, apiKey, model }: Endpoint,
  request: ModelRequest,
  signal?: AbortSignal,
): Promise<ModelReply> {
  const tools = request.tools.map(({ name, description, inputSchema }) => ({
    type: "function",
    function: { name, description, parameters: inputSchema },
  }));
  const response = await fetch(`${baseURL.replace(/\/$/, "")}/chat/completions`, {
    method: "POST",
    headers: { authorization: `Bearer ${apiKey}`, "content-type": "application/json" },
    body: JSON.stringify({
      model,
      messages: request.messages.map(toWire),
      ...(tools.length > 0 && { tools }),
    }),
    signal,
  });
  if (!response.ok) throw new Error(`The model endpoint answered ${response.status}.`);
  const message = ((await response.json()) as Completion).choices?.[0]?.message;
  if (!message) throw new Error("The model endpoint sent no completion.");
  const text = message.content ?? "";
  return { text, chunks: text ? [text] : [], calls: (message.tool_calls ?? []).map(fromWireCall) };
}

function toWire(message: Message): object {
  const { role, text: content } = message;
  if (message.role === "tool") return { role, content, tool_call_id: message.callId };
  if (message.role !== "assistant" || message.calls.length === 0) return { role, content };
  return { role, content, tool_calls: message.calls.map(toWireCall) };
}
