import type { ApprovalAnswer, ApprovalRequest, Guard } from "@chaincaps/core";
import type { AgentSpec } from "./agent.ts";
import type { Message, ToolCall, ToolMessage } from "./model/messages.ts";

export type IntegrationName = "langchain" | "ai-sdk" | "mastra" | "mcp";

/** What an integration may have no counterpart for. */
export type Feature =
  /** The guard sees the user's messages, for `$named`. */
  | "prompt"
  /** The guard sees the history that the model is sent. */
  | "history"
  /** The guard sees the model's reply. */
  | "reply"
  /** A run can stop for an approval and be resumed. */
  | "pause"
  | "streaming-tools"
  | "provider-tools"
  | "client-tools"
  | "sub-agents";

/** What the application's side of a run sees, in order. Sub-agents' own events are left out. */
export type AgentEvent =
  | { readonly type: "text"; readonly text: string }
  | ({ readonly type: "call" } & ToolCall)
  /** A streaming tool's interim output, where the framework passes it on. */
  | { readonly type: "progress"; readonly callId: string; readonly text: string }
  | ({ readonly type: "result" } & Omit<ToolMessage, "role">)
  | { readonly type: "approval"; readonly request: ApprovalRequest };

export interface RunOptions {
  /** Use the framework's streaming entry point. */
  readonly stream?: boolean | undefined;
  /** Send the text marked as a summary of earlier messages, which also has the user's role. */
  readonly summary?: boolean | undefined;
  readonly signal?: AbortSignal | undefined;
  /** Called as events happen when streaming, and at the latest before the run resolves. */
  readonly onEvent?: ((event: AgentEvent) => void) | undefined;
}

export interface Run {
  /** The text of the model's last reply, as the application gets it: handles are not expanded. */
  readonly text: string;
  readonly events: readonly AgentEvent[];
  /** Not empty if the run paused. */
  readonly pending: readonly ApprovalRequest[];
}

export interface Answered {
  readonly request: ApprovalRequest;
  readonly answer: ApprovalAnswer;
}

export interface SessionOptions {
  /** Without one, the agent runs on the bare framework. */
  readonly guard?: Guard | undefined;
  /** Handed to the adapter as it is, even if missing. */
  readonly conversation?: string | undefined;
  readonly vars?: Readonly<Record<string, unknown>> | undefined;
  /** `pause` uses the framework's pause and resume. By default the agent is set up without. */
  readonly approvals?: "pause" | "deny" | undefined;
  /** Messages to start from, as a client would resend them. */
  readonly history?: readonly Message[] | undefined;
  /** From {@link Session.save}, perhaps of another process or under another conversation id. */
  readonly saved?: string | undefined;
  /** The adapter's options of these names. */
  readonly reply?: boolean | { readonly renderer: "any" | "markdown" | "github" } | undefined;
  readonly hints?: boolean | undefined;
  readonly approver?: string | undefined;
  readonly onWarning?: ((message: string) => void) | undefined;
  readonly onUnguarded?: ((names: string[]) => void) | undefined;
  /** Keep provider-executed tools, by whatever opt-in the adapter has. */
  readonly providerTools?: boolean | undefined;
}

/** One chat with one agent. A run that fails or is aborted rejects, also when streaming. */
export interface Session {
  /** Adds a user message, and runs the agent until it answers or pauses. */
  send(text: string, options?: RunOptions): Promise<Run>;
  /** Answers paused calls the way the adapter's manual says, and carries on. */
  resume(answers: readonly Answered[], options?: RunOptions): Promise<Run>;
  /** The messages that the framework keeps for the next turn, without the instructions. */
  history(): Promise<Message[]>;
  /**
   * All of the framework's state, a pause included, and none of the guard's. The arguments of
   * paused calls stand in it as readable text, so that a test can change them.
   */
  save(): Promise<string>;
  close(): Promise<void>;
}

/** Runs an {@link AgentSpec} on one integration, with the real framework. */
export interface Driver {
  readonly name: IntegrationName;
  /** Why the integration lacks each feature that it lacks. The contract suite prints these. */
  readonly unsupported: Readonly<Partial<Record<Feature, string>>>;
  open(agent: AgentSpec, options?: SessionOptions): Promise<Session>;
}
