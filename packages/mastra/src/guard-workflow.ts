import type { Conversation, Guard } from "@chaincaps/core";
import { amend, refuseUnguarded, reportUnguarded } from "@chaincaps/core/kit";
import type { RequestContext } from "@mastra/core/request-context";
import type { AnyWorkflow, StepFlowEntry } from "@mastra/core/workflows";
import { markGuarded, requireGuarded, unsupported } from "./guarded.ts";
import { beforeNested, engineOf, madeFrom } from "./internals.ts";
import { type AdapterOptions, runOf } from "./options.ts";
import { resumes, runCall } from "./run-call.ts";
import { guardedMembers, type ToolContext } from "./tool-context.ts";
import { requireVersion, validateToolInput } from "./version.ts";

interface StepContext extends ToolContext {
  readonly inputData: unknown;
  readonly suspendData?: unknown;
  readonly requestContext: RequestContext;
}

interface Step {
  readonly id: string;
  readonly component?: string | undefined;
  readonly inputSchema?: Parameters<typeof validateToolInput>[0];
  execute(context: StepContext): unknown;
}

interface StepParams {
  readonly step: Step;
  /** The context's own `runId` is another for each item that a nested workflow is run on. */
  readonly runId: string;
  readonly resourceId?: string;
  readonly executionContext: { readonly parentWorkflow?: object };
}

interface Engine {
  executeStep?: (params: StepParams) => unknown;
}

/**
 * Judges each step of a workflow as a call: the policy knows it by its id, and its input is the
 * arguments. A denied step fails. Mappings need no manifest, nor do guarded agents and workflows.
 * It changes the workflow itself and returns it.
 *
 * @example
 * const workflow = guardWorkflow(createWorkflow(config).then(read).then(send).commit(), { guard });
 */
export function guardWorkflow<Given extends AnyWorkflow>(
  workflow: Given,
  options: AdapterOptions,
): Given {
  requireVersion();
  const { guard } = options;
  const engine: Engine = engineOf(workflow);
  const executeStep = engine.executeStep?.bind(engine);
  if (workflow.engineType !== "default" || !executeStep) {
    throw unsupported(`The workflow "${workflow.id}" needs Mastra's default engine to be guarded.`);
  }
  const entries = () => workflow.stepGraph.flatMap(leaves);
  const tools = entries().flatMap((entry) => {
    if (entry.type === "agent" && entry.agent)
      requireGuarded(guard, "agent", entry.id, entry.agent as object);
    if (entry.type === "step") {
      const step = entry.step as Step;
      return isDelegate(guard, step) ? [] : { name: step.id, schema: step.inputSchema };
    }
    if (entry.type !== "tool" && entry.type !== "classifier") return [];
    return { name: entry.id, schema: (entry as { tool?: Partial<Step> }).tool?.inputSchema };
  });
  markGuarded(workflow, `The workflow "${workflow.id}"`);
  reportUnguarded(options, tools);

  beforeNested(workflow, () => requireGuardedParent(guard));
  engine.executeStep = (params) => {
    const { step } = params;
    if (entries().some((entry) => entry.type === "mapping" && entry.id === step.id))
      return executeStep(params);
    const execute = (context: StepContext) => runStep(params, context, options);
    // A proxy, as a step can be a whole workflow, with private fields.
    const guarded = new Proxy(step, {
      get(target, key) {
        const member: unknown = key === "execute" ? execute : Reflect.get(target, key);
        return typeof member === "function" ? (member.bind(target) as unknown) : member;
      },
    });
    return executeStep({ ...params, step: guarded });
  };
  return workflow;
}

function requireGuardedParent(guard: Guard): void {
  if (guard.current()) return;
  refuseUnguarded(
    guard,
    "This workflow is guarded but the one that it is a step of is not. Guard both.",
  );
}

function leaves(entry: StepFlowEntry): StepFlowEntry[] {
  if (entry.type === "parallel" || entry.type === "conditional") return entry.steps;
  return entry.type === "loop" || entry.type === "foreach" ? [entry.step] : [entry];
}

/** Whether a step only hands on to an agent or a workflow, which must then be guarded itself. */
function isDelegate(guard: Guard, step: Step): boolean {
  if (step.component === "WORKFLOW") requireGuarded(guard, "workflow", step.id, step);
  else if (step.component === "AGENT")
    requireGuarded(guard, "agent", step.id, madeFrom(step).agent ?? step);
  else return false;
  return true;
}

/** By the request context, which a run's steps share. */
const lastSteps = new WeakMap<object, { runId: string; conversation: Conversation }>();

async function runStep(params: StepParams, context: StepContext, options: AdapterOptions) {
  const { guard } = options;
  const { step, runId, resourceId, executionContext } = params;
  const isDelegated =
    executionContext.parentWorkflow !== undefined && guard.current() !== undefined;
  if (executionContext.parentWorkflow) requireGuardedParent(guard);
  const { inputData, requestContext, suspend, resumeData, suspendData } = context;
  const about = { requestContext, runId, resourceId, threadId: undefined };
  const suspension = { suspend, resumeData, suspendPayload: suspendData };
  // A tool parses its input once more, unless it resumes.
  const parses = step.component === "TOOL" && !resumes(suspension);
  const last = lastSteps.get(requestContext);
  const earlier = last?.runId === runId ? last.conversation : undefined;
  const run = runOf(options, about, { id: `run:${runId}`, isDelegated, earlier });
  lastSteps.set(requestContext, { runId, conversation: run.conversation });
  return runCall({
    run,
    call: { tool: step.id, args: inputData, manifest: isDelegate(guard, step) ? {} : undefined },
    toolId: madeFrom(step).tool?.id,
    suspension,
    parse: parses ? (input) => validateToolInput(step.inputSchema, input, step.id) : undefined,
    execute(input, channels) {
      const members = guardedMembers(context, channels);
      return step.execute(
        amend(context, { ...members, inputData: input, suspendData: channels.suspendPayload }),
      );
    },
  });
}
