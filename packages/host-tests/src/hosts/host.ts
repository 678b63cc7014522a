import type { IncomingHttpHeaders } from "node:http";
import type { Files } from "../world/files.ts";

export const MODEL_ADDRESS = "127.0.0.1:4141";

export interface Call {
  readonly tool: string;
  readonly input: object;
}

/** What the model answers: a tool call, or text, which ends the turn. */
export type Reply = Call | string;

export interface ModelRequest {
  /** An aside is the host's own question, such as for the summary of a page or of the chat. */
  readonly from: "agent" | "sub-agent" | "aside";
  /** The messages, as JSON. */
  readonly context: string;
  /** The results of earlier calls, by id. */
  readonly results: readonly (readonly [string, string])[];
}

export interface StreamEvent {
  readonly type: string;
  readonly [field: string]: unknown;
}

export interface Launch {
  readonly prompt: string;
  /** The id of a chat to go on with. */
  readonly resume?: string;
  /** The id of a chat to copy. */
  readonly fork?: string;
  /** Goes on with the latest chat. */
  readonly latest?: boolean;
  /** Has the host replace the history with a summary. */
  readonly compact?: boolean;
  /** Replaces the host's `defaultFlags`. */
  readonly flags?: readonly string[];
}

/** The same actions, as each host's model would spell them. */
export interface Calls {
  shell(command: string): Call;
  background(command: string): Call;
  read(path: string): Call;
  search(pattern: string): Call;
  write(path: string, line: string): Call;
  edit(path: string, oldLine: string, newLine: string): Call;
  fetch(url: string): Call;
  mcp(server: string, tool: string, input: object): Call;
  /** Starts a sub-agent and waits for it. */
  delegate(task: string): Call[];
}

export interface Host {
  readonly name: "claude-code" | "codex";
  readonly package: string;
  readonly version: string;
  readonly program: string;
  readonly env: Readonly<Record<string, string>>;
  readonly homeFiles: Files;
  /** Those of a user who lets the agent work, so that whatever stops a call is the guard. */
  readonly defaultFlags: readonly string[];
  readonly calls: Calls;
  args(launch: Required<Pick<Launch, "flags">> & Launch): string[];
  parse(body: string, headers: IncomingHttpHeaders): ModelRequest;
  stream(reply: Reply, id: string): StreamEvent[];
}

/** The text of a tool's result, which both APIs give as a string or as parts. */
export function textOf(content: unknown): string {
  if (typeof content === "string") return content;
  if (!Array.isArray(content)) return "";
  return content.map((part: { text?: string }) => part.text ?? JSON.stringify(part)).join("\n");
}
