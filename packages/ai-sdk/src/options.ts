import type { Guard } from "@chaincaps/core";

type Vars = Readonly<Record<string, unknown>>;

/** What the functions among the {@link AdapterOptions} learn about a call. */
export interface CallContext<CallOptions = never> {
  /** An agent's validated call options. */
  readonly options: CallOptions;
  readonly runtimeContext: Readonly<Record<string, unknown>> | undefined;
}

type PerCall<T, CallOptions> = T | ((context: CallContext<CallOptions>) => T | undefined);

export interface AdapterOptions<CallOptions = never> {
  readonly guard: Guard;
  /**
   * Whose budget this is. Take it from your own session, never from the client alone. Only a
   * sub-agent that runs inside a guarded tool may leave it out.
   */
  readonly conversation?: PerCall<string, CallOptions> | undefined;
  /** Values for the policy's `${…}`. */
  readonly vars?: PerCall<Vars, CallOptions> | undefined;
  /**
   * With `pause`, a call that needs consent ends the run with a `tool-approval-request`, and whoever
   * supplies the messages answers it. With `deny`, the default, only the guard's `approve` callback
   * is asked.
   */
  readonly approvals?: "pause" | "deny" | undefined;
  /** Who answers paused calls, for the audit log. */
  readonly approver?: PerCall<string, CallOptions> | undefined;
  /** Defuse links and images in replies that the budget forbids. On by default. */
  readonly reply?: boolean | undefined;
  /** Offer provider-executed tools for as long as the budget covers their manifests. Off by default. */
  readonly providerTools?: boolean | undefined;
  /** Told once of the tools that will never run. By default they are listed by `console.warn`. */
  readonly onUnguarded?: ((names: string[]) => void) | undefined;
}

/** {@link AdapterOptions} with the functions of the call resolved. */
export function resolveOptions<CallOptions>(
  options: AdapterOptions<CallOptions>,
  context: CallContext<CallOptions>,
) {
  const { guard, conversation: id, vars, approver } = options;
  const conversation =
    guard.current() ??
    guard.conversation((typeof id === "function" ? id(context) : id) ?? "", {
      vars: typeof vars === "function" ? vars(context) : vars,
    });
  return {
    guard,
    conversation,
    approver: typeof approver === "function" ? approver(context) : approver,
    // The SDK cannot resume a sub-agent.
    pauses: options.approvals === "pause" && !conversation.nested,
    reply: options.reply ?? true,
    providerTools: options.providerTools ?? false,
  };
}

export type ResolvedOptions = ReturnType<typeof resolveOptions>;
