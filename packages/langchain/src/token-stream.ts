import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import type { ChatModelStreamEvent } from "@langchain/core/language_models/event";
import { AIMessageChunk, type ContentBlock } from "@langchain/core/messages";
import { ChatGenerationChunk } from "@langchain/core/outputs";
import { textOf } from "./history.ts";
import { replaceContent } from "./internals.ts";
import { BlockFilter, type NewFilter } from "./reply-text.ts";

type NewToken = CallbackManagerForLLMRun["handleLLMNewToken"];
type Send<Args extends unknown[]> = (...args: Args) => Promise<void>;

/** One of LangChain's two ways to stream a reply, with its text filtered. */
export interface FilteredStream<Args extends unknown[]> {
  readonly push: Send<Args>;
  end(): Promise<void>;
}

/** Blocks that clients render as Markdown. Each keeps its text under the name of its type. */
const prose = ["text", "reasoning", "thinking"];

/** A filter for each type of block, with the block that its last text belongs to. */
function channels(newFilter: NewFilter) {
  const open = new Map<string, { filter: BlockFilter; index: unknown }>();
  return {
    push(type: string, index: unknown, text: string): Promise<string> {
      const filter = open.get(type)?.filter ?? new BlockFilter(newFilter);
      open.set(type, { filter, index });
      return filter.push(index, text);
    },
    async end(): Promise<{ type: string; index: unknown; text: string }[]> {
      const rests = [];
      for (const [type, { filter, index }] of open) {
        rests.push({ type, index, text: await filter.end() });
      }
      open.clear();
      return rests.filter(({ text }) => text !== "");
    },
  };
}

function proseOf(block: ContentBlock): string | undefined {
  const text = block[block.type];
  return prose.includes(block.type) && typeof text === "string" ? text : undefined;
}

/** Filters `handleLLMNewToken`. Chunks are copied, as the model goes on to add up its own. */
export function filterTokens(
  newFilter: NewFilter,
  send: NewToken,
): FilteredStream<Parameters<NewToken>> {
  const filters = channels(newFilter);
  let last: { id: string | undefined; inBlocks: boolean } = { id: undefined, inBlocks: false };

  async function filterBlock(block: ContentBlock): Promise<ContentBlock> {
    const text = proseOf(block);
    if (text === undefined) return block;
    return { ...block, [block.type]: await filters.push(block.type, block.index, text) };
  }

  return {
    async push(token, position, runId, parentRunId, tags, fields) {
      const chunk = fields?.chunk;
      if (!chunk || !("message" in chunk)) {
        return send(await filters.push("text", undefined, token), position);
      }
      const original = chunk.message;
      let content: string | ContentBlock[] = [];
      if (typeof original.content !== "string") {
        for (const block of original.content) content.push(await filterBlock(block));
      } else
        content = original.content && (await filters.push("text", undefined, original.content));
      if (original.content.length > 0) last = { id: original.id, inBlocks: Array.isArray(content) };

      const message = Object.assign(new AIMessageChunk(""), original);
      replaceContent(message, content);
      const text = textOf(message);
      const { generationInfo } = chunk;
      const copy = new ChatGenerationChunk({ text, message, generationInfo });
      return send(text, position, runId, parentRunId, tags, { ...fields, chunk: copy });
    },
    async end() {
      for (const { type, index, text } of await filters.end()) {
        const content = type === "text" && !last.inBlocks ? text : [{ type, index, [type]: text }];
        const message = new AIMessageChunk({ content, id: last.id });
        const chunk = new ChatGenerationChunk({ text: message.text, message });
        await send(message.text, undefined, undefined, undefined, undefined, { chunk });
      }
    },
  };
}

/** Filters `handleChatModelStreamEvent`. A block of prose finishes once all its text is out. */
export function filterEvents(
  newFilter: NewFilter,
  send: Send<[ChatModelStreamEvent]>,
): FilteredStream<[ChatModelStreamEvent]> {
  const filters = channels(newFilter);
  const sent = new Map<number, string>();
  const streamed = new Set<number>();
  const unfinished = new Map<number, ContentBlock>();

  function note(index: number, text: string): string {
    sent.set(index, (sent.get(index) ?? "") + text);
    return text;
  }

  async function filter(type: string, index: number, text: string): Promise<string> {
    if (text !== "") streamed.add(index);
    return note(index, await filters.push(type, index, text));
  }

  async function sendDelta(type: string, index: number, text: string) {
    if (text === "") return;
    const delta =
      type === "text"
        ? ({ type: "text-delta", text } as const)
        : ({ type: "reasoning-delta", reasoning: text } as const);
    await send({ event: "content-block-delta", index, delta });
  }

  async function end() {
    for (const { type, index, text } of await filters.end()) {
      await sendDelta(type, index as number, note(index as number, text));
    }
    for (const [index, block] of unfinished) {
      const content = { ...block, [block.type]: sent.get(index) };
      await send({ event: "content-block-finish", index, content });
    }
    unfinished.clear();
  }

  async function push(event: ChatModelStreamEvent): Promise<void> {
    if (event.event === "message-finish") await end();
    if (!("index" in event)) return send(event);
    const { index } = event;
    if (event.event === "content-block-delta") {
      const { delta } = event;
      if (delta.type !== "text-delta" && delta.type !== "reasoning-delta") return send(event);
      const [type, text] = "text" in delta ? ["text", delta.text] : ["reasoning", delta.reasoning];
      return sendDelta(type, index, await filter(type, index, text));
    }
    const text = proseOf(event.content);
    if (text === undefined) return send(event);
    const type = event.content.type === "text" ? "text" : "reasoning";
    if (event.event === "content-block-start") {
      const content = { ...event.content, [event.content.type]: await filter(type, index, text) };
      return send({ ...event, content });
    }
    unfinished.set(index, event.content);
    if (!streamed.has(index)) await sendDelta(type, index, await filter(type, index, text));
  }

  return { push, end };
}
