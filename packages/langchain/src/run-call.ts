import type { AdmitOptions, Admitted, Call, Labelled, Outcome, Substitute } from "@chaincaps/core";
import { deliver, refuseHandles, type Run } from "@chaincaps/core/kit";
import { ToolMessage } from "@langchain/core/messages";
import type { RunnableConfig } from "@langchain/core/runnables";
import { isGraphBubbleUp, isParentCommand } from "@langchain/langgraph";
import { passAnswersOn, pauseFor, settleAnswers } from "./approvals.ts";
import { messagesIn, recordDerived } from "./history.ts";
import { hasCheckpointer, nextResumeValue } from "./internals.ts";
import { markAddedMessages, outcomeOf } from "./tool-output.ts";

/** One call, at the point where its tool is about to run. */
export interface Execution extends Pick<AdmitOptions, "refuse"> {
  readonly call: Call;
  readonly config: RunnableConfig & { state?: unknown };
  /** The tool runs on the client, and the run is resumed with its result. */
  readonly headless: boolean;
  /** Runs the tool, and gives its output without any artifact. */
  run(admitted: Pick<Admitted, "args" | "sealed" | "label">): Promise<unknown>;
}

/** Either the tool's own output may be passed on, or this stands in for it. */
export type Ending = { readonly shown: true } | { readonly shown: false; readonly output: unknown };

export function substituteMessage({ tool, id = "" }: Call, { message, isError }: Substitute) {
  const status = isError ? "error" : "success";
  return new ToolMessage({ content: message, name: tool, tool_call_id: id, status });
}

/** A caller that passed bare arguments expects no message, so it gets text or an error. */
function substitute(call: Call, replacement: Substitute): Ending {
  const output = call.id ? substituteMessage(call, replacement) : deliver(replacement);
  return { shown: false, output };
}

function ending(call: Call, labelled: Labelled): Ending {
  return labelled.status === "shown" ? { shown: true } : substitute(call, labelled);
}

async function admit(run: Run, { call, config, headless, refuse: given }: Execution) {
  const refuse = headless ? refuseHandles(call) : given;
  for (;;) {
    await settleAnswers(run, config);
    // The call was admitted when it went out to the client. Only its result is new.
    if (headless && !refuse && nextResumeValue(config) !== undefined) return "returning";
    const admission = await run.admit(call, { canPause: hasCheckpointer(config), refuse });
    if (admission.status !== "paused") return admission;
    pauseFor(admission.request);
  }
}

/** Admits a call, runs it, and labels whatever comes out before anyone else sees that. */
export async function runCall(run: Run, execution: Execution): Promise<Ending> {
  const { conversation } = run;
  const { call, config } = execution;
  const admission = await admit(run, execution);
  if (admission === "returning") {
    const label = (outcome: Outcome) => conversation.labelResult(call, outcome);
    const output = await execution.run({ args: call.args, sealed: false, label });
    return ending(call, await label(outcomeOf(output)));
  }
  if (admission.status === "refused") return substitute(call, admission);

  passAnswersOn(conversation, admission.conversation, config);
  const finish = async (output: unknown) => {
    const labelled = await admission.label(outcomeOf(output));
    if (labelled.status === "shown") {
      await recordDerived(conversation, markAddedMessages(output, messagesIn(config.state)));
    }
    return ending(call, labelled);
  };
  let output: unknown;
  try {
    output = await admission.enter(() => execution.run(admission));
  } catch (error) {
    const parentCommand = isParentCommand(error);
    if (isGraphBubbleUp(error) && !parentCommand) {
      await admission.release();
      throw error;
    }
    const ended = parentCommand
      ? await finish(error.command)
      : ending(call, await admission.label({ error }));
    if (ended.shown) throw error;
    config.signal?.throwIfAborted();
    return ended;
  }
  return finish(output);
}
