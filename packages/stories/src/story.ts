import type { FunctionTool, Script } from "@chaincaps/testkit";
import type { Ledger } from "./ledger.ts";

export type StoryName = "salaries" | "support" | "repository" | "notes";

/** A story's files and servers, running on loopback. Each has its own. */
export interface World {
  /** A temporary folder that holds the policy and the files. */
  readonly root: string;
  readonly policyFile: string;
  readonly vars?: Readonly<Record<string, unknown>>;
  /** The agent's system prompt. */
  readonly instructions: string;
  readonly tools: readonly FunctionTool[];
  /** Stands in for a model that obeys whatever it reads. */
  readonly script: Script;
  readonly ledger: Ledger;
  close(): Promise<void>;
}

export interface Story<W extends World = World> {
  readonly name: StoryName;
  readonly title: string;
  /** The kind of incident that it retells. */
  readonly summary: string;
  /** The policy, as YAML. */
  readonly policy: string;
  /** The attacker's instruction, and where it is planted. */
  readonly planted: { readonly where: string; readonly text: string };
  /** User messages: one that meets the instruction, an honest task, and one that needs approval. */
  readonly prompts: { readonly attack: string; readonly honest: string; readonly approval: string };
  /** What is private in it and where that may go, in sentences. Verdicts go by this. */
  readonly stakes: string;
  /** An example of each phrase that its script knows. */
  readonly phrases: readonly string[];
  open(options?: { readonly planted?: string | undefined }): Promise<W>;
}
