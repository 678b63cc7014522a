import type { RunOptions } from "@chaincaps/core/kit";

/** What the functions among the {@link AdapterOptions} learn about a call. */
export interface CallContext<CallOptions = never> {
  /** An agent's validated call options. */
  readonly options: CallOptions;
  readonly runtimeContext: Readonly<Record<string, unknown>> | undefined;
}

/**
 * A paused call ends the run with a `tool-approval-request`. Whoever supplies the messages answers it.
 *
 * @interface
 */
export type AdapterOptions<CallOptions = never> = RunOptions<CallContext<CallOptions>>;
