import type { Conversation, Guard } from "@chaincaps/core";
import { reporterOfUnguarded } from "@chaincaps/core/engine";
import { Runnable } from "@langchain/core/runnables";
import { nameOf, runsAtProvider } from "./provider-tools.ts";

/** What LangChain knows about the current run. */
export interface CallContext<Context = unknown> {
  readonly configurable?: Readonly<Record<string, unknown>> | undefined;
  readonly context: Context;
}

type Vars = Readonly<Record<string, unknown>>;

export interface AdapterOptions<Context = unknown> {
  readonly guard: Guard;
  /** The conversation's id. By default it is `configurable.thread_id`. */
  readonly conversation?: string | ((run: CallContext<Context>) => string | undefined) | undefined;
  /** Values for the policy's `${…}` scopes. */
  readonly vars?: Vars | ((run: CallContext<Context>) => Vars | undefined) | undefined;
}

export interface ToolOptions<Context = unknown> extends AdapterOptions<Context> {
  /**
   * With `pause`, a call that needs consent interrupts a run that has a checkpointer. With `deny`,
   * the default, only the guard's `approve` callback is asked.
   */
  readonly approvals?: "pause" | "deny" | undefined;
  /** Told once of the tools that will never run. By default they are listed by `console.warn`. */
  readonly onUnguarded?: ((names: string[]) => void) | undefined;
}

export interface ModelOptions<Context = unknown> extends AdapterOptions<Context> {
  /** False turns off the check of links in replies. */
  readonly reply?: boolean | undefined;
  /** True lets the model use tools that run at its provider, where no single call can be stopped. */
  readonly providerTools?: boolean | undefined;
}

/** Inside a guarded tool, a sub-agent belongs to that call's conversation. */
export function conversationOf<Context>(
  { guard, conversation, vars }: AdapterOptions<Context>,
  config: Partial<CallContext> | undefined,
): Conversation {
  const current = guard.current();
  if (current) return current;
  const run = { configurable: config?.configurable, context: config?.context as Context };
  const id =
    typeof conversation === "function"
      ? conversation(run)
      : (conversation ?? run.configurable?.thread_id);
  return guard.conversation(typeof id === "string" || typeof id === "number" ? String(id) : "", {
    vars: typeof vars === "function" ? vars(run) : vars,
  });
}

/** Makes a function that reports once each tool that will never run. */
export function unguardedReporter({
  guard,
  providerTools,
  onUnguarded,
}: Pick<ToolOptions & ModelOptions, "guard" | "providerTools" | "onUnguarded">) {
  const report = reporterOfUnguarded(onUnguarded);
  return (tools: readonly object[]): void => {
    const names = [];
    for (const tool of tools) {
      const name = nameOf(tool);

      const remote = runsAtProvider(tool);
      if (!remote && !Runnable.isRunnable(tool)) continue;
      if ((remote && !providerTools) || !guard.hasManifest(name)) names.push(name);
    }
    report(names);
  };
}
