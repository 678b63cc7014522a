import type { PromptMessage, ResultPart } from "./parts.ts";

/** Replaces the selected tool results. Returns `messages` itself if it selects none. */
export async function mapToolResults<Messages extends readonly PromptMessage[]>(
  messages: Messages,
  select: (part: ResultPart) => boolean,
  replace: (part: ResultPart) => Promise<ResultPart>,
): Promise<Messages> {
  const selected = (part: { type: string }): part is ResultPart =>
    part.type === "tool-result" && select(part as ResultPart);
  let mapped: readonly PromptMessage[] = messages;
  for (const [index, message] of messages.entries()) {
    if (typeof message.content === "string" || !message.content.some(selected)) continue;
    const content = [];
    for (const part of message.content) content.push(selected(part) ? await replace(part) : part);
    mapped = mapped.with(index, { ...message, content });
  }
  return mapped as Messages;
}
