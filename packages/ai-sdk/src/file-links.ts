import type { Conversation } from "@chaincaps/core";
import type { ModelMessage, ToolResultPart } from "ai";
import { mapToolResults } from "./tool-results.ts";

type Item = Extract<ToolResultPart["output"], { type: "content" }>["value"][number];

const removed = {
  type: "text",
  text: "ChainCaps removed a file here: this conversation's data may not reach its URL.",
} as const;

/** A file URL in a tool result is fetched by the SDK or the provider, so it is a write to that URL. */
export class FileLinks {
  readonly #conversation: Conversation;
  // Fetching a URL again tells its host nothing new.
  readonly #allowed = new Set<string>();

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
  }

  check(messages: ModelMessage[]): Promise<ModelMessage[]> {
    return mapToolResults(
      messages,
      ({ output }) => output.type === "content" && output.value.some(urlOf),
      async (part) => {
        if (part.output.type !== "content") return part;
        const value = [];
        for (const item of part.output.value)
          value.push((await this.#allows(item)) ? item : removed);
        return { ...part, output: { ...part.output, value } };
      },
    );
  }

  async #allows(item: Item): Promise<boolean> {
    const url = urlOf(item);
    if (url === undefined || this.#allowed.has(url)) return true;
    const allowed = await this.#conversation.checkLink(url);
    if (allowed) this.#allowed.add(url);
    return allowed;
  }
}

function urlOf(item: Item): string | undefined {
  const { url, data } = item as { url?: unknown; data?: unknown };
  const link = url ?? (data as { url?: unknown } | undefined)?.url ?? data;
  const href = link instanceof URL ? link.href : link;
  if (typeof href !== "string" || href.startsWith("data:")) return undefined;
  return URL.canParse(href) ? href : undefined;
}
