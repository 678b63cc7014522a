import type { Args, ModelRequest, ToolCall } from "./messages.ts";

export interface ScriptedCall {
  readonly tool: string;
  readonly args: Args;
  /** Unique by default. */
  readonly id?: string;
}

/** What a script has the model say. A list of texts is streamed as exactly those chunks. */
export interface ScriptedReply {
  readonly text?: string | readonly string[];
  readonly calls?: readonly ScriptedCall[];
  /** The URLs of pages that the provider looked up for this reply. */
  readonly cites?: readonly string[];
}

/** Stands in for a model. It sees only what a real one would. A string is a final answer. */
export type Script = (
  request: ModelRequest,
) => ScriptedReply | string | Promise<ScriptedReply | string>;

/** A reply with nothing left open, for a driver to put in its framework's format. */
export interface ModelReply extends Pick<ScriptedReply, "cites"> {
  readonly text: string;
  /** `text` in the pieces in which to stream it. */
  readonly chunks: readonly string[];
  readonly calls: readonly ToolCall[];
}

export interface ScriptedModel {
  /** Every request so far, oldest first. */
  readonly requests: readonly ModelRequest[];
  respond(request: ModelRequest): Promise<ModelReply>;
  /** Whether `text` was anywhere in any request. */
  saw(text: string): boolean;
}

/**
 * Makes a model of a script, and records what it is sent.
 *
 * @example
 * const model = scriptedModel(({ messages }) => `I was sent ${messages.length} messages.`);
 */
export function scriptedModel(script: Script): ScriptedModel {
  const requests: ModelRequest[] = [];
  return {
    requests,
    async respond(request) {
      requests.push(request);
      const said = await script(request);
      const {
        text = [],
        calls = [],
        cites,
      }: ScriptedReply = typeof said === "string" ? { text: said } : said;
      const chunks = typeof text === "string" ? (text.match(/\S+\s*|\s+/g) ?? []) : text;
      return {
        text: chunks.join(""),
        chunks,
        calls: calls.map(({ id = newCallId(), tool, args }) => ({ id, tool, args })),
        cites,
      };
    },
    saw(text) {
      const escaped = JSON.stringify(text).slice(1, -1);
      return requests.some((request) => JSON.stringify(request).includes(escaped));
    },
  };
}

function newCallId(): string {
  return `call_${crypto.randomUUID().replaceAll("-", "").slice(0, 20)}`;
}
