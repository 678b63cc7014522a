import type { Call, HistoryMessage } from "@chaincaps/core";
import { FileLinks, toHistory } from "@chaincaps/reply/language-model";
import type { ModelMessage, PrepareStepFunction, Tool, ToolApprovalStatus, ToolSet } from "ai";
import { Admissions } from "./admissions.ts";
import {
  answeredCalls,
  type ApprovalEvent,
  type ApprovalRules,
  ownVerdict,
  passOnAnswers,
  typeOf,
} from "./approvals.ts";
import { ClientResults } from "./client-results.ts";
import { admitClientCall, guardClientTool } from "./client-tools.ts";
import { guardModel } from "./guard-model.ts";
import type { ResolvedOptions } from "./options.ts";
import { withReveal } from "./sealable-tools.ts";
import { admitOptions, guardServerTool } from "./server-tools.ts";
import { isBuiltInSearch, kindOf, own } from "./tool-kind.ts";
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
  readonly #options: ResolvedOptions;
  readonly #admissions: Admissions;
  readonly #clientTools = new Set<string>();
  readonly #clientResults: ClientResults;
  readonly #fileLinks: FileLinks;
  readonly #users = new UserMessages();
  readonly #providerInputs = new Map<string, string>();
  #resumed: Promise<Set<string>> | undefined;
  #sent: ModelMessage[] | undefined;
  /** One audited message is audited again, as its record is gone if the conversation was reset. */
  #witness: HistoryMessage[] = [];

  constructor(settings: Settings, options: ResolvedOptions) {
    this.#settings = settings;
    this.#options = options;
    this.#admissions = new Admissions(options.conversation);
    this.#clientResults = new ClientResults(options.conversation, this.#clientTools);
    this.#fileLinks = new FileLinks(options.conversation);
  }

  /** The settings to put over the application's own. */
  hooks(): Settings {
    const { guard, conversation } = this.#options;
    const { tools, activeTools, experimental_refineToolInput } = this.#settings;
    const refine = { ...experimental_refineToolInput };
    const guarded = Object.entries(tools ?? {}).map(([name, tool]): [string, Tool] => {
      switch (kindOf(tool)) {
        case "server":
          return [
            name,
            guardServerTool(name, tool, { conversation, admissions: this.#admissions }),
          ];
        case "client":
          this.#clientTools.add(name);
          refine[name] = admitClientCall(conversation, name, own(refine, name));
          return [name, guardClientTool(tool)];
        default:
          return [name, tool];
      }
    });
    return {
      tools: tools && Object.fromEntries(guarded),
      activeTools: withReveal(activeTools, guard),
      experimental_refineToolInput: refine,
      prepareStep: (step) => this.#prepareStep(step),
      toolApproval: (event) => this.#toolApproval(event),
      onLanguageModelCallEnd: (event) => this.#onModelCallEnd(event),
    };
  }

  async #prepareStep(step: Parameters<PrepareStep>[0]): Promise<Awaited<ReturnType<PrepareStep>>> {
    const { guard, conversation } = this.#options;
    await this.#resume(step.initialMessages);
    await this.#admissions.releaseAll();
    this.#users.add(step.experimental_steeringMessages ?? []);

    // Labelled first, so that the application's hook cannot summarise what the model may not see.
    const labelled = await this.#clientResults.label(step.messages);
    const prepared = await this.#settings.prepareStep?.({ ...step, messages: labelled });
    const chosen = prepared?.messages
      ? await this.#clientResults.label(prepared.messages)
      : labelled;

    const known = this.#auditedPrefix(chosen);
    const added = chosen.slice(known);
    const history = toHistory(added, this.#users.classify);
    const turn = await conversation.beginTurn(known > 0 ? [...this.#witness, ...history] : history);
    const witness =
      history.findLast(({ role }) => role === "tool") ??
      history.find(({ role }) => role !== "user");
    if (witness) this.#witness = [witness];
    const checked = await this.#fileLinks.check(added);
    this.#sent = checked === added ? chosen : [...chosen.slice(0, known), ...checked];
    return {
      ...prepared,
      messages: this.#sent,
      activeTools: withReveal(prepared?.activeTools, guard),
      model: guardModel(prepared?.model ?? step.model, {
        ...this.#options,
        tools: this.#settings.tools,
        hasClientTools: this.#clientTools.size > 0,
        turn,
        providerInputs: this.#providerInputs,
      }),
    };
  }

  /** How many messages the last step has audited. A hook of the application may edit any of them. */
  #auditedPrefix(messages: readonly ModelMessage[]): number {
    const sent = this.#settings.prepareStep ? [] : (this.#sent ?? []);
    return sent.every((message, index) => message === messages[index]) ? sent.length : 0;
  }

  /** Settles the approvals that the run starts with. The SDK acts on them before its first step. */
  #resume(messages: ModelMessage[]): Promise<Set<string>> {
    return (this.#resumed ??= (async () => {
      this.#users.add(messages);
      return passOnAnswers(answeredCalls(messages), this.#options);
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
      await this.#options.conversation.labelContext({ origins: [], callId: call.id });
      return status;
    }
    if (!tool) return status;
    const kind = kindOf(tool);
    if (kind === "search") return (await this.#judgeSearch(call, tool)) ?? status;
    if (kind !== "server") return status;

    admitters.set(toolCall, () => this.#admissions.hold(call, admitOptions(tool, call)));
    const asksItself = typeOf(status) === "user-approval";
    const verdict = this.#sent
      ? await this.#judgeEarly(call, tool, asksItself)
      : await this.#judgeResumed(call, event.messages, asksItself);
    return verdict ?? status;
  }

  /** Finds out before `execute` whether to pause, and spares a person a question that is moot. */
  async #judgeEarly(call: Call, tool: Tool, asksItself: boolean): Promise<ToolApprovalStatus> {
    const { guard, conversation, pauses } = this.#options;
    if (guard.mode === "shadow" || !(pauses || asksItself)) return undefined;
    const { verdict } = await conversation.check(call);
    const settlesNow = verdict === "ask" ? pauses : verdict === "deny" && asksItself;
    if (!settlesNow) return undefined;

    const admission = await this.#admissions.hold(call, {
      ...admitOptions(tool, call),
      pause: pauses,
    });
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
    const { conversation } = this.#options;
    if ((await this.#resume(messages)).has(call.id)) return undefined;
    // This call's arguments come from the client, like the history around them.
    await conversation.beginTurn(
      toHistory(await this.#clientResults.label(messages), this.#users.classify),
    );
    if (asksItself) return undefined;
    // A request that was answered through the guard is open no more, but has left a token.
    const { verdict, approval } = await conversation.check(call);
    if (verdict !== "ask" || approval?.scope === "granted") {
      const message = "No approval is open for this call.";
      await this.#admissions.hold(call, { refuse: { code: "approval-invalid", message } });
    }
    return undefined;
  }

  async #judgeSearch(call: Call, tool: Tool): Promise<ToolApprovalStatus> {
    const manifest = isBuiltInSearch(tool) ? {} : undefined;
    const admission = await this.#options.conversation.admit({ ...call, manifest });
    if (admission.status !== "admitted") return { type: "denied", reason: admission.message };
    // It returns only the names and descriptions of the agent's own tools.
    await admission.label({ result: [] });
    return undefined;
  }

  /** The SDK answers a call with invalid input itself, from nothing but that input. */
  async #onModelCallEnd(event: ModelCallEnd): Promise<void> {
    for (const { type, invalid, toolCallId: callId } of event.content) {
      if (type !== "tool-call" || !invalid) continue;
      await this.#options.conversation.labelContext({ origins: [], callId });
    }
    const { onLanguageModelCallEnd, experimental_onLanguageModelCallEnd } = this.#settings;
    await (onLanguageModelCallEnd ?? experimental_onLanguageModelCallEnd)?.(event);
  }
}
