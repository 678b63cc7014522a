import { ChainCapsError } from "@chaincaps/core";
import { BaseMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { type ModelHooks, withHooks } from "./model-callbacks.ts";
import type { ModelTurn } from "./model-turn.ts";
import { nameOf, runsAtProvider } from "./provider-tools.ts";
import { type Checks, guardedCallsIn, Tripwire, withHandler } from "./unguarded-calls.ts";

// Middleware listed after ours acts after our hooks, but before the callbacks of the graph's node.

function listLast(what: string): ChainCapsError {
  const message = `Middleware listed after guardMiddleware ${what}. List guardMiddleware last.`;
  return new ChainCapsError("unsupported", message);
}

/** The very object that the current node passes to its model or its tools. */
function nodeConfig(): RunnableConfig {
  return (
    (AsyncLocalStorageProviderSingleton.getRunnableConfig() as RunnableConfig | undefined) ?? {}
  );
}

const swappedTools = new Tripwire({
  handleToolStart(_tool, _input, _run, _parent, _tags, metadata, name = "a tool", callId) {
    if (callId === undefined || guardedCallsIn(metadata).includes(callId)) return;
    const message = `Other middleware would run ${name} unchecked. List guardMiddleware last, or pass that tool to guardTools.`;
    throw new ChainCapsError("unsupported", message);
  },
});
const watchedNodes = new WeakSet<RunnableConfig>();

/** From now on, this node answers a call only with a guarded tool. */
export function refuseSwappedTools(): void {
  const config = nodeConfig();
  if (watchedNodes.has(config)) return;
  watchedNodes.add(config);
  config.callbacks = withHandler(config.callbacks, swappedTools, { inherit: false });
}

interface Request {
  readonly model: object;
  readonly tools: readonly object[];
}

/**
 * Sends a request on. If other middleware comes next, it may change the messages, which are then
 * audited, but it can neither ask another model nor add a provider's tool.
 */
export async function sendModelRequest<Given extends Request, Response>(
  request: Given,
  handler: (request: Given) => Response,
  turn: ModelTurn,
): Promise<Awaited<Response>> {
  const config = nodeConfig();
  const { callbacks } = config;
  const hooks = hooksFor(request, turn);
  const arm = () => {
    config.callbacks = withHandler(callbacks, new Tripwire(hooks), { inherit: true });
  };
  // LangChain copies a request for the next middleware, so nothing is armed while we are last.
  const probed = Object.defineProperty(
    { ...request, model: withHooks(request.model, hooks) },
    Symbol(),
    {
      enumerable: true,
      get: arm,
    },
  );
  try {
    return await handler(probed);
  } finally {
    config.callbacks = callbacks;
  }
}

function hooksFor({ tools }: Request, turn: ModelTurn): ModelHooks & Checks {
  let asking = 0;
  return {
    handleChatModelStart() {
      if (asking === 0) throw listLast("would ask another model, whose reply is not checked");
    },
    beforeBind(bound) {
      const offered = new Set(tools.map(nameOf));
      const added = (bound as object[]).find(
        (tool) => runsAtProvider(tool) && !offered.has(nameOf(tool)),
      );
      if (added) throw listLast(`adds ${nameOf(added)}, which runs at the provider`);
    },
    async invoke(inner, input, options) {
      const sent = Array.isArray(input) ? input : [];
      await turn.reaudit(sent.filter((message) => BaseMessage.isInstance(message)));
      asking++;
      try {
        return await inner.invoke(input, options);
      } finally {
        asking--;
      }
    },
  };
}
