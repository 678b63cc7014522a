import { openRun, type Run, type RunOptions } from "@chaincaps/core/kit";
import { conversationSoFar, messagesIn } from "./history.ts";

/** What LangChain knows about the current run. */
export interface CallContext<Context = unknown> {
  readonly configurable?: Readonly<Record<string, unknown>> | undefined;
  readonly context: Context;
}

/**
 * By default the conversation is `configurable.thread_id`. Only a run with a checkpointer can pause.
 *
 * @interface
 */
export type AdapterOptions<Context = unknown> = RunOptions<CallContext<Context>>;
/** Another name for {@link AdapterOptions}. */
export type ToolOptions<Context = unknown> = AdapterOptions<Context>;
/** Another name for {@link AdapterOptions}. */
export type ModelOptions<Context = unknown> = AdapterOptions<Context>;
/** Another name for {@link AdapterOptions}. */
export type MiddlewareOptions<Context = unknown> = AdapterOptions<Context>;

export function runOf<Context>(
  options: AdapterOptions<Context>,
  { configurable, context }: Partial<CallContext>,
  state: unknown,
): Run {
  const unnamed = {
    id: configurable?.thread_id as string | undefined,
    earlier: conversationSoFar(messagesIn(state)),
    hint: "Pass configurable.thread_id, or set the option conversation.",
  };
  return openRun(options, { configurable, context: context as Context }, unnamed);
}
