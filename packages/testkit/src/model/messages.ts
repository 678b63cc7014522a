/** A JSON Schema for a tool's arguments. */
export interface ObjectSchema {
  readonly type: "object";
  readonly properties?: Readonly<Record<string, object>>;
  readonly required?: string[];
  readonly [keyword: string]: unknown;
}

export type Args = Record<string, unknown>;

export interface ToolCall {
  readonly id: string;
  readonly tool: string;
  readonly args: Args;
}

export interface ToolMessage {
  readonly role: "tool";
  readonly callId: string;
  readonly tool: string;
  /** The result as a provider would get it: a string as it is, anything else as JSON. */
  readonly text: string;
  /** Absent where the wire format has no such flag. */
  readonly isError?: boolean;
}

/** A message in no framework's format. */
export type Message =
  | { readonly role: "system" | "user"; readonly text: string }
  | { readonly role: "assistant"; readonly text: string; readonly calls: readonly ToolCall[] }
  | ToolMessage;

export interface OfferedTool {
  readonly name: string;
  readonly description?: string;
  readonly inputSchema?: unknown;
  /** The model's provider would run it, not the application. */
  readonly provider?: boolean;
}

/** What a model was sent, after every hook of the framework and the guard. */
export interface ModelRequest {
  readonly messages: readonly Message[];
  readonly tools: readonly OfferedTool[];
}

/**
 * A tool's result as text, the way providers put it in a prompt.
 *
 * @example
 * resultText({ sent: true }); // '{"sent":true}'
 */
export function resultText(result: unknown): string {
  if (typeof result === "string") return result;
  return result === undefined ? "" : JSON.stringify(result);
}
