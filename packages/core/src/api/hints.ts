import type { Call } from "./call.ts";

/** Words that tell a model which reads close which destinations. Get them from `guard.hints()`. */
export interface Hints {
  /**
   * A few lines for the system prompt, under 3,500 characters. Sources come in the policy's order,
   * and the text says when some did not fit. Empty in shadow mode.
   */
  readonly instructions: string;
  /** A line for a tool's description, under 700 characters. Empty where there is nothing to say. */
  forTool(tool: Omit<Call, "args">): string;
}

export interface HintOptions {
  /** Set it to false if the guard never gets the user's messages, so that nothing is `$named`. */
  readonly userMessages?: boolean | undefined;
}
