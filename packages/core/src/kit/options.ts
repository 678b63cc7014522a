import type { ApprovalAnswer, ApprovalRequest } from "../api/approval-request.ts";
import type { Conversation, ConversationOptions } from "../api/conversation.ts";
import { ChainCapsError } from "../errors.ts";
import type { Renderer } from "../names/renderer.ts";
import type { Guard } from "../shell/guard.ts";

/**
 * A value, or a function that finds it for each run.
 *
 * @inline
 */
export type PerRun<T, Context> = T | ((context: Context) => T | undefined) | undefined;

/** The options of every integration. `Context` is what its framework knows about a run. */
export interface RunOptions<Context> {
  /** From `createGuard`. Make one for the whole application. */
  readonly guard: Guard;
  /**
   * The conversation's id. Build it from the signed-in user, never from the client's input alone.
   * A run with no id fails with `missing-conversation`. A sub-agent inside a running tool joins that
   * call's conversation, and may leave this out.
   */
  readonly conversation?: PerRun<string, Context>;
  /** Values for the policy's `${…}`. A bigint counts as its digits. */
  readonly vars?: PerRun<NonNullable<ConversationOptions["vars"]>, Context>;
  /**
   * With `pause`, a call that needs an approval pauses the run, in the framework's own way. With
   * `deny`, the default, only the guard's `approve` callback is asked.
   */
  readonly approvals?: "pause" | "deny" | undefined;
  /** Who answers paused calls, for the audit log, where an answer does not say. */
  readonly approver?: PerRun<string, Context>;
  /**
   * Defuse links and images in replies that the budget forbids. On by default, for any client. Name
   * your client's `renderer` to leave alone what it would not link.
   */
  readonly reply?: boolean | { readonly renderer?: Renderer | undefined } | undefined;
  /** Offer provider-executed tools for as long as the budget covers their manifests. Off by default. */
  readonly providerTools?: boolean | undefined;
  /**
   * Tell the model which reads close which destinations, so that it can plan. Off by default.
   * The instructions go in the first system message of each request that offers tools, and a line
   * goes in each tool's description. Neither is stored in the history.
   */
  readonly hints?: boolean | undefined;
  /** Told once of the tools that will never run, such as those with no manifest. By default they are listed by `console.warn`. */
  readonly onUnguarded?: ((names: string[]) => void) | undefined;
  /** Told once of each place where a manifest does not fit its tool's schema. By default `console.warn`. */
  readonly onWarning?: ((message: string) => void) | undefined;
}

/** A person's answer to one request. */
export interface Answered {
  readonly request: Pick<ApprovalRequest, "id">;
  readonly answer: ApprovalAnswer;
}

export function valueFor<T extends string | object, Context>(
  option: PerRun<T, Context>,
  context: Context,
): T | undefined {
  return typeof option === "function" ? (option as (given: Context) => T)(context) : option;
}

/** What a framework calls a run where the options give no id, and how to say so if it has no name. */
export interface Unnamed {
  readonly id?: string | undefined;
  readonly hint?: string;
  /** Where a framework opens one run many times: the conversation that it had last time. */
  readonly earlier?: Conversation | undefined;
}

/** The conversation of a run, which may be a sub-agent's. `guard.join` has the rule. */
export function conversationOf<Context>(
  { guard, conversation, vars }: RunOptions<Context>,
  context: Context,
  { id: fallback, earlier, hint = "Set the option conversation." }: Unnamed,
): Conversation {
  // A sub-agent stays in the conversation that it began in, also once the call round it has ended.
  if (earlier?.nested && !guard.current()) return earlier;
  let named: { id: unknown; vars: ConversationOptions["vars"] };
  try {
    const id = conversation === undefined ? fallback : valueFor(conversation, context);
    named = { id, vars: valueFor(vars, context) };
  } catch (error) {
    // A sub-agent need not be given what the functions among its options look for.
    const parent = guard.current();
    if (parent) return parent;
    throw error;
  }
  const id = ["string", "number"].includes(typeof named.id) ? String(named.id) : "";
  try {
    return guard.join(id || undefined, { vars: named.vars });
  } catch (error) {
    if (id || (error as Partial<ChainCapsError>).code !== "missing-conversation") throw error;
    const message = `This run has no conversation id. Without one, all users would share a budget. ${hint}`;
    throw new ChainCapsError("missing-conversation", message);
  }
}
