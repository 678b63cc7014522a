// What we read of the AI SDK's provider protocol, versions 2 to 4. Parts have more fields than these.

/** Stands in the record for a part of a reply that has no text, such as a generated image. */
export const fileMarker = "\u0000file";

export type TextKind = "text" | "reasoning";

export interface ToolCallPart {
  readonly type: "tool-call";
  readonly toolCallId: string;
  readonly toolName: string;
  readonly input: string;
  readonly providerExecuted?: boolean | undefined;
}

export interface ProviderResultPart {
  readonly type: "tool-result";
  readonly toolCallId: string;
  readonly toolName: string;
  readonly result: unknown;
  readonly isError?: boolean | undefined;
  readonly preliminary?: boolean | undefined;
}

/** A part of a reply, whole or streamed. Those of any other type are passed on unread. */
export type ReplyPart =
  | ToolCallPart
  | ProviderResultPart
  | { readonly type: TextKind; readonly text: string }
  | {
      readonly type: `${TextKind}-delta`;
      readonly id: string;
      readonly delta: string;
      readonly providerMetadata?: unknown;
    }
  | { readonly type: `${TextKind}-end`; readonly id: string }
  | { readonly type: "source"; readonly sourceType: "url"; readonly url: string }
  | { readonly type: "source"; readonly sourceType: "document" }
  | { readonly type: "file" | "reasoning-file" | "custom" | "finish" | "error" };

/** A part of a message on its way to a model. */
export interface PromptPart {
  readonly type: string;
  readonly text?: string;
  readonly toolCallId?: string;
  readonly toolName?: string;
  readonly input?: unknown;
  readonly output?: { readonly type: string; readonly value?: unknown };
  readonly providerOptions?: { readonly chaincaps?: { readonly client?: unknown } } | undefined;
}

export interface PromptMessage {
  readonly role: string;
  readonly content: string | readonly PromptPart[];
  readonly summary?: boolean | undefined;
}
