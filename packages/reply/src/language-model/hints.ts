import type { Call, Hints } from "@chaincaps/core";
import { hintSuffix, withHint } from "@chaincaps/core/kit";
import type { PromptMessage } from "./parts.ts";

interface HintedParams {
  readonly prompt: readonly PromptMessage[];
  readonly tools?:
    | readonly { readonly type: string; readonly name: string; readonly description?: unknown }[]
    | undefined;
}

/** Some providers take one system message, and only at the start. */
function withInstructions(prompt: readonly PromptMessage[], hint: string): PromptMessage[] {
  const [first, ...rest] = prompt;
  if (first?.role !== "system" || typeof first.content !== "string")
    return [{ role: "system", content: hint }, ...prompt];
  return [{ ...first, content: first.content + hintSuffix(first.content, hint) }, ...rest];
}

/** A request with hints in its system prompt and its tools. One without tools has nothing to plan. */
export function withHints<Params extends HintedParams>(
  params: Params,
  hints: Hints | undefined,
  identify: (name: string) => Omit<Call, "args">,
): Params {
  if (!hints || !params.tools?.length) return params;
  const tools = params.tools.map((tool) =>
    tool.type === "function" ? withHint(tool, hints.forTool(identify(tool.name))) : tool,
  );
  return { ...params, prompt: withInstructions(params.prompt, hints.instructions), tools };
}
