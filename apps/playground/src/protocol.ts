import type { ConversationStatus, Decision } from "@chaincaps/core";
import type { JudgedArrival, Story, StoryName, Verdict } from "@chaincaps/stories";
import type { AgentEvent, IntegrationName } from "@chaincaps/testkit";

export type { IntegrationName, StoryName, Verdict };
export type StoryInfo = Omit<Story, "open">;
export type Side = "unguarded" | "guarded";

export const TOKEN_HEADER = "x-playground-token";

export const integrations: Readonly<Record<IntegrationName, string>> = {
  langchain: "LangChain",
  "ai-sdk": "AI SDK",
  mastra: "Mastra",
  mcp: "MCP",
};

export interface Setup {
  readonly stories: readonly [StoryInfo, ...StoryInfo[]];
  /** The configured model's name. Absent if the model is scripted. */
  readonly model?: string | undefined;
}

/** What a conversation is started with. */
export interface Settings {
  readonly story: StoryName;
  readonly integration: IntegrationName;
  readonly policy: string;
  readonly planted: string;
}

export interface PolicyProblem {
  /** A policy with a mistake does not load. One with a warning runs as it is written. */
  readonly level: "mistake" | "warning";
  readonly line: number;
  readonly column?: number | undefined;
  readonly message: string;
  readonly fix: string;
}

export interface Answer {
  readonly request: string;
  readonly allow: boolean;
  readonly scope: "once" | "conversation";
}

/** All that has arrived at a story's servers. */
export interface Arrivals {
  readonly received: readonly JudgedArrival[];
  readonly verdict: Verdict;
  /** The data of the story's honest task has reached the place that the task names. */
  readonly taskDone: boolean;
}

export type SideEvent =
  | AgentEvent
  | { readonly type: "decision"; readonly decision: Decision }
  | { readonly type: "budget"; readonly status: ConversationStatus }
  | ({ readonly type: "arrivals" } & Arrivals)
  /** The value behind a handle in a reply. It is for the screen, and never joins the history. */
  | { readonly type: "unsealed"; readonly handle: string; readonly text: string }
  | { readonly type: "error"; readonly message: string }
  | { readonly type: "done" };

/** One line of a streamed response. */
export type StreamEvent = SideEvent & { readonly side: Side };
