import type { Reply, Run } from "@chaincaps/core/kit";
import { type ReplyFilter, replyFilter } from "../filter.ts";
import { jsonFilter } from "./json-filter.ts";
import type { ReplyPart, TextKind } from "./parts.ts";
import { addPart, isFromProvider } from "./reply-parts.ts";

export type FilterFor = (kind: TextKind) => ReplyFilter | undefined;

/** The filter for each text of the reply to one request. */
export function textFilters(
  { conversation, checksReply, renderer }: Run,
  { responseFormat }: { readonly responseFormat?: { readonly type: string } | undefined },
): FilterFor {
  const json = responseFormat?.type === "json";
  const newFilter = () => replyFilter(conversation, { renderer });
  return (kind) => {
    if (!checksReply) return undefined;
    return kind === "text" && json ? jsonFilter(newFilter) : newFilter();
  };
}

/** Defuses and records a reply that is not streamed. */
export async function guardContent<Part extends { type: string }>(
  given: readonly Part[],
  reply: Reply,
  filterFor: FilterFor,
): Promise<Part[]> {
  const parts = given as readonly ReplyPart[];
  // The order of the parts need not be the order in which the model saw and wrote them.
  for (const part of parts) if (isFromProvider(part)) await addPart(reply, part);
  const content: ReplyPart[] = [];
  for (const part of parts) {
    if (part.type !== "text" && part.type !== "reasoning") {
      if (!isFromProvider(part)) await addPart(reply, part);
      content.push(part);
      continue;
    }
    const filter = filterFor(part.type);
    const text = filter ? (await filter.push(part.text)) + (await filter.end()) : part.text;
    await reply.add({ type: "text", text });
    if (text === part.text) content.push(part);
    // Changed reasoning loses the provider's signature, which would no longer match.
    else content.push(part.type === "text" ? { ...part, text } : { type: "reasoning", text });
  }
  await reply.end();
  return content as Part[];
}
