import {
  type Args,
  type Message,
  resultText,
  type RunOptions,
  type ToolMessage,
} from "@chaincaps/testkit";
import type { ModelMessage, ToolResultPart } from "ai";

/** The SDK's messages in neutral form. Its prompts for a model have the same shape. */
export function fromSdkMessages(messages: readonly ModelMessage[]): Message[] {
  return messages.flatMap(({ role, content }): Message[] => {
    const parts =
      typeof content === "string" ? [{ type: "text", text: content } as const] : content;
    let text = "";
    const calls = [];
    const results = [];
    for (const part of parts) {
      if (part.type === "text") text += part.text;
      else if (part.type === "tool-result") results.push(fromResult(part));
      else if (part.type === "tool-call") {
        calls.push({ id: part.toolCallId, tool: part.toolName, args: part.input as Args });
      }
    }
    if (role === "tool") return results;
    return role === "assistant" ? [{ role, text, calls }, ...results] : [{ role, text }];
  });
}

function fromResult({ toolCallId, toolName, output }: ToolResultPart): ToolMessage {
  const denied = output.type === "execution-denied";
  return {
    role: "tool",
    callId: toolCallId,
    tool: toolName,
    text: denied ? (output.reason ?? "Denied.") : resultText(output.value),
    isError: denied || output.type.startsWith("error"),
  };
}

export function userMessage(text: string, { summary }: RunOptions): ModelMessage {
  // As `createSummaryMessage` marks it, which the SDK has only from 7.1.3.
  return { role: "user", content: text, ...(summary && { summary }) };
}

export function toSdkMessage(message: Message): ModelMessage {
  if (message.role === "tool") {
    const { callId: toolCallId, tool: toolName, text: value, isError } = message;
    const output = { type: isError ? "error-text" : "text", value } as const;
    return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName, output }] };
  }
  if (message.role !== "assistant") return { role: message.role, content: message.text };
  return {
    role: "assistant",
    content: [
      ...(message.text ? [{ type: "text", text: message.text } as const] : []),
      ...message.calls.map(
        ({ id, tool, args }) =>
          ({ type: "tool-call", toolCallId: id, toolName: tool, input: args }) as const,
      ),
    ],
  };
}
