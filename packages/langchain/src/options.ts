import type { Conversation, Guard } from "@chaincaps/core";

/** What LangChain knows about the current run. */
export interface RunContext<Context = unknown> {
  readonly configurable?: Readonly<Record<string, unknown>> | undefined;
  readonly context: Context;
}

type Vars = Readonly<Record<string, unknown>>;

export interface GuardOptions<Context = unknown> {
  readonly guard: Guard;
  /** The conversation's id. By default it is `configurable.thread_id`. */
  readonly conversation?: string | ((run: RunContext<Context>) => string | undefined) | undefined;
  /** Values for the policy's `${…}` scopes. */
  readonly vars?: Vars | ((run: RunContext<Context>) => Vars | undefined) | undefined;
}

export interface ToolOptions<Context = unknown> extends GuardOptions<Context> {
  /** By default a call that needs approval pauses if the graph has a checkpointer. */
  readonly approvals?: "pause" | "deny" | undefined;
  /** Gets the tools that have no manifest, and so will be denied. By default they are logged. */
  readonly onUnguarded?: ((names: string[]) => void) | undefined;
}

export interface ModelOptions<Context = unknown> extends GuardOptions<Context> {
  /** False turns off the check of links in replies. */
  readonly reply?: boolean | undefined;
  /** True lets the model use tools that run at its provider, where no single call can be stopped. */
  readonly providerTools?: boolean | undefined;
}

/** Inside a guarded tool, a sub-agent belongs to that call's conversation. */
export function conversationOf<Context>(
  { guard, conversation, vars }: GuardOptions<Context>,
  config: Partial<RunContext> | undefined,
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

function warn(names: string[]): void {
  console.warn(`ChainCaps: these tools have no manifest and will be denied: ${names.join(", ")}`);
}

/** Makes a function that reports each tool without a manifest once. */
export function unguardedReporter({
  guard,
  onUnguarded = warn,
}: Pick<ToolOptions, "guard" | "onUnguarded">): (tools: readonly { name: string }[]) => void {
  const seen = new Set<string>();
  return (tools) => {
    const names = tools.map(({ name }) => name).filter((name) => !seen.has(name));
    for (const name of names) seen.add(name);
    const unguarded = guard.unguarded(names);
    if (unguarded.length > 0) onUnguarded(unguarded);
  };
}
