import { openRun, reportUnguarded } from "@chaincaps/core/kit";
import { generateText, streamText } from "ai";
import { admitAfter, GuardedRun, type OnExecutionStart, type Settings } from "./guarded-run.ts";
import { probe } from "./internals.ts";
import type { AdapterOptions, CallContext } from "./options.ts";
import { sealableTools } from "./sealable-tools.ts";
import { infosOf } from "./tool-kind.ts";

/** The SDK's own functions, with their own types. */
export interface GuardedCalls {
  readonly generateText: typeof generateText;
  readonly streamText: typeof streamText;
}

interface CallSettings extends Settings {
  readonly runtimeContext?: CallContext["runtimeContext"];
  readonly onToolExecutionStart?: OnExecutionStart;
  readonly experimental_onToolCallStart?: OnExecutionStart;
}

/**
 * Returns `generateText` and `streamText` under a guard. Call them as you would the SDK's.
 *
 * @example
 * const guard = createGuard({ policy: "chaincaps.yaml" });
 * const { generateText } = guardCalls({ guard, conversation: chatId });
 * const { text } = await generateText({ model, tools, prompt, stopWhen: isStepCount(10) });
 */
export function guardCalls(options: AdapterOptions<undefined>): GuardedCalls {
  probe();
  function guarded<Given extends object>(given: Given): Given {
    const settings: CallSettings = given;
    const { runtimeContext } = settings;
    const onStart = settings.onToolExecutionStart ?? settings.experimental_onToolCallStart;
    const run = openRun(options, { options: undefined, runtimeContext });
    // Calls are guarded anew for each request, but the list is news only once.
    reportUnguarded(options, infosOf(settings.tools), options.guard);
    const tools = settings.tools && sealableTools(settings.tools, options.guard);
    return {
      ...given,
      ...new GuardedRun({ ...settings, tools }, run).hooks(),
      onToolExecutionStart: admitAfter(onStart),
    };
  }
  return {
    generateText: async (settings) => generateText(guarded(settings)),
    streamText: (settings) => streamText(guarded(settings)),
  };
}
