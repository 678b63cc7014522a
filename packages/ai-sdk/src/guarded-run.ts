import type { Call } from "@chaincaps/core";
import type { Run } from "@chaincaps/core/kit";
import { guardPrompt, labelClientResults } from "@chaincaps/reply/language-model";
import type { ModelMessage, PrepareStepFunction, Tool, ToolApprovalStatus, ToolSet } from "ai";
import { Admissions } from "./admissions.ts";
import {
  answeredCalls,
  type ApprovalEvent,
  type ApprovalRules,
  canPause,
  ownVerdict,
  passOnAnswers,
  typeOf,
} from "./approvals.ts";
import { admitClientCall, guardClientTool } from "./client-tools.ts";
import { guardModel } from "./guard-model.ts";
import { withReveal } from "./sealable-tools.ts";
import { admitOptions, guardServerTool } from "./server-tools.ts";
import { infoOf, infosOf, kindOf, own } from "./tool-kind.ts";
import { withoutUnanswered } from "./unanswered-calls.ts";
import { UserMessages } from "./user-messages.ts";

type PrepareStep = PrepareStepFunction<ToolSet>;

interface ModelCallEnd {
  readonly content: readonly { type: string; invalid?: boolean; toolCallId?: string }[];
}

/** The settings of a call to the SDK that the guard reads or replaces. */
export interface Settings {
  readonly tools?: ToolSet;
  readonly activeTools?: readonly string[];
  readonly toolApproval?: ApprovalRules;
  readonly prepareStep?: PrepareStep;
  readonly experimental_refineToolInput?: Record<string, (input: unknown) => unknown>;
  readonly onLanguageModelCallEnd?: (event: ModelCallEnd) => unknown;
  readonly experimental_onLanguageModelCallEnd?: (event: ModelCallEnd) => unknown;
}

/** How to admit each tool call that passed `toolApproval`, by the SDK's object for it. */
const admitters = new WeakMap<object, () => Promise<unknown>>();

/**
 * For `onToolExecutionStart`, the last hook that the SDK awaits before `execute`. Admitting a call
 * here lets `execute` return what the tool returns, a promise or a stream. It decides nothing:
 * `execute` admits any call that this missed.
 */
export function admitAfter(onStart: OnExecutionStart | undefined): OnExecutionStart {
  return async (event) => {
    try {
      await onStart?.(event);
    } finally {
      await admitters.get(event.toolCall)?.();
    }
  };
}

export type OnExecutionStart = (event: { toolCall: object }) => unknown;

/** One call of `generateText` or `streamText`, and the hooks that guard it. */
export class GuardedRun {
  readonly #settings: Settings;
  readonly #run: Run;
  readonly #admissions: Admissions;
  readonly #clientTools = new Set<string>();
  readonly #users: UserMessages;
  #resumed: Promise<Set<string>> | undefined;
  #hasAskedModel = false;

  constructor(settings: Settings, run: Run) {
    this.#settings = settings;
    this.#run = run;
    this.#admissions = new Admissions(run);
    this.#users = new UserMessages(run);
  }

