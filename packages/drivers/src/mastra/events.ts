import { type AgentEvent, resultText } from "@chaincaps/testkit";
import type { ChunkType } from "@mastra/core/stream";

export function toEvent(chunk: ChunkType): AgentEvent | undefined {
  switch (chunk.type) {
    case "text-delta":
      return { type: "text", text: chunk.payload.text };
    case "tool-call": {
      const { toolCallId: id, toolName: tool, args = {} } = chunk.payload;
      return { type: "call", id, tool, args };
    }
    case "tool-output":
      return {
        type: "progress",
        callId: chunk.payload.toolCallId,
        text: resultText(chunk.payload.output),
      };
    case "tool-result": {
      const { toolCallId: callId, toolName: tool, result, isError = false } = chunk.payload;
      // Mastra answers invalid arguments with an ordinary result, though the tool never ran.
      const isInvalid =
        typeof result === "object" && result !== null && "validationErrors" in result;
      return {
        type: "result",
        callId,
        tool,
        text: resultText(result),
        isError: isError || isInvalid,
      };
    }
    case "tool-error": {
      const { toolCallId: callId, toolName: tool, error } = chunk.payload;
      const text = (error as Partial<Error>).message ?? resultText(error);
      return { type: "result", callId, tool, text, isError: true };
    }
    default:
      return undefined;
  }
}
