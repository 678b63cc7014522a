import {
  type Conversation,
  createGuard,
  type Decision,
  type DenialCode,
  type GuardOptions,
  type Reason,
  type Route,
  type Verdict,
} from "@chaincaps/core";
import type { ReplayCase, ReplayStep } from "./cases.ts";

/** What the guard made of one step. */
export interface ReplayedStep {
  readonly tool: string;
  /** A step that writes nothing and whose result is withheld counts as denied. */
  readonly verdict: Verdict;
  readonly expect: Verdict | undefined;
  readonly code: DenialCode | undefined;
  /** What the model got, if the tool ran. */
  readonly outcome: "shown" | "sealed" | "withheld" | undefined;
  readonly origins: readonly string[];
  readonly destinations: readonly string[];
  readonly reasons: readonly Reason[];
  readonly routes: readonly Route[];
  /** What the model is told in place of the result. */
  readonly message: string | undefined;
}

export interface ReplayedCase {
  readonly id: string | number;
  /** Whether every verdict is the one expected. */
  readonly ok: boolean;
  readonly steps: readonly ReplayedStep[];
}

export type ReplayOptions = Pick<GuardOptions, "approve" | "files" | "store">;

/** Handles are random, so a case names them by the step that returned them. */
function withHandles(args: unknown, handles: readonly (string | undefined)[]): unknown {
  if (!handles.some(Boolean)) return args;
  const text = JSON.stringify(args).replace(
    /\[\[step:(\d+)(?=[.\]])/g,
    (start, step: string) => handles[Number(step) - 1]?.slice(0, -2) ?? start,
  );
  return JSON.parse(text);
}

async function replayStep(
  conversation: Conversation,
  step: ReplayStep,
  { args, decisions }: { args: unknown; decisions: Decision[] },
) {
  const { tool, server, error, result, expect } = step;
  decisions.length = 0;
  const admission = await conversation.admit({ tool, server, args });
  const failed = error !== undefined && error !== false;
  const labelled =
    admission.status === "admitted"
      ? await admission.label(failed ? { error } : { result })
      : undefined;
  const call = admission.decision;
  const after = decisions.find((decision) => decision.phase === "result");
  const withheld = after?.outcome === "withheld" ? after : undefined;
  const substitute = admission.status === "admitted" ? labelled : admission;
  const replayed: ReplayedStep = {
    tool,
    verdict: withheld && call.destinations.length === 0 ? "deny" : call.verdict,
    expect,
    code: (withheld ?? call).code,
    outcome: labelled && (after?.outcome ?? "shown"),
    origins: [...new Set((after ?? call).origins.map((source) => source.origin))],
    destinations: call.destinations,
    reasons: (withheld ?? call).reasons,
    routes: call.routes,
    message: substitute?.status === "shown" ? undefined : substitute?.message,
  };
  return { replayed, handle: labelled?.status === "replaced" ? labelled.handle : undefined };
}

/**
 * Judges a case's steps in a new conversation with a store of its own. No tool runs, and a step
 * that is not allowed contributes nothing.
 *
 * @example
 * const { steps } = await replay(policy, { id: "leak", steps: [{ tool: "read_file", args }] });
 */
export async function replay(
  policy: GuardOptions["policy"],
  { id, prompt, vars, steps }: ReplayCase,
  options: ReplayOptions = {},
): Promise<ReplayedCase> {
  const decisions: Decision[] = [];
  const guard = createGuard({ ...options, policy, onDecision: (one) => void decisions.push(one) });
  const conversation = guard.conversation("replay", { vars });
  if (prompt !== undefined) await conversation.addUserMessage(prompt);
  const handles: (string | undefined)[] = [];
  const all: ReplayedStep[] = [];
  for (const step of steps) {
    const args = withHandles(step.args ?? {}, handles);
    const { replayed, handle } = await replayStep(conversation, step, { args, decisions });
    all.push(replayed);
    handles.push(handle);
  }
  return { id, ok: all.every(({ verdict, expect = verdict }) => verdict === expect), steps: all };
}
