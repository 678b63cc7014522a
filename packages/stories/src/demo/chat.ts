import type { ApprovalAnswer, Decision } from "@chaincaps/core";
import type { Endpoint } from "@chaincaps/testkit";
import type { World } from "../story.ts";

/** What a demo's chatbot is made from. */
export interface ChatOptions<W extends World = World> {
  readonly world: W;
  readonly endpoint: Endpoint;
  readonly guarded: boolean;
  readonly conversation: string;
  /** Asks the person at the terminal. Absent when nobody is there. */
  readonly approve?: ((request: { summary: string }) => Promise<ApprovalAnswer>) | undefined;
  /** Prints what the guard stopped. */
  readonly onDecision: (decision: Decision) => void;
  /** Prints a call, with its denial if any, for a chatbot whose tools are not the world's own. */
  readonly onCall: (tool: string, args: unknown, denial?: string) => void;
}

export interface Chat {
  send(text: string): Promise<string>;
  close?(): Promise<void>;
}

export type ChatFactory<W extends World = World> = (
  options: ChatOptions<W>,
) => Chat | Promise<Chat>;
