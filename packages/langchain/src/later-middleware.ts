import type { Guard } from "@chaincaps/core";
import { refuseUnguarded } from "@chaincaps/core/kit";
import { BaseMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { nodeConfig } from "./internals.ts";
import { type ModelHooks, withHooks } from "./model-callbacks.ts";
import type { ModelTurn } from "./model-turn.ts";
import { infoOf } from "./provider-tools.ts";
import { type Checks, guardedCallsIn, Tripwire, withHandler } from "./unguarded-calls.ts";

// Middleware listed after ours acts after our hooks, but before the callbacks of the graph's node.

const watchedNodes = new WeakSet<RunnableConfig>();

/** From now on, this node answers a call only with a guarded tool. */
export function refuseSwappedTools(guard: Guard): void {
  const config = nodeConfig();
  if (watchedNodes.has(config)) return;
  watchedNodes.add(config);
  const tripwire = new Tripwire({
    handleToolStart(_tool, _input, _run, _parent, _tags, metadata, name = "a tool", callId) {
      if (callId === undefined || guardedCallsIn(metadata).includes(callId)) return;
      const message = `Other middleware would run ${name} unchecked. List guardMiddleware last, or pass that tool to guardTools.`;
      refuseUnguarded(guard, message);
    },
  });
  config.callbacks = withHandler(config.callbacks, tripwire, { inherit: false });
}

interface Request {
  readonly model: object;
}

/**
 * Sends a request on. If other middleware comes next, it may change the messages, which are then
 * audited, but it can neither ask another model nor add a provider's tool.
 */
export async function sendModelRequest<Given extends Request, Response>(
  guard: Guard,
  request: Given,
  handler: (request: Given) => Response,
  turn: ModelTurn,
): Promise<Awaited<Response>> {
  const config = nodeConfig();
  const { callbacks } = config;
  const hooks = hooksFor(guard, turn);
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

function hooksFor(guard: Guard, turn: ModelTurn): ModelHooks & Checks {
  const refuse = (what: string) =>
    refuseUnguarded(
      guard,
      `Middleware listed after guardMiddleware ${what}. List guardMiddleware last.`,
    );
  let asking = 0;
  return {
    handleChatModelStart() {
      if (asking === 0) refuse("would ask another model, whose reply is not checked");
    },
    beforeBind(bound) {
      for (const { name, atProvider } of (bound as object[]).map(infoOf)) {
        if (atProvider && !turn.offer.some((tool) => tool.name === name))
          refuse(`adds ${name}, which runs at the provider`);
      }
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
