import type { ApprovalRequest } from "@chaincaps/core";
import { deliver, type Message, refuseUnguarded } from "@chaincaps/core/kit";
import type { Agent } from "@mastra/core/agent";
import { type MastraModelConfig, resolveModelConfig } from "@mastra/core/llm";
import type { ProcessInputStepResult } from "@mastra/core/processors";
import type { AgentTools } from "./agent-tools.ts";
import { guardModel } from "./guard-model.ts";
import type { GuardedRun } from "./guarded-run.ts";
import { isRecord, unsupported } from "./guarded.ts";
import type { Hooks, RunOptions } from "./internals.ts";
import type { ToolContext } from "./tool-context.ts";

type PrepareStep = NonNullable<RunOptions["prepareStep"]>;

/** A run that has been asked for. Its thread is known only once Mastra gathers the tools. */
export interface Launch {
  /** Runs `work` where the run was asked for, which may be within a guarded call. */
  readonly asCaller: <T>(work: () => T) => T;
  readonly isDelegated: boolean;
  readonly given?: readonly Message[] | undefined;
  readonly answer?: { request: ApprovalRequest; resumeData: Record<string, unknown> } | undefined;
  run?: GuardedRun;
  hasTools?: boolean;
  forgetsClientCalls?: boolean;
}

const launches = new WeakMap<object, Launch>();
const originals = new WeakMap<object, unknown>();

/** Our hook is how a launch finds its way through Mastra to where the tools are gathered. */
export function launchOf(hooks: Hooks | undefined): Launch | undefined {
  return hooks?.beforeToolCall && launches.get(hooks.beforeToolCall);
}

/** Mastra hands a run's options to the runs that follow it, and each must be guarded once. */
function own<T extends object>(callback: T | undefined): T | undefined {
  return callback && originals.has(callback)
    ? (originals.get(callback) as T | undefined)
    : callback;
}

function inPlaceOf<T extends object>(original: T | undefined, ours: T): T {
  originals.set(ours, original);
  return ours;
}

/** The caller's options with ours around them. A per-call callback replaces the agent's default. */
export async function guardOptions(
  launch: Launch,
  given: RunOptions,
  defaults: RunOptions,
  agent: Agent,
): Promise<RunOptions> {
  const prepare = own(given.prepareStep) ?? defaults.prepareStep;
  const onFinish = own(given.onFinish) ?? defaults.onFinish;
  const before =
    own(given.hooks?.beforeToolCall) ??
    defaults.hooks?.beforeToolCall ??
    agent.getConfiguredToolHooks()?.beforeToolCall;
  const beforeToolCall = inPlaceOf(before, guardHook(launch, before));
  launches.set(beforeToolCall, launch);
  return {
    ...given,
    ...(await guardFormatter(launch, given, defaults, agent)),
    hooks: { ...given.hooks, beforeToolCall },
    prepareStep: inPlaceOf(prepare, guardSteps(launch, prepare)),
    onFinish: inPlaceOf(onFinish, async (event) => {
      const texts = [event.text, ...event.steps.map(({ text }) => text)];
      // An unrecorded reply only narrows the budget, which is no reason to fail a finished run.
      await launch.run?.recordRewritten(texts).catch(() => undefined);
      await onFinish?.(event);
    }),
    // A background task is stored before it is judged, and a worker would run it with no guard.
    disableBackgroundTasks: true,
  };
}

/** Structured output can come from a second model, whose reply is a way out like the first one's. */
async function guardFormatter(
  launch: Launch,
  given: RunOptions,
  defaults: RunOptions,
  agent: Agent,
): Promise<object> {
  const formatting = ({ structuredOutput }: { structuredOutput?: { model?: MastraModelConfig } }) =>
    structuredOutput;
  const [ofCall, ofAgent] = [formatting(given), formatting(defaults)];
  const config = ofCall?.model ?? ofAgent?.model;
  if (config === undefined) return {};
  const model = await resolveModelConfig(config, given.requestContext, agent.getMastraInstance());
  return {
    structuredOutput: { ...ofCall, model: guardModel(model, {}, () => guardedRunOf(launch)) },
  };
}

function guardedRunOf({ run, hasTools }: Launch): GuardedRun {
  if (!run || !hasTools)
    throw unsupported(
      "This version of Mastra gathers its tools where ChainCaps cannot guard them.",
    );
  return run;
}

function guardHook(
  launch: Launch,
  before: Hooks["beforeToolCall"],
): NonNullable<Hooks["beforeToolCall"]> {
  return async (event) => {
    const host = guardedRunOf(launch);
    const said = await before?.(event);
    if (!isRecord(said) || said.proceed !== false) return said;
    // The hook answers for the tool, from a cache perhaps, so its answer gets the tool's label.
    const { toolCallId: id } = event.context as ToolContext;
    const call = { ...host.identify(event.toolName, {}), id, args: event.input };
    const labelled = await host.run.conversation.labelResult(call, { result: said.output });
    await host.labelSaved();
    return labelled.status === "shown" ? said : { proceed: false, output: deliver(labelled) };
  };
}

/** Runs after every processor, and so sees the tools and the model that the step will really use. */
function guardSteps(launch: Launch, prepare: PrepareStep | undefined): PrepareStep {
  return async (step) => {
    const run = guardedRunOf(launch);
    await run.recordRewritten([step.steps.at(-1)?.text]);
    const prepared = asResult(await prepare?.(step));
    const given = (prepared.tools ?? step.tools ?? {}) as AgentTools;
    const tools = run.stepTools(given);
    if (launch.forgetsClientCalls && run.clientTools.known.size > 0)
      refuseUnguarded(run.run.guard, "Client tools beside memory need @mastra/core 1.85 or later.");
    const activeTools = run.activeTools(prepared.activeTools ?? step.activeTools, tools);
    const model = prepared.model ? await resolveModelConfig(prepared.model) : step.model;
    return {
      ...prepared,
      ...(tools !== given && { tools }),
      ...(activeTools && { activeTools }),
      model: guardModel(model as typeof step.model, tools, () => run),
    };
  };
}

/** Mastra also accepts messages, or the message list, as the result of a step's preparation. */
function asResult(prepared: unknown): ProcessInputStepResult {
  if (Array.isArray(prepared)) return { messages: prepared };
  return isRecord(prepared) && !("addSystem" in prepared) ? prepared : {};
}
