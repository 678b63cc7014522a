import type { ModelMessage } from "ai";

interface Part {
  readonly type: string;
  readonly toolCallId?: string;
  readonly approvalId?: string;
  readonly providerExecuted?: boolean;
}

const partsOf = ({ content }: ModelMessage): readonly Part[] =>
  typeof content === "string" ? [] : content;

/**
 * The messages without the calls that Stop left with no result, and that the user has since written
 * past. The SDK would refuse such a history, and so every later request of the chat.
 */
export function withoutUnanswered(messages: ModelMessage[]): ModelMessage[] {
  const lastUser = messages.findLastIndex(({ role }) => role === "user");
  const open = new Map<string | undefined, Part[]>();
  for (const [at, message] of messages.entries()) {
    for (const part of partsOf(message)) {
      const { type, toolCallId: id, approvalId } = part;
      if (type === "tool-call" && !part.providerExecuted && at < lastUser) open.set(id, [part]);
      else if (type === "tool-result") open.delete(id);
      else if (type === "tool-approval-request") open.get(id)?.push(part);
      else if (type === "tool-approval-response")
        [...open.values()].find((all) => all.at(-1)?.approvalId === approvalId)?.push(part);
    }
  }
  const dropped = new Set([...open.values()].flat());
  return messages.flatMap((message) => {
    if (!partsOf(message).some((part) => dropped.has(part))) return message;
    const content = partsOf(message).filter((part) => !dropped.has(part));
    return content.length > 0 ? ({ ...message, content } as ModelMessage) : [];
  });
}
