import type { PromptMessage, ResultPart } from "./parts.ts";

interface CallPart {
  readonly type: string;
  readonly toolCallId?: string;
  readonly input?: unknown;
  readonly providerMetadata?: object | undefined;
  readonly providerOptions?: { readonly chaincaps?: { readonly client?: unknown } };
}

/**
 * Marks a call that the client will run. The history keeps its real result even if the model got a
 * substitute, so later runs must know it for a client's, also those that lack the tool.
 */
export function asClientCall<Part extends CallPart>(part: Part): Part {
  return { ...part, providerMetadata: { ...part.providerMetadata, chaincaps: { client: true } } };
}

/** The results that came from a client, each with the input of its call. */
export function clientResults(
  messages: readonly PromptMessage[],
  clientTools: ReadonlySet<string>,
): Map<ResultPart, unknown> {
  const calls = new Map<string | undefined, CallPart>();
  const results = new Map<ResultPart, unknown>();
  for (const { content } of messages) {
    for (const part of typeof content === "string" ? [] : content) {
      if (part.type === "tool-call") calls.set(part.toolCallId, part);
      if (part.type !== "tool-result") continue;
      const [result, call] = [part as ResultPart, calls.get(part.toolCallId)];
      if (clientTools.has(result.toolName) || call?.providerOptions?.chaincaps?.client === true) {
        results.set(result, call?.input);
      }
    }
  }
  return results;
}
