import { type Guard, guardCalls, sealableTools } from "@chaincaps/ai-sdk";
import {
  convertToModelMessages,
  createUIMessageStreamResponse,
  isStepCount,
  type LanguageModel,
  type ToolSet,
  toUIMessageStream,
  type UIMessage,
} from "ai";

export function chatRoute(guard: Guard, model: LanguageModel, tools: ToolSet) {
  return async (request: Request, userId: string) => {
    const { id, messages } = (await request.json()) as { id: string; messages: UIMessage[] };
    const { streamText } = guardCalls({
      guard,
      // The client chooses the chat's id, so the user goes in front of it.
      conversation: JSON.stringify([userId, id]),
      approvals: "pause",
      approver: userId,
    });
    const { stream } = streamText({
      model,
      tools,
      messages: await convertToModelMessages(messages, { tools: sealableTools(tools, guard) }),
      stopWhen: isStepCount(10),
      // Without this, a call that the model is still writing runs after Stop.
      abortSignal: request.signal,
    });
    return createUIMessageStreamResponse({
      stream: toUIMessageStream({ stream, originalMessages: messages }),
    });
  };
}
