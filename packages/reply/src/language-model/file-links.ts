import type { Conversation } from "@chaincaps/core";
import type { PromptMessage, ResultPart } from "./parts.ts";
import { mapToolResults } from "./tool-results.ts";

const removed = {
  type: "text",
  text: "ChainCaps removed a file here: this conversation's data may not reach its URL.",
} as const;

/** A file URL in a tool result is fetched by the framework or the provider, so it is a write to it. */
export class FileLinks {
  readonly #conversation: Conversation;
  // Fetching a URL again tells its host nothing new.
  readonly #allowed = new Set<string>();

  constructor(conversation: Conversation) {
    this.#conversation = conversation;
  }

  /** The messages without the files that may not be fetched. */
  check<Messages extends readonly PromptMessage[]>(messages: Messages): Promise<Messages> {
    return mapToolResults(
      messages,
      (part) => itemsOf(part).some(urlOf),
      async (part) => ({
        ...part,
        output: { ...part.output, value: await this.checkItems(itemsOf(part)) },
      }),
    );
  }

  /** The same for the content of one result. */
  async checkItems<Item>(items: readonly Item[]): Promise<(Item | typeof removed)[]> {
    const kept = [];
    for (const item of items) kept.push((await this.#allows(item)) ? item : removed);
    return kept;
  }

  async #allows(item: unknown): Promise<boolean> {
    const url = urlOf(item);
    if (url === undefined || this.#allowed.has(url)) return true;
    const allowed = await this.#conversation.checkLink(url);
    if (allowed) this.#allowed.add(url);
    return allowed;
  }
}

function itemsOf({ output }: ResultPart): readonly unknown[] {
  return output.type === "content" && Array.isArray(output.value) ? output.value : [];
}

/** Where the formats of frameworks and providers keep a file's URL, itself or as `{ url }`. */
const urlKeys = ["url", "data", "image_url", "file_url", "source"];
const fileTypes = /image|file|media|audio|video|document|text-plain/;

function urlOf(item: unknown): string | undefined {
  const fields = (item ?? {}) as Record<string, unknown>;
  if (typeof fields.type !== "string" || !fileTypes.test(fields.type)) return undefined;
  for (const key of urlKeys) {
    const link = (fields[key] as { url?: unknown } | null | undefined)?.url ?? fields[key];
    const href = link instanceof URL ? link.href : link;
    if (typeof href === "string" && !href.startsWith("data:") && URL.canParse(href)) return href;
  }
  return undefined;
}
