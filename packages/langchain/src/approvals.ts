import {
  isChainCapsError,
  type ApprovalAnswer,
  type ApprovalRequest,
  type Conversation,
  type Guard,
} from "@chaincaps/core";
import type { RunnableConfig } from "@langchain/core/runnables";
import { Command, interrupt } from "@langchain/langgraph";

const type = "chaincaps-approval";

/** A person's answer to one request. */
export interface Answered {
  readonly request: Pick<ApprovalRequest, "id">;
  readonly answer: ApprovalAnswer;
}

/** The resume value. It names each request, since LangGraph gives one value to every paused call. */
interface Answers {
  readonly type: typeof type;
  readonly answers: readonly (ApprovalAnswer & { readonly id: string })[];
}

/** The part of a LangGraph task's scratchpad that holds its resume values. */
interface Scratchpad {
  readonly resume: readonly unknown[];
  readonly nullResume: unknown;
  readonly interruptCounter: number;
}

function isOurs(value: unknown): value is { type: typeof type } {
  return typeof value === "object" && value !== null && "type" in value && value.type === type;
}

/**
 * The requests that a run stopped for. Takes a result, a streamed update or a state snapshot.
 *
 * @example
 * for (const request of pendingApprovals(await agent.invoke(input, config))) show(request.summary);
 */
export function pendingApprovals(output: object): ApprovalRequest[] {
  type Interrupts = readonly { value?: unknown }[];
  const { __interrupt__, tasks } = output as {
    __interrupt__?: Interrupts;
    tasks?: readonly { interrupts?: Interrupts; result?: unknown }[];
  };
  const unfinished = tasks?.filter(({ result }) => result === undefined) ?? [];
  const interrupts = __interrupt__ ?? unfinished.flatMap((task) => task.interrupts ?? []);
  const requests = interrupts.flatMap(({ value }) =>
    isOurs(value) && "request" in value ? [value.request as ApprovalRequest] : [],
  );
  return [...new Map(requests.map((request) => [request.id, request])).values()];
}

/**
 * The input that resumes a paused run. Requests that it does not name stay paused.
 *
 * @example
 * await agent.invoke(resumeWith({ request, answer: { allow: true } }), config);
 */
export function resumeWith(
  answered: Answered | readonly Answered[],
): Command<unknown, never, never> {
  const answers = [answered].flat().map(({ request, answer }) => ({ ...answer, id: request.id }));
  return new Command({ resume: { type, answers } satisfies Answers });
}

function scratchpadOf(config: RunnableConfig | undefined): Scratchpad | undefined {
  return config?.configurable?.__pregel_scratchpad as Scratchpad | undefined;
}

/** What `interrupt` would return next, or undefined if it would pause. */
export function nextResumeValue(config: RunnableConfig | undefined): unknown {
  const pad = scratchpadOf(config);
  if (!pad) return undefined;
  const next = pad.interruptCounter + 1;
  return next < pad.resume.length ? pad.resume[next] : pad.nullResume;
}

export function canPause(config: RunnableConfig | undefined): boolean {
  return Boolean(config?.configurable?.__pregel_checkpointer);
}

type Answer = Answers["answers"][number];

/** The answers that a task was resumed with, and those that a sub-agent's caller was. */
const received = new WeakMap<Scratchpad | Conversation, readonly Answer[]>();

function answersFor(conversation: Conversation, config: RunnableConfig | undefined): Answer[] {
  const pad = scratchpadOf(config);
  while (pad && isOurs(nextResumeValue(config))) {
    const { answers } = interrupt<null, { answers?: unknown }>(null);
    const given = Array.isArray(answers) ? (answers as Answer[]) : [];
    received.set(pad, [...(received.get(pad) ?? []), ...given]);
  }
  return [...(received.get(conversation) ?? []), ...((pad && received.get(pad)) ?? [])];
}

/**
 * Hands the answers that the run was resumed with to the guard. This comes before the call is
 * judged, so that a refusal holds even if the call would no longer ask.
 */
export async function settleAnswers(
  guard: Guard,
  conversation: Conversation,
  config: RunnableConfig | undefined,
): Promise<void> {
  for (const { id, ...answer } of answersFor(conversation, config)) {
    try {
      await guard.approvals.answer(id, answer, { conversation: conversation.id });
    } catch (error) {
      // It is settled, or not this conversation's. Either way the call is judged next.
      if (!isChainCapsError(error) || error.code !== "approval-invalid") throw error;
    }
  }
}

/** An isolated sub-agent's requests are its own conversation's, so only it can settle them. */
export function passAnswersOn(from: Conversation, to: Conversation, config: RunnableConfig): void {
  const answers = answersFor(from, config);
  if (answers.length > 0) received.set(to, answers);
}

/** Stops the run. Returns only if it was resumed with a value that is no answer, and drops that. */
export function pauseFor(request: ApprovalRequest): void {
  interrupt({ type, request });
}
