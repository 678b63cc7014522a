// How hints get into a request. They go into no stored message.
import type { HintOptions, Hints } from "../api/hints.ts";
import { amend } from "./delivery.ts";
import type { RunOptions } from "./options.ts";

/** The hints that these options ask for, unless there are none to give. */
export function hintsFor(
  { guard, hints }: Pick<RunOptions<never>, "guard" | "hints">,
  options?: HintOptions,
): Hints | undefined {
  const given = hints ? guard.hints(options) : undefined;
  return given?.instructions ? given : undefined;
}

/** What to append to a text so that it has a hint. Two guarded layers add it only once. */
export function hintSuffix(text: string | undefined, hint: string): string {
  if (!text) return hint;
  return text.includes(hint) ? "" : `\n\n${hint}`;
}

/** A tool with the hint at the end of its description: a copy, unless there is nothing to add. */
export function withHint<Tool extends { readonly description?: unknown }>(
  tool: Tool,
  hint: string | undefined,
): Tool {
  const text = typeof tool.description === "string" ? tool.description : "";
  const suffix = hint && hintSuffix(text, hint);
  return suffix ? amend(tool, { description: text + suffix }) : tool;
}
