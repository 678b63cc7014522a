import type { Guard } from "@chaincaps/core";
import { refuseUnguarded } from "@chaincaps/core/kit";
import { BaseCallbackHandler, type CallbackHandlerMethods } from "@langchain/core/callbacks/base";
import {
  CallbackManager,
  type CallbackManagerForToolRun,
  type Callbacks,
} from "@langchain/core/callbacks/manager";
import { ensureConfig, type RunnableConfig } from "@langchain/core/runnables";
import { blockingHandler, withConfig } from "./internals.ts";

type Metadata = RunnableConfig["metadata"];

/** The ids of the guarded calls under way, by the task of the graph that runs them. */
const underWay = new Map<unknown, (string | undefined)[]>();

export function guardedCallsIn(metadata: Metadata): readonly (string | undefined)[] {
  return underWay.get(metadata?.langgraph_checkpoint_ns) ?? [];
}

export async function asGuardedCall<T>(
  id: string | undefined,
  config: RunnableConfig | undefined,
  run: () => Promise<T>,
): Promise<T> {
  const task = (config?.metadata ?? ensureConfig().metadata)?.langgraph_checkpoint_ns;
  const ids = underWay.get(task) ?? [];
  ids.push(id);
  underWay.set(task, ids);
  try {
    return await run();
  } finally {
    ids.splice(ids.indexOf(id), 1);
    if (ids.length === 0) underWay.delete(task);
  }
}

/** A check of what is about to start, which throws to stop it. */
export interface Checks {
  readonly handleToolStart?: CallbackHandlerMethods["handleToolStart"];
  readonly handleChatModelStart?: CallbackHandlerMethods["handleChatModelStart"];
}

/** A callback that stops what is about to start, by throwing. */
export class Tripwire extends BaseCallbackHandler {
  // LangChain keeps one handler of each name.
  readonly name = `chaincaps-${crypto.randomUUID()}`;

  constructor({ handleToolStart, handleChatModelStart }: Checks) {
    super(blockingHandler);
    this.handleToolStart = handleToolStart;
    this.handleChatModelStart = handleChatModelStart;
  }
}

export function withHandler(
  callbacks: Callbacks | undefined,
  handler: BaseCallbackHandler,
  { inherit }: { inherit: boolean },
): CallbackManager {
  const given = Array.isArray(callbacks) ? CallbackManager.configure(callbacks) : callbacks;
  const manager = given?.copy() ?? new CallbackManager();
  manager.addHandler(handler, inherit);
  return manager;
}

/**
 * Runs a tool, within which no unguarded agent or graph can run a model's call: a sub-agent inherits
 * no middleware, but it does inherit callbacks. Tools that the tool's own code invokes are its own.
 */
export async function refusingSubAgents<Config extends RunnableConfig, T>(
  guard: Guard,
  config: Config,
  run: CallbackManagerForToolRun | undefined,
  work: (config: Config) => Promise<T>,
): Promise<T> {
  const refusals: string[] = [];
  const handler = new Tripwire({
    handleToolStart(_tool, _input, _run, _parent, _tags, metadata, name = "a tool", callId) {
      if (callId === undefined || guardedCallsIn(metadata).length > 0) return;
      const message = `A sub-agent would run ${name} unchecked. Give it guardMiddleware or a GuardedToolNode too.`;
      refusals.push(message);
      refuseUnguarded(guard, message);
    },
  });
  const watch = (callbacks?: Callbacks) => withHandler(callbacks, handler, { inherit: true });
  if (run) {
    const getChild = run.getChild.bind(run);
    run.getChild = (tag) => watch(getChild(tag));
  }
  const callbacks = watch(config.callbacks);
  // A tool's runtime holds the config a second time.
  const { config: inner } = config as { config?: RunnableConfig };
  const watched = { ...config, callbacks, ...(inner && { config: { ...inner, callbacks } }) };
  const output = await withConfig(watched, () => work(watched));
  // The sub-agent takes the refusal for a tool's error and goes on, so its answer would hide it.
  if (refusals[0]) refuseUnguarded(guard, refusals[0]);
  return output;
}
