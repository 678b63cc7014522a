import type { Reply } from "@chaincaps/core/kit";
import { fileMarker, type ReplyPart } from "./parts.ts";

/** A call's arguments, or undefined if they are no JSON. */
export function parseInput(input: string): unknown {
  try {
    return JSON.parse(input.trim() || "{}");
  } catch {
    return undefined;
  }
}

/** Whether a part tells of data that the provider gave the model in the middle of its reply. */
export function isFromProvider(part: ReplyPart): boolean {
  if (part.type === "tool-call") return part.providerExecuted === true;
  return part.type === "tool-result" || part.type === "source";
}

/** Tells the kit of a part that is no text. */
export async function addPart(reply: Reply, part: ReplyPart): Promise<void> {
  if (part.type === "tool-call") {
    const { toolCallId: id, toolName: tool, input } = part;
    if (!part.providerExecuted) return reply.add({ type: "call", id, tool });
    await reply.add({ type: "provider-call", id, args: parseInput(input) });
  } else if (part.type === "tool-result") {
    const { toolCallId: id, toolName: tool, result, preliminary: partial } = part;
    const outcome = part.isError ? { error: result, partial } : { result, partial };
    await reply.add({ type: "provider-result", id, tool, outcome });
  } else if (part.type === "source") {
    const isPage = part.sourceType === "url";
    await reply.add(isPage ? { type: "citation", url: part.url } : { type: "provider-trace" });
  } else if (part.type === "file" || part.type === "reasoning-file" || part.type === "custom") {
    await reply.add({ type: "text", text: fileMarker });
  }
}
