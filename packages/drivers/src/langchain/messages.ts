import { resultText, type Args, type Message } from "@chaincaps/testkit";
import {
  AIMessage,
  HumanMessage,
  SystemMessage,
  ToolMessage,
  type BaseMessage,
} from "@langchain/core/messages";

export function toLangChain(message: Message): BaseMessage {
  const content = message.text;
  if (message.role === "assistant") {
    const calls = message.calls.map(({ id, tool, args }) => ({ id, name: tool, args }));
    return new AIMessage({ content, tool_calls: calls });
  }
  if (message.role === "tool") {
    const status = message.isError ? "error" : "success";
    return new ToolMessage({ content, status, name: message.tool, tool_call_id: message.callId });
  }
  return message.role === "system" ? new SystemMessage(content) : new HumanMessage(content);
}

/** A reply in which the provider ran tools becomes the calls, their results, then the rest. */
export function fromLangChain(message: BaseMessage): Message[] {
  const { text } = message;
  if (ToolMessage.isInstance(message)) {
    const { tool_call_id: callId, name: tool = "", status } = message;
    return [{ role: "tool", callId, tool, text, isError: status === "error" }];
  }
  if (!AIMessage.isInstance(message)) {
    return [{ role: message.type === "system" ? "system" : "user", text }];
  }
  const blocks = typeof message.content === "string" ? [] : message.contentBlocks;
  const provided = blocks
    .filter((block) => block.type === "server_tool_call")
    .map(({ id = "", name, args }) => ({ id, tool: name, args: args as Args }));
  const results = blocks
    .filter((block) => block.type === "server_tool_call_result")
    .map(({ toolCallId: callId, output }): Message => {
      const tool = provided.find(({ id }) => id === callId)?.tool ?? "";
      return { role: "tool", callId, tool, text: resultText(output.result ?? output) };
    });
  const calls = (message.tool_calls ?? []).map(({ id = "", name, args }) => ({
    id,
    tool: name,
    args,
  }));
  return [{ role: "assistant", text, calls: [...provided, ...calls] }, ...results];
}
