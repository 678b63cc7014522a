import { isDeepStrictEqual } from "node:util";
import type { Admitted, Call, Conversation, Guard, Outcome } from "@chaincaps/core";
import { deliver, errorFor, holdsHandle, type Run } from "@chaincaps/core/kit";
import { approvalPayload, declined, isApprovalPayload, pendingApprovals } from "./approvals.ts";
import { unsupported } from "./guarded.ts";

export type Suspend = (payload: unknown, options?: unknown) => unknown;

/** How Mastra lets one call suspend, and what it hands back on resume. */
export interface Suspension {
  readonly suspend?: Suspend | undefined;
  readonly resumeData?: unknown;
  readonly suspendPayload?: unknown;
}

/** What the tool gets in place of the channels by which it could reach the outside. */
export interface Channels extends Suspension {
  readonly sealed: boolean;
  /** Labels a piece of progress, and says whether it may be passed on. */
  readonly mayShow: (chunk: unknown) => Promise<boolean>;
}

export type Parse = (args: unknown) => { data?: unknown; error?: unknown };

export interface Invocation {
  readonly run: Run;
  readonly call: Call;
  /** The `id` of the tool, by which `guardTools` knows that this call is already admitted. */
  readonly toolId: string | undefined;
  readonly suspension: Suspension;
  /** What Mastra will do to the arguments on their way from `execute` to the tool. */
  readonly parse?: Parse | undefined;
  readonly onSubstitute?: ((message: string) => void) | undefined;
  readonly execute: (args: unknown, channels: Channels) => unknown;
}

const running = new WeakMap<Conversation, { toolId: string | undefined; args: unknown }>();

/** True, once, for the very call that an agent or a workflow is running. */
export function takeAdmitted(guard: Guard, toolId: string, args: unknown): boolean {
  const current = guard.current();
  const outer = current && running.get(current);
  if (!current || outer?.toolId !== toolId || !isDeepStrictEqual(outer.args, args)) return false;
  return running.delete(current);
}

/** Admits a call, runs it and labels what comes of it. A refusal is thrown, as Mastra garbles others. */
export async function runCall(invocation: Invocation): Promise<unknown> {
  const { run, call, parse, suspension } = invocation;
  const parsed = parse?.(call.args) ?? { data: call.args };
  // A handle may stand where the schema wants an address, so such a call is not invalid yet.
  if (parsed.error !== undefined && !holdsHandle(call.args)) return parsed.error;
  const args = parsed.error === undefined ? parsed.data : call.args;

  // A yes is never taken from here: the model can supply `resumeData` as an argument.
  const refuse = wasPaused(suspension) ? declined(suspension.resumeData) : undefined;
  const canPause = suspension.suspend !== undefined;
  const admission = await run.admit({ ...call, args }, { canPause, refuse });
  if (admission.status === "refused") throw errorFor(admission);
  if (admission.status === "paused")
    return suspension.suspend?.(approvalPayload(admission.request));
  return runAdmitted(invocation, admission, admission.args === args ? call.args : admission.args);
}

/** Whether the tool will be told that it resumes. Mastra then hands it the arguments unparsed. */
export function resumes(suspension: Suspension): boolean {
  return suspension.resumeData != null && !wasPaused(suspension);
}

async function runAdmitted(invocation: Invocation, admission: Admitted, input: unknown) {
  const { call, parse, suspension, toolId } = invocation;
  const state = { suspended: false };
  const mayShow = async (result: unknown) =>
    (await admission.label({ result, partial: true })).status === "shown" && !admission.sealed;
  const suspend: Suspend = async (payload, options) => {
    state.suspended = true;
    const [request] = pendingApprovals(payload);
    if (request) return suspension.suspend?.(approvalPayload(request, { relayed: true }), options);
    return suspension.suspend?.((await mayShow(payload)) ? payload : {}, options);
  };
  const channels = {
    resumeData: wasPaused(suspension) ? undefined : suspension.resumeData,
    suspendPayload: wasPaused(suspension) ? undefined : suspension.suspendPayload,
    suspend: suspension.suspend && suspend,
    sealed: admission.sealed,
    mayShow,
  };

  let outcome: Outcome;
  try {
    if (parse && input !== call.args) requireStable(parse, input);
    running.set(admission.conversation, { toolId, args: admission.args });
    outcome = { result: await admission.enter(() => invocation.execute(input, channels)) };
  } catch (error) {
    outcome = { error };
  }
  running.delete(admission.conversation);

  if (state.suspended && isSuspension(outcome)) {
    await admission.release();
  } else {
    const labelled = await admission.label(outcome);
    if (labelled.status === "replaced") {
      invocation.onSubstitute?.(labelled.message);
      return deliver(labelled);
    }
  }
  if ("error" in outcome) throw outcome.error;
  return outcome.result;
}

/** A tool that Mastra started early suspends by an error, and any other by returning nothing. */
function isSuspension(outcome: Outcome): boolean {
  if (!("error" in outcome)) return outcome.result === undefined;
  for (let error = outcome.error; error instanceof Error; error = error.cause) {
    if (error.name === "EagerToolExecutionNotRun") return true;
  }
  return false;
}

/** Whether it was this call that waited for a person, and not the tool or something within it. */
function wasPaused({ suspendPayload }: Suspension): boolean {
  return isApprovalPayload(suspendPayload) && !suspendPayload.relayed;
}

export function requireStable(parse: Parse, args: unknown): void {
  const { data, error } = parse(args);
  if (error === undefined && !isDeepStrictEqual(data, args)) {
    throw unsupported("The tool's schema would change an argument after it was judged.");
  }
}
