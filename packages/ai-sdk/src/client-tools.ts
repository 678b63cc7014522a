import { amend, errorFor, type Run } from "@chaincaps/core/kit";
import type { Tool } from "ai";
import { deferInputCallbacks, type ExecuteOptions } from "./input-callbacks.ts";

type Refine = (input: unknown) => unknown;

/** A tool without `execute`. Only admitted calls come as far as `onInputAvailable`. */
export function guardClientTool(tool: Tool): Tool {
  const { deferred, callbacks, replay } = deferInputCallbacks(tool);
  if (!deferred) return tool;
  return amend(tool, {
    ...callbacks,
    onInputAvailable: ({ input, ...options }: ExecuteOptions & { input: unknown }) =>
      replay(input, options),
  });
}

/**
 * A client's `onToolCall` fires even for a call that `toolApproval` denies, but not for one whose
 * input is invalid. So these calls are judged in the last hook that can fail an input.
 */
export function admitClientCall(run: Run, tool: string, refine?: Refine): Refine {
  return async (input) => {
    const call = { tool, args: refine ? await refine(input) : input };
    const refused = await run.admitForClient(call);
    if (refused) throw errorFor(refused);
    return call.args;
  };
}
