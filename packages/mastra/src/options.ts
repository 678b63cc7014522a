import { ChainCapsError, type Conversation, type Guard } from "@chaincaps/core";
import type { RequestContext } from "@mastra/core/request-context";

/** What the functions among the {@link AdapterOptions} learn about a run. */
export interface CallContext {
  readonly requestContext: RequestContext;
  readonly threadId: string | undefined;
  readonly resourceId: string | undefined;
  readonly runId: string | undefined;
}

type PerCall<T> = T | ((context: CallContext) => T | undefined);

export interface AdapterOptions {
  readonly guard: Guard;
  /**
   * Whose budget this is. By default an agent's thread, or a workflow's run. Work that a guarded
   * tool or step starts always joins that call's conversation.
   */
  readonly conversation?: PerCall<string> | undefined;
  /** Values for the policy's `${…}`. */
  readonly vars?: PerCall<Readonly<Record<string, unknown>>> | undefined;
  /**
   * With `pause`, a call that needs consent suspends the run. With `deny`, the default, only the
   * guard's `approve` callback is asked.
   */
  readonly approvals?: "pause" | "deny" | undefined;
  /** Told once of the tools that will never run. By default they are listed by `console.warn`. */
  readonly onUnguarded?: ((names: string[]) => void) | undefined;
}

export interface AgentOptions extends AdapterOptions {
  /** Defuse links and images in replies that the budget forbids. On by default. */
  readonly reply?: boolean | undefined;
  /** Offer provider-executed tools for as long as the budget covers their manifests. Off by default. */
  readonly providerTools?: boolean | undefined;
}

/** The conversation of a run that no guarded call started. */
export function openConversation(
  { guard, conversation, vars }: AdapterOptions,
  context: CallContext,
  fallback: string | undefined,
): Conversation {
  const id =
    typeof conversation === "function" ? conversation(context) : (conversation ?? fallback);
  if (!id) {
    throw new ChainCapsError(
      "missing-conversation",
      "This run has no conversation id, and without one all users would share a budget. " +
        "Give an agent memory: { thread, resource }, or set the option conversation.",
    );
  }
  return guard.conversation(id, { vars: typeof vars === "function" ? vars(context) : vars });
}
