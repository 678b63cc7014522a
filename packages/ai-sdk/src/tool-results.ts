import type { ModelMessage, ToolResultPart } from "ai";

/** Replaces the selected tool results. Returns `messages` itself if it selects none. */
export async function mapToolResults(
  messages: ModelMessage[],
  select: (part: ToolResultPart) => boolean,
  replace: (part: ToolResultPart) => Promise<ToolResultPart>,
): Promise<ModelMessage[]> {
  const selected = (part: { type: string }): part is ToolResultPart =>
    part.type === "tool-result" && select(part as ToolResultPart);
  let mapped = messages;
  for (const [index, message] of messages.entries()) {
    if (typeof message.content === "string" || !message.content.some(selected)) continue;
    const content = [];
    for (const part of message.content) content.push(selected(part) ? await replace(part) : part);
    mapped = mapped.with(index, { ...message, content } as ModelMessage);
  }
  return mapped;
}
