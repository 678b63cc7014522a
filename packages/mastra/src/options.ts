import { openRun, type Run, type RunOptions, type Unnamed } from "@chaincaps/core/kit";
import type { RequestContext } from "@mastra/core/request-context";

/** What the functions among the {@link AdapterOptions} learn about a run. */
export interface CallContext {
  readonly requestContext: RequestContext;
  readonly threadId: string | undefined;
  readonly resourceId: string | undefined;
  readonly runId: string | undefined;
}

/**
 * By default the conversation is an agent's thread, or a workflow's run.
 *
 * @interface
 */
export type AdapterOptions = RunOptions<CallContext>;
/** Another name for {@link AdapterOptions}. */
export type AgentOptions = AdapterOptions;

/**
 * With `isDelegated`, Mastra itself started this run for a guarded call. It then makes up the thread
 * and the resource, so variables that come from those say nothing of whose run it is.
 */
export function runOf(
  options: AdapterOptions,
  context: CallContext,
  { isDelegated = false, ...unnamed }: Unnamed & { isDelegated?: boolean } = {},
): Run {
  const hint = "Give an agent memory: { thread, resource }, or set the option conversation.";
  return openRun(isDelegated ? { ...options, vars: undefined } : options, context, {
    ...unnamed,
    hint,
  });
}
