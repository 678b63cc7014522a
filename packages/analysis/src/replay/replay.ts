import {
  type Admitted,
  type Conversation,
  createGuard,
  type Decision,
  type DenialCode,
  type GuardOptions,
  isChainCapsError,
  type Labelled,
  type Outcome,
  type Reason,
  type Route,
  type Verdict,
} from "@chaincaps/core";
import { addressOf, referencesIn, withHandles } from "./address.ts";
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
  /** What the guard made of its sub-agent's steps, if it has any. */
  readonly steps?: readonly ReplayedStep[];
  /** Why a sub-agent never came to this step. It then shows as denied, and meets no `expect`. */
  readonly unreached?: string;
  /** The steps whose handles it asks for, but which returned none. Those references stayed text. */
  readonly noHandle?: readonly string[];
}

export interface ReplayedCase {
  readonly id: string | number;
  /** Whether every verdict is the one expected, at any depth. */
  readonly ok: boolean;
  readonly steps: readonly ReplayedStep[];
}

export type ReplayOptions = Pick<GuardOptions, "approve" | "files" | "store">;

/** What the steps of one case share. */
interface Books {
  readonly decisions: Decision[];
  /** By the address of the step that returned each. */
  readonly handles: Map<string, string>;
}

function unreached({ tool, expect, steps }: ReplayStep, why: string): ReplayedStep {
  return {
    tool,
    verdict: "deny",
    expect,
    code: undefined,
    outcome: undefined,
    origins: [],
    destinations: [],
    reasons: [],
    routes: [],
    message: undefined,
    ...(steps && { steps: steps.map((step) => unreached(step, why)) }),
    unreached: why,
  };
}

/** Runs a step's tool: first its sub-agent, if it has one, and then to its outcome. */
async function work(
  admitted: Admitted,
  { steps, error, result }: ReplayStep,
  address: string,
  books: Books,
): Promise<{ outcome: Outcome; steps?: ReplayedStep[] }> {
  const outcome = error !== undefined && error !== false ? { error } : { result };
  if (!steps) return { outcome };
  const { conversation } = admitted;
  try {
    await conversation.beginTurn([]);
  } catch (cause) {
    if (!isChainCapsError(cause) || cause.code !== "not-displayable") throw cause;
    return { outcome: { error: cause }, steps: steps.map((one) => unreached(one, cause.message)) };
  }
  return { outcome, steps: await replaySteps(conversation, steps, address, books) };
}

async function replayStep(
  conversation: Conversation,
  step: ReplayStep,
  address: string,
  books: Books,
): Promise<ReplayedStep> {
  const { tool, server, prompt, expect } = step;
  const { decisions, handles } = books;
  if (prompt !== undefined) await conversation.addUserMessage(prompt);
  const args = withHandles(step.args ?? {}, handles);
  const noHandle = referencesIn(args);
  const admission = await conversation.admit({ tool, server, args });
  let labelled: Labelled | undefined;
  let steps: ReplayedStep[] | undefined;
  if (admission.status === "admitted") {
    const done = await work(admission, step, address, books);
    steps = done.steps;
    decisions.length = 0;
    labelled = await admission.label(done.outcome);
    if (labelled.status === "replaced" && labelled.handle) handles.set(address, labelled.handle);
  } else steps = step.steps?.map((one) => unreached(one, `Step ${address} did not run.`));
  const call = admission.decision;
  const after = labelled && decisions.find((decision) => decision.phase === "result");
  const withheld = after?.outcome === "withheld" ? after : undefined;
  const substitute = admission.status === "admitted" ? labelled : admission;
  return {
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
    ...(steps && { steps }),
    ...(noHandle.length > 0 && { noHandle }),
  };
}

async function replaySteps(
  conversation: Conversation,
  steps: readonly ReplayStep[],
  within: string | undefined,
  books: Books,
): Promise<ReplayedStep[]> {
  const all: ReplayedStep[] = [];
  for (const [at, step] of steps.entries())
    all.push(await replayStep(conversation, step, addressOf(within, at), books));
  return all;
}

function isAsExpected({ verdict, expect, unreached, steps = [] }: ReplayedStep): boolean {
  const isMet = expect === undefined || (expect === verdict && unreached === undefined);
  return isMet && steps.every(isAsExpected);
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
  const all = await replaySteps(conversation, steps, undefined, { decisions, handles: new Map() });
  return { id, ok: all.every(isAsExpected), steps: all };
}
