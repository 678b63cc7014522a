import { ChainCapsError } from "@chaincaps/core";
import type { AgentMiddleware } from "langchain";
import { ensureConfig } from "@langchain/core/runnables";
import { audit, isSynthetic, messagesIn, recordDerived } from "./history.ts";
import { type AdapterOptions, runOf } from "./options.ts";
import { defuse, filtersFor } from "./reply-text.ts";

type Hook = (state: unknown, runtime: unknown) => unknown;

/**
 * Vouches for the summaries that a middleware makes, by auditing the history that each is made
 * from. Any other summary is of unknown origin, and leaves the conversation only `display`.
 *
 * @example
 * const summarize = summarizationMiddleware({ model, trigger: { tokens: 50_000 } });
 * const middleware = [guardSummarization(summarize, { guard }), guardMiddleware({ guard })];
 */
export function guardSummarization<
  Middleware extends Pick<AgentMiddleware, "name">,
  Context = unknown,
>(middleware: Middleware, options: AdapterOptions<Context>): Middleware {
  const { beforeModel } = middleware as { beforeModel?: Hook | { hook: Hook } };
  if (!beforeModel) {
    throw new ChainCapsError(
      "invalid-input",
      `${middleware.name} has no beforeModel hook to guard.`,
    );
  }
  const summarize = typeof beforeModel === "function" ? beforeModel : beforeModel.hook;
  const hook: Hook = async (state, runtime) => {
    const history = messagesIn(state);
    const update = await summarize(state, runtime);
    const summaries = messagesIn(update).filter(
      (message) => isSynthetic(message) && !history.includes(message),
    );
    if (summaries.length > 0) {
      // The hook's own runtime holds only the context that this middleware declares.
      const run = runOf(options, ensureConfig(), state);
      await audit(run, history);
      // Clients show a summary like any other message.
      for (const summary of run.checksReply ? summaries : [])
        await defuse(filtersFor(run), summary);
      await recordDerived(run.conversation, summaries);
    }
    return update;
  };
  return {
    ...middleware,
    beforeModel: typeof beforeModel === "function" ? hook : { ...beforeModel, hook },
  };
}
