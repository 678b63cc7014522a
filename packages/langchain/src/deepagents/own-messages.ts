// Messages that deepagents writes into a thread. With no record, each would leave it only `display`.
import type { Run } from "@chaincaps/core/kit";
import { type BaseMessage, ToolMessage } from "@langchain/core/messages";
import { ensureConfig } from "@langchain/core/runnables";
import type { AgentMiddleware } from "langchain";
import { audit, recordDerived } from "../history.ts";
import { beginModelTurn } from "../model-turn.ts";
import { type AdapterOptions, runOf } from "../options.ts";
import { appending } from "./backend.ts";
import { storedSummary } from "./internals.ts";

const PARALLEL_TODOS =
  "Error: The `write_todos` tool should never be called multiple times in parallel. Please call it only once per model invocation to update the todo list.";

/** Whether it only says that a call did not run: a person rejected it, or wrote before it ended. */
export function isNotice(message: BaseMessage | undefined): boolean {
  if (!ToolMessage.isInstance(message)) return false;
  const { name = "", tool_call_id: id, content } = message;
  const cancelled = `Tool call ${name} with id ${id} was cancelled - another message came in before it could be completed.`;
  const { lc_source: source, lc_data: data } = message.additional_kwargs;
  const { decision } = (data ?? {}) as { decision?: unknown };
  if (content === cancelled || content === PARALLEL_TODOS) return true;
  return source === "hitl_interrupt_decision" && decision === "reject";
}

const withoutNotices = (messages: readonly BaseMessage[]) =>
  messages.filter((message) => !isNotice(message));

export async function recordNotices(run: Run, messages: readonly BaseMessage[]): Promise<void> {
  // An answered call counts as known, so a reply from elsewhere must be found first.
  await audit(run, withoutNotices(messages), { kept: messages });
  await recordDerived(run.conversation, messages.filter(isNotice));
}

/** Vouches for each summary by auditing all that it is made from, before any of that is saved. */
export function guardSummarizer<Context>(
  middleware: AgentMiddleware,
  options: AdapterOptions<Context>,
): AgentMiddleware {
  const { wrapModelCall: summarize } = middleware;
  if (!summarize) return middleware;
  return {
    ...middleware,
    async wrapModelCall(request, handler) {
      const { model, state, messages } = request;
      // The hook's own runtime holds only the context that this middleware declares.
      const run = runOf(options, ensureConfig(), state);
      const history = [...storedSummary(state), ...withoutNotices(messages)];
      const turn = await beginModelTurn(run, [], history, { kept: messages });
      // The summary streams to the client like a reply, so its links are checked too.
      const own = { ...request, model: turn.watch(model), state: { ...state } };
      appending.add(own.state);
      return summarize(own, async (next) => {
        const [first] = next.messages;
        if (first?.type === "human" && !history.includes(first))
          await recordDerived(run.conversation, [first]);
        return handler({ ...next, model, state });
      });
    },
  };
}
