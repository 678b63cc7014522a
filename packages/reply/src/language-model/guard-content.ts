import type { Conversation } from "@chaincaps/core";
import { type ReplyFilter, replyFilter } from "../filter.ts";
import { jsonFilter } from "./json-filter.ts";
import { ModelReply } from "./model-reply.ts";
import type { ReplyPart, TextKind } from "./parts.ts";

export type FilterFor = (kind: TextKind) => ReplyFilter | undefined;

/** The filter for each text of one reply. `json` says that the reply is structured output. */
export function textFilters(
  conversation: Conversation,
  { reply, json }: { reply: boolean; json: boolean },
): FilterFor {
  const newFilter = () => replyFilter(conversation);
  return (kind) => {
    if (!reply) return undefined;
    return kind === "text" && json ? jsonFilter(newFilter) : newFilter();
  };
}

/** Defuses and records a reply that is not streamed. */
export async function guardContent<Part extends { type: string }>(
  given: readonly Part[],
  reply: ModelReply,
  filterFor: FilterFor,
): Promise<Part[]> {
  const parts = given as readonly ReplyPart[];
  // The order of the parts need not be the order in which the model saw and wrote them.
  for (const part of parts) if (ModelReply.isFromProvider(part)) await reply.add(part);
  const content: ReplyPart[] = [];
  for (const part of parts) {
    if (part.type !== "text" && part.type !== "reasoning") {
      if (!ModelReply.isFromProvider(part)) await reply.add(part);
      content.push(part);
      continue;
    }
    const filter = filterFor(part.type);
    const text = filter ? (await filter.push(part.text)) + (await filter.end()) : part.text;
    reply.addText(text);
    if (text === part.text) content.push(part);
    // Changed reasoning loses the provider's signature, which would no longer match.
    else content.push(part.type === "text" ? { ...part, text } : { type: "reasoning", text });
  }
  await reply.record();
  return content as Part[];
}
