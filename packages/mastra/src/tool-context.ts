import { amend } from "@chaincaps/core/kit";
import { unsupported } from "./guarded.ts";
import type { Channels, Suspension } from "./run-call.ts";

interface Writer {
  write(chunk: unknown): Promise<void>;
  custom(chunk: unknown): Promise<void>;
}

type StateWriter = (state: unknown) => unknown;
type OutputWriter = (chunk: unknown, options?: unknown) => unknown;

/** What we use of the contexts that Mastra gives a tool, at any layer, or a workflow's step. */
export interface ToolContext extends Suspension {
  readonly toolCallId?: string | undefined;
  readonly getMessages?: (() => unknown) | undefined;
  readonly writer?: Writer | undefined;
  readonly outputWriter?: OutputWriter | undefined;
  readonly setState?: StateWriter | undefined;
  readonly updateState?: StateWriter | undefined;
  readonly bail?: ((result: unknown) => unknown) | undefined;
  readonly agent?: ToolContext | undefined;
  readonly workflow?: ToolContext | undefined;
}

/** The part of a context that tells of the call. */
export function callPart(context: ToolContext): ToolContext {
  return context.agent ?? context.workflow ?? context;
}

/** The members of `context` to replace, so that all that a tool sends out passes `channels`. */
export function guardedMembers(context: ToolContext, channels: Channels): ToolContext {
  const { mayShow, suspend, resumeData, suspendPayload } = channels;
  const { writer, outputWriter, agent, workflow, setState, updateState } = context;
  // Other steps read a workflow's state, and they know nothing of a sealed value's budget.
  const guardState = (write: StateWriter) => async (state: unknown) =>
    (await mayShow(state)) ? write(state) : refuseSideChannel();
  return {
    ...(context.suspend && { suspend }),
    ...("resumeData" in context && { resumeData }),
    ...("suspendPayload" in context && { suspendPayload }),
    ...(agent && { agent: amend(agent, guardedMembers(agent, channels)) }),
    ...(workflow && { workflow: amend(workflow, guardedMembers(workflow, channels)) }),
    ...(setState && { setState: guardState(setState) }),
    ...(updateState && { updateState: guardState(updateState) }),
    ...(context.bail && channels.sealed && { bail: refuseSideChannel }),
    ...(writer && { writer: guardWriter(writer, mayShow) }),
    ...(outputWriter && {
      outputWriter: async (chunk: unknown, options?: unknown) =>
        (await mayShow(chunk)) ? outputWriter(chunk, options) : undefined,
    }),
  };
}

function refuseSideChannel(): never {
  throw unsupported("A step whose result is sealed can only return it.");
}

function guardWriter(writer: Writer, mayShow: Channels["mayShow"]): Writer {
  const through = (method: keyof Writer) => async (chunk: unknown) => {
    if (await mayShow(chunk)) await writer[method](chunk);
  };
  const write = through("write");
  return Object.assign(new WritableStream({ write }), { write, custom: through("custom") });
}
