import { ChainCapsError } from "@chaincaps/core";
import type { Tool, ToolExecutionOptions } from "ai";
import { snapshot } from "./admissions.ts";

export type ExecuteOptions = ToolExecutionOptions<unknown>;

/** The SDK hands a tool's input callbacks the arguments before any verdict. This holds them back. */
export function deferInputCallbacks(tool: Tool) {
  const { onInputDelta, onInputAvailable } = tool;
  const deltas = new Map<string, string[]>();
  return {
    deferred: Boolean(onInputDelta ?? onInputAvailable),
    callbacks: {
      onInputAvailable: undefined,
      onInputDelta:
        onInputDelta &&
        (({ toolCallId, inputTextDelta }: ExecuteOptions & { inputTextDelta: string }) => {
          const earlier = deltas.get(toolCallId) ?? [];
          earlier.push(inputTextDelta);
          deltas.set(toolCallId, earlier);
        }),
    },
    replay: async (input: unknown, options: ExecuteOptions): Promise<void> => {
      for (const inputTextDelta of deltas.get(options.toolCallId) ?? []) {
        await onInputDelta?.call(tool, { ...options, inputTextDelta });
      }
      deltas.delete(options.toolCallId);
      if (!onInputAvailable) return;
      const judged = snapshot(input);
      await onInputAvailable.call(tool, { ...options, input });
      if (snapshot(input) !== judged) {
        throw new ChainCapsError(
          "unsupported",
          "onInputAvailable changed a call that was already judged. Use experimental_refineToolInput.",
        );
      }
    },
  };
}
