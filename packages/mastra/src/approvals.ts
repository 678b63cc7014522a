import type { ApprovalRequest } from "@chaincaps/core";
import type { Answered, Run } from "@chaincaps/core/kit";
import type { PromptMessage } from "@chaincaps/reply/language-model";
import { isRecord } from "./guarded.ts";

const type = "chaincaps-approval";

/**
 * What a call suspends with while a person decides. Mastra stores it with the run. It is `relayed`
 * if the request is that of a sub-agent or a workflow within the call.
 */
export function approvalPayload(request: ApprovalRequest, { relayed = false } = {}) {
  return { type, v: 1, request, relayed };
}

export function isApprovalPayload(value: unknown): value is ReturnType<typeof approvalPayload> {
  return isRecord(value) && value.type === type && value.v === 1 && isRecord(value.request);
}

const requestJson = /"request":\{(?:"[^"\\]*(?:\\.[^"\\]*)*"|[^"{}])*\}/g;

/**
 * With `autoResumeSuspendedTools`, Mastra prints what calls suspended with in the system prompt. A
 * request is for a person alone: it spells out sealed values, and origins that the model never saw.
 */
export function withoutRequests(prompt: readonly PromptMessage[]): readonly PromptMessage[] {
  const blank = (json: string) => (json.includes('"summary":') ? '"request":{}' : json);
  return prompt.map((message) => {
    const { role, content } = message;
    if (role !== "system" || typeof content !== "string" || !content.includes(type)) return message;
    return { ...message, content: content.replace(requestJson, blank) };
  });
}

// Arguments are never searched: the model writes those.
const holders = ["payload", "suspendPayload", "toolCallSuspended", "toolCalls", "runs"];

function requestsIn(value: unknown): ApprovalRequest[] {
  if (Array.isArray(value)) return value.flatMap(requestsIn);
  if (!isRecord(value)) return [];
  if (isApprovalPayload(value)) return [value.request];
  const steps =
    value.status === "suspended" && isRecord(value.steps) ? Object.values(value.steps) : [];
  const waiting = steps.filter((step) => isRecord(step) && step.status === "suspended");
  return [...holders.map((key) => value[key]), waiting].flatMap(requestsIn);
}

/**
 * The approval requests in the result of `generate` or of a workflow, in a chunk of a stream, or in
 * what `listSuspendedRuns` returns.
 *
 * @example
 * const result = await agent.generate(text, { memory });
 * for (const request of pendingApprovals(result)) console.log(request.summary);
 */
export function pendingApprovals(output: unknown): ApprovalRequest[] {
  return [...new Map(requestsIn(output).map((request) => [request.id, request])).values()];
}

/**
 * The resume data for an answer. It approves only the request that it names.
 *
 * @example
 * await agent.resumeStream(resumeWith({ request, answer: { allow: true } }), { runId });
 */
export function resumeWith({ request, answer: { allow, ...rest } }: Answered) {
  return { ...rest, approved: allow, requestId: request.id };
}

/** Gives the guard the application's answer to a request of this conversation or of a child. */
export async function passOnAnswer(
  run: Run,
  request: ApprovalRequest,
  { approved, scope, approver, requestId = request.id }: Record<string, unknown>,
): Promise<void> {
  // An answer that is sent twice must not settle the request that came next.
  if (requestId !== request.id) return;
  const answer = {
    allow: approved === true,
    scope: scope === "conversation" ? scope : "once",
    approver: typeof approver === "string" ? approver : undefined,
  } as const;
  await run.answer({ request, answer }, request.conversation);
}

/** The reason to refuse a call that a person declined, whatever has become of its request. */
export function declined(resumeData: unknown) {
  if (!isRecord(resumeData) || resumeData.approved !== false) return undefined;
  const reason = typeof resumeData.reason === "string" ? ` ${resumeData.reason}` : "";
  return { code: "approval-refused", message: `A person refused it.${reason}` } as const;
}
