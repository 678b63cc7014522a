import { isList, isRecord, parseStructure } from "../text/values.ts";

interface Blocks {
  readonly blocks: readonly unknown[];
  readonly structured: unknown;
}

const blockTypes = new Set<unknown>(["text", "image", "audio", "resource", "resource_link"]);
const envelopeKeys = new Set(["content", "structuredContent", "isError", "_meta", "resultType"]);

function textOf(block: unknown): string | undefined {
  const isText = isRecord(block) && block.type === "text" && typeof block.text === "string";
  return isText ? (block.text as string) : undefined;
}

function isBlock(value: unknown): boolean {
  return isRecord(value) && blockTypes.has(value.type);
}

function isBareTextBlock(value: unknown): boolean {
  const keys = textOf(value) === undefined ? undefined : Object.keys(value as object);
  return keys?.every((key) => ["type", "text", "annotations", "_meta"].includes(key)) ?? false;
}

/** The content of an MCP result or a list of text blocks; undefined for a record that resembles one. */
function blocksOf(result: unknown): Blocks | undefined {
  if (isList(result)) {
    const all = result.length > 0 && result.every(isBareTextBlock);
    return all ? { blocks: result, structured: undefined } : undefined;
  }
  if (!isRecord(result)) return undefined;
  if (isBareTextBlock(result)) return { blocks: [result], structured: undefined };
  const { content = [], structuredContent: structured } = result;
  if (!isList(content) || !content.every(isBlock)) return undefined;
  const isEnvelope =
    structured !== undefined ||
    ("content" in result && Object.keys(result).every((key) => envelopeKeys.has(key)));
  return isEnvelope ? { blocks: content, structured } : undefined;
}

export function isErrorResult(result: unknown): boolean {
  return isRecord(result) && result.isError === true;
}

/** Each structure that the model could read in a result. Prose counts where there is no other. */
function viewsOf(result: unknown): unknown[] {
  if (typeof result === "string") return [parseStructure(result) ?? result];
  const content = blocksOf(result);
  if (content === undefined) return [result];
  const views = content.blocks.map((block) => {
    const text = textOf(block);
    return text === undefined ? block : (parseStructure(text) ?? text);
  });
  const { structured } = content;
  if (structured === undefined) return views;
  // Servers wrap a list or a text in one key, because structured content had to be an object.
  const keys = isRecord(structured) ? Object.keys(structured) : [];
  const wraps = keys.length === 1 && (keys[0] === "result" || keys[0] === "content");
  const others = views.filter((view) => typeof view !== "string");
  return wraps && others.length > 0 ? views : [structured, ...others];
}

/** The items of a result, which `{result.x}` reads one by one. */
export function itemsOf(result: unknown): unknown[] {
  return viewsOf(result).flatMap((view) => view);
}

/** A result as the text that a handle stands for, and the structure in which its fields are found. */
export function flatten(result: unknown): { text: string; data?: unknown } {
  if (typeof result === "string") return { text: result };
  if (result instanceof Error) return { text: result.message };
  const content = blocksOf(result);
  if (content === undefined) return { text: jsonText(result) };
  const { blocks, structured } = content;
  if (blocks.length === 0) return { text: jsonText(structured) };
  const text = blocks.map((block) => textOf(block) ?? jsonText(block)).join("\n");
  return { text, data: parseStructure(text) ? undefined : structured };
}

export function jsonText(value: unknown): string {
  if (value === undefined) return "";
  return JSON.stringify(value, (_, part: unknown) => (typeof part === "bigint" ? `${part}` : part));
}
