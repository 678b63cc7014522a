import type { ApprovalAnswer, ApprovalRequest, Conversation } from "@chaincaps/core";
import type { Answered, Run } from "@chaincaps/core/kit";
import type { RunnableConfig } from "@langchain/core/runnables";
import { Command, interrupt } from "@langchain/langgraph";
import { nextResumeValue, type Scratchpad, scratchpadOf } from "./internals.ts";

const type = "chaincaps-approval";

/** The resume value. It names each request, since LangGraph gives one value to every paused call. */
interface Answers {
  readonly type: typeof type;
  readonly answers: readonly (ApprovalAnswer & { readonly id: string })[];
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
export async function settleAnswers(run: Run, config: RunnableConfig | undefined): Promise<void> {
  for (const { id, ...answer } of answersFor(run.conversation, config))
    await run.answer({ request: { id }, answer });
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
