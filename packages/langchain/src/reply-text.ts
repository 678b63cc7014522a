import { argumentsOf, toJsonSchema } from "@chaincaps/core/engine";
import type { Run } from "@chaincaps/core/kit";
import { replyFilter, type ReplyConversation, type ReplyFilter } from "@chaincaps/reply";
import { fieldFilter, jsonFilter } from "@chaincaps/reply/language-model";
import type { BaseMessage } from "@langchain/core/messages";
import { textOf } from "./history.ts";
import { replaceContent } from "./internals.ts";

export type NewFilter = () => ReplyFilter;

/** A reply passes as tokens and again whole. Its filters make one decision of each link in it. */
export function filtersFor({ conversation, renderer }: Run): NewFilter {
  const judged = new Map<string, Promise<boolean>>();
  const once: ReplyConversation = {
    expand: (text) => conversation.expand(text),
    checkLink(url, options) {
      const key = JSON.stringify([url, options]);
      const allowed = judged.get(key) ?? conversation.checkLink(url, options);
      judged.set(key, allowed);
      return allowed;
    },
  };
  return () => replyFilter(once, { renderer });
}

/** Filters text that comes in blocks, which some clients render one by one and others joined. */
export class BlockFilter {
  readonly #newFilter: NewFilter;
  readonly #joined: ReplyFilter;
  #block: { readonly index: unknown; readonly filter: ReplyFilter } | undefined;

  constructor(newFilter: NewFilter) {
    this.#newFilter = newFilter;
    this.#joined = newFilter();
  }

  async push(index: unknown, text: string): Promise<string> {
    let rest = "";
    if (!this.#block || this.#block.index !== index) {
      rest = (await this.#block?.filter.end()) ?? "";
      this.#block = { index, filter: this.#newFilter() };
    }
    return this.#joined.push(rest + (await this.#block.filter.push(text)));
  }

  async end(): Promise<string> {
    const rest = await this.#joined.push((await this.#block?.filter.end()) ?? "");
    return rest + (await this.#joined.end());
  }
}

/** Defuses forbidden links in a message, in place, since LangChain holds it in several spots. */
export async function defuse(newFilter: NewFilter, message: BaseMessage): Promise<void> {
  const { content } = message;
  const blocks = typeof content === "string" ? [{ type: "text", text: content }] : content;
  const texts = blocks.map((block) =>
    block.type === "text" && typeof block.text === "string" ? block.text : undefined,
  );
  const filter = new BlockFilter(newFilter);
  const last = texts.findLastIndex((text) => text !== undefined);
  const safe: (string | undefined)[] = [];
  for (const [index, text] of texts.entries()) {
    const shown = text === undefined ? text : await filter.push(index, text);
    safe.push(index === last ? `${shown ?? ""}${await filter.end()}` : shown);
  }
  if (safe.join("") === texts.join("")) return;
  const defused =
    typeof content === "string"
      ? safe.join("")
      : content.map((block, at) => (safe[at] === undefined ? block : { ...block, text: safe[at] }));
  replaceContent(message, defused);
}

async function filtered(filter: ReplyFilter, text: string): Promise<string> {
  return (await filter.push(text)) + (await filter.end());
}

/** Defuses a reply that LangChain is about to parse as structured output. Says whether it was JSON. */
export async function defuseJson(newFilter: NewFilter, message: BaseMessage) {
  const { content } = message;
  const blocks = typeof content === "string" ? [] : content.filter(({ type }) => type === "text");
  const text = textOf(message);
  if (blocks.length > 1 || !text.trimStart().startsWith("{")) return false;
  const safe = await filtered(jsonFilter(newFilter), text);
  const inBlocks = (all: Exclude<typeof content, string>) =>
    all.map((block) => (block.type === "text" ? { ...block, text: safe } : block));
  if (safe !== text)
    replaceContent(message, typeof content === "string" ? safe : inBlocks(content));
  return true;
}

/** The names of the fields that a response format declares to be URLs. */
export function urlFields(responseFormat: unknown): Set<string> {
  const fields = [responseFormat].flat().flatMap((format) => {
    const { schema = format } = Object(format) as { schema?: unknown };
    return argumentsOf({ inputSchema: toJsonSchema(schema) });
  });
  return new Set(fields.flatMap(({ name, format }) => (format === "uri" ? name : [])));
}

/** A copy of plain data with forbidden links defused in each string. Those of `urls` stay URLs. */
export async function defuseStrings(
  newFilter: NewFilter,
  data: unknown,
  urls: ReadonlySet<string>,
  name = "",
): Promise<unknown> {
  const inner = (value: unknown, key = name) => defuseStrings(newFilter, value, urls, key);
  if (typeof data === "string") {
    const filter = newFilter();
    return filtered(urls.has(name) ? fieldFilter(filter) : filter, data);
  }
  if (Array.isArray(data)) return Promise.all(data.map((item) => inner(item)));
  if (!data || Object.getPrototypeOf(data) !== Object.prototype) return data;
  const entries = Object.entries(data).map(async ([key, value]) => [
    await inner(key, ""),
    await inner(value, key),
  ]);
  return Object.fromEntries((await Promise.all(entries)) as [string, unknown][]);
}