  /** The settings to put over the application's own. */
  hooks(): Settings {
    const run = this.#run;
    const { tools, activeTools, experimental_refineToolInput } = this.#settings;
    const refine = { ...experimental_refineToolInput };
    const guarded = Object.entries(tools ?? {}).map(([name, tool]): [string, Tool] => {
      switch (kindOf(tool)) {
        case "server":
          return [name, guardServerTool(name, tool, { run, admissions: this.#admissions })];
        case "client":
          this.#clientTools.add(name);
          refine[name] = admitClientCall(run, name, own(refine, name));
          return [name, guardClientTool(tool)];
        default:
          return [name, tool];
      }
    });
    return {
      tools: tools && Object.fromEntries(guarded),
      activeTools: withReveal(activeTools, run.guard),
      experimental_refineToolInput: refine,
      prepareStep: (step) => this.#prepareStep(step),
      toolApproval: (event) => this.#toolApproval(event),
      onLanguageModelCallEnd: (event) => this.#onModelCallEnd(event),
    };
  }

  async #prepareStep(step: Parameters<PrepareStep>[0]): Promise<Awaited<ReturnType<PrepareStep>>> {
    const run = this.#run;
    const { tools, prepareStep } = this.#settings;
    await this.#resume(step.initialMessages);
    await this.#admissions.releaseAll();
    this.#users.add(step.experimental_steeringMessages ?? []);

    // Labelled first, so that the application's hook cannot summarise what the model may not see.
    const messages = prepareStep
      ? await labelClientResults(run, step.messages, this.#clientTools)
      : step.messages;
    const prepared = await prepareStep?.({ ...step, messages });
    const { prompt, offer, reply } = await this.#audit(
      withoutUnanswered(prepared?.messages ?? messages),
      tools,
    );
    this.#hasAskedModel = true;
    const hasClientTools = this.#clientTools.size > 0;
    return {
      ...prepared,
      messages: prompt,
      activeTools: withReveal(prepared?.activeTools, run.guard),
      model: guardModel(prepared?.model ?? step.model, {
        run,
        reply,
        tools,
        offer,
        hasClientTools,
      }),
    };
  }

  #audit(messages: readonly ModelMessage[], tools?: ToolSet) {
    const facts = { clientTools: this.#clientTools, isSynthetic: this.#users.isSynthetic };
    return guardPrompt(this.#run, messages, facts, infosOf(tools));
  }

  /** Settles the approvals that the run starts with. The SDK acts on them before its first step. */
  #resume(messages: ModelMessage[]): Promise<Set<string>> {
    return (this.#resumed ??= (async () => {
      this.#users.add(messages);
      return passOnAnswers(this.#run, answeredCalls(messages));
    })());
  }

  async #toolApproval(event: ApprovalEvent): Promise<ToolApprovalStatus> {
    const { toolCall } = event;
    const call = {
      id: toolCall.toolCallId,
      tool: toolCall.toolName,
      args: toolCall.input as unknown,
    };
    const tool = own(this.#settings.tools, call.tool);
    await this.#resume(event.messages);
    const status = await ownVerdict(this.#settings.toolApproval, event);
    if (typeOf(status) === "denied") {
      await this.#run.answeredWithoutData(call.id);
      return status;
    }
    if (!tool) return status;
    const kind = kindOf(tool);
    if (kind === "search") return (await this.#judgeSearch(call, tool)) ?? status;
    if (kind !== "server") return status;

    admitters.set(toolCall, () => this.#admissions.hold(call, admitOptions(tool, call)));
    const asksItself = typeOf(status) === "user-approval";
    const ours = this.#hasAskedModel
      ? await this.#judgeEarly(call, tool, asksItself)
      : await this.#judgeResumed(call, event.messages, asksItself);
    return ours ?? status;
  }

  /** Finds out before `execute` whether to pause, and spares a person a question that is moot. */
  async #judgeEarly(call: Call, tool: Tool, asksItself: boolean): Promise<ToolApprovalStatus> {
    const run = this.#run;
    const pauses = canPause(run);
    if (!(pauses || asksItself) || (await run.wouldRun(call))) return undefined;
    if (!((await run.needsConsent(call)) ? pauses : asksItself)) return undefined;

    const options = { ...admitOptions(tool, call), canPause: pauses };
    const admission = await this.#admissions.hold(call, options);
    if (admission.status === "paused") {
      return { type: "user-approval", reason: admission.request.summary };
    }
    if (!asksItself) return undefined;
    this.#admissions.take(call);
    if (admission.status === "refused") return { type: "denied", reason: admission.message };
    await admission.release();
    return undefined;
  }

  /** The SDK runs any call that a history says was approved, whether or not anyone asked. */
  async #judgeResumed(
    call: Call & { id: string },
    messages: ModelMessage[],
    asksItself: boolean,
  ): Promise<ToolApprovalStatus> {
    if ((await this.#resume(messages)).has(call.id)) return undefined;
    // This call's arguments come from the client, like the history around them.
    await this.#audit(messages);
    // A request that was answered through the guard is open no more, but has left a token.
    if (!asksItself && !(await this.#run.needsConsent(call))) {
      const message = "No approval is open for this call.";
      await this.#admissions.hold(call, { refuse: { code: "approval-invalid", message } });
    }
    return undefined;
  }

  async #judgeSearch(call: Call, tool: Tool): Promise<ToolApprovalStatus> {
    const admission = await this.#run.admit({ ...infoOf(call.tool, tool).known, ...call });
    if (admission.status !== "admitted") return { type: "denied", reason: admission.message };
    // It returns only the names and descriptions of the agent's own tools.
    await admission.label({ result: [] });
    return undefined;
  }

  /** The SDK answers a call with invalid input itself, from nothing but that input. */
  async #onModelCallEnd(event: ModelCallEnd): Promise<void> {
    for (const { type, invalid, toolCallId: callId } of event.content) {
      if (type !== "tool-call" || !invalid) continue;
      await this.#run.answeredWithoutData(callId);
    }
    const { onLanguageModelCallEnd, experimental_onLanguageModelCallEnd } = this.#settings;
    await (onLanguageModelCallEnd ?? experimental_onLanguageModelCallEnd)?.(event);
  }
}
