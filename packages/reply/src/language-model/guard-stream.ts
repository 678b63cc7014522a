import type { Reply } from "@chaincaps/core/kit";
import type { ReplyFilter } from "../filter.ts";
import type { FilterFor } from "./guard-content.ts";
import type { ReplyPart, TextKind } from "./parts.ts";
import { addPart } from "./reply-parts.ts";

interface OpenText {
  readonly kind: TextKind;
  readonly id: string;
  readonly filter: ReplyFilter | undefined;
  written: string;
  shown: string;
  /** Provider metadata, kept until it is known whether the text changed. */
  readonly metadata: ReplyPart[];
}

interface StreamOptions {
  readonly reply: Reply;
  readonly filterFor: FilterFor;
  readonly signal: AbortSignal | undefined;
}

/** Passes a model's stream on with forbidden links defused, and records it before it ends. */
export function guardStream<Part extends { type: string }>(
  source: ReadableStream<Part>,
  { reply, filterFor, signal }: StreamOptions,
): ReadableStream<Part> {
  const reader = source.getReader();
  const open = new Map<string, OpenText>();

  function textFor(kind: TextKind, id: string): OpenText {
    const key = `${kind} ${id}`;
    const text = open.get(key) ?? {
      ...{ kind, id, filter: filterFor(kind) },
      ...{ written: "", shown: "", metadata: [] },
    };
    open.set(key, text);
    return text;
  }

  function show(text: OpenText, delta: string): ReplyPart[] {
    if (!delta) return [];
    text.shown += delta;
    reply.show(`${text.kind} ${text.id}`, text.shown);
    return [{ type: `${text.kind}-delta`, id: text.id, delta }];
  }

  async function close(text: OpenText): Promise<ReplyPart[]> {
    open.delete(`${text.kind} ${text.id}`);
    const rest = show(text, (await text.filter?.end()) ?? "");
    await reply.add({ type: "text", text: text.shown });
    return isStillSigned(text) ? [...rest, ...text.metadata] : rest;
  }

  async function finish(): Promise<ReplyPart[]> {
    signal?.removeEventListener("abort", onAbort);
    const rest = [];
    for (const text of [...open.values()]) rest.push(...(await close(text)));
    await reply.end();
    return rest;
  }

  async function pass(part: ReplyPart): Promise<ReplyPart[]> {
    switch (part.type) {
      case "text-delta":
      case "reasoning-delta": {
        const text = textFor(part.type === "text-delta" ? "text" : "reasoning", part.id);
        text.written += part.delta;
        if (part.providerMetadata) text.metadata.push({ ...part, delta: "" });
        return show(text, text.filter ? await text.filter.push(part.delta) : part.delta);
      }
      case "text-end":
      case "reasoning-end": {
        const text = textFor(part.type === "text-end" ? "text" : "reasoning", part.id);
        const rest = await close(text);
        return [...rest, isStillSigned(text) ? part : { type: part.type, id: part.id }];
      }
      case "finish":
        return [...(await finish()), part];
      case "error":
        await recordSoFar();
        return [part];
      default:
        await addPart(reply, part);
        return [part];
    }
  }

  /** If this fails, the stopped reply stays unrecorded, which only narrows the budget. */
  async function recordSoFar(): Promise<void> {
    await reply.end().catch(() => undefined);
  }

  const onAbort = () => void recordSoFar();
  signal?.addEventListener("abort", onAbort, { once: true });

  return new ReadableStream({
    async pull(controller) {
      try {
        for (;;) {
          const { done, value } = await reader.read();
          const parts = done ? await finish() : await pass(value as ReplyPart);
          for (const part of parts) controller.enqueue(part as Part);
          if (done) controller.close();
          if (done || parts.length > 0) return;
        }
      } catch (error) {
        await recordSoFar();
        await reader.cancel(error).catch(() => undefined);
        throw error;
      }
    },
    async cancel(reason) {
      await recordSoFar();
      await reader.cancel(reason);
    },
  });
}

/** Providers sign reasoning, and reject a history in which signed reasoning was changed. */
function isStillSigned({ kind, written, shown }: OpenText): boolean {
  return kind === "text" || written === shown;
}
