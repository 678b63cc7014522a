import type { Call } from "@chaincaps/core";
import { auditCalls, type Run } from "@chaincaps/core/kit";
import {
  asSchema,
  type ModelMessage,
  type Tool,
  type ToolApprovalConfiguration,
  type ToolApprovalStatus,
  type ToolSet,
} from "ai";
import { own } from "./tool-kind.ts";

export type ApprovalRules = ToolApprovalConfiguration<ToolSet, Record<string, unknown>>;
export type ApprovalEvent = Parameters<Extract<ApprovalRules, (event: never) => unknown>>[0];

/** The `reason` of an approval response that also covers the rest of the conversation. */
const grantReason = "conversation";

export interface AnsweredCall {
  readonly call: Call & { readonly id: string };
  readonly approved: boolean;
  readonly reason: string | undefined;
}

/** The approval responses that the SDK will act on: those of a final tool message. */
export function answeredCalls(messages: readonly ModelMessage[]): AnsweredCall[] {
  const last = messages.at(-1);
  if (last?.role !== "tool") return [];
  const responses = last.content.filter((part) => part.type === "tool-approval-response");
  if (responses.length === 0) return [];

  const parts = messages.flatMap(({ role, content }) =>
    role === "assistant" && typeof content !== "string" ? content : [],
  );
  const calls = parts.filter((part) => part.type === "tool-call");
  const requests = parts.filter((part) => part.type === "tool-approval-request");
  const answered = new Map<string, AnsweredCall>();
  for (const { approvalId, approved, reason } of responses) {
    const id = requests.findLast((request) => request.approvalId === approvalId)?.toolCallId;
    const found = calls.findLast(({ toolCallId }) => toolCallId === id);
    if (id === undefined || !found || answered.has(id)) continue;
    answered.set(id, { call: { id, tool: found.toolName, args: found.input }, approved, reason });
  }
  return [...answered.values()];
}

/** The SDK cannot resume a sub-agent. */
export function canPause({ pauses, conversation }: Run): boolean {
  return pauses && !conversation.nested;
}

/** Hands answers to the guard, and returns the ids of the calls that it was waiting on. */
export async function passOnAnswers(
  run: Run,
  answers: readonly AnsweredCall[],
): Promise<Set<string>> {
  const awaited = new Set<string>();
  const ids = answers.map(({ call }) => call.id);
  await auditCalls(run.conversation, ids);
  for (const { call, approved, reason } of answers) {
    const request = canPause(run) ? await run.conversation.pendingApproval(call) : undefined;
    const scope = reason === grantReason ? "conversation" : "once";
    if (request && (await run.answer({ request, answer: { allow: approved, scope } })))
      awaited.add(call.id);
    if (approved) continue;
    // The SDK answers a refused call itself and runs no hook for it, so it is put on record here.
    const admission = awaited.has(call.id) ? await run.admit(call) : undefined;
    if (admission?.status === "admitted") await admission.release();
    await run.answeredWithoutData(call.id);
  }
  return awaited;
}

/** What the application's own rules say, in the SDK's order of precedence. */
export async function ownVerdict(
  rules: ApprovalRules | undefined,
  event: ApprovalEvent,
): Promise<ToolApprovalStatus> {
  if (typeof rules === "function") return rules(event);
  const { toolCall, tools, messages, runtimeContext, toolsContext } = event;
  const { toolName, toolCallId } = toolCall;
  const rule = own(rules, toolName);
  const tool = own(tools, toolName);
  const { needsApproval } = (tool ?? {}) as { needsApproval?: boolean | NeedsApproval };
  if (rule != null && typeof rule !== "function") return rule;
  if (!rule && typeof needsApproval !== "function")
    return needsApproval ? "user-approval" : undefined;

  const context = await validContext(tool, own(toolsContext, toolName));
  if (rule)
    return rule(toolCall.input, {
      toolCallId,
      messages,
      toolContext: context as never,
      runtimeContext,
    });
  const needed =
    typeof needsApproval === "function" &&
    (await needsApproval(toolCall.input, { toolCallId, messages, context }));
  return needed ? "user-approval" : undefined;
}

type NeedsApproval = (input: unknown, options: object) => boolean | PromiseLike<boolean>;

async function validContext(tool: Tool | undefined, context: unknown): Promise<unknown> {
  const checked = tool?.contextSchema && (await asSchema(tool.contextSchema).validate?.(context));
  if (!checked) return context;
  if (!checked.success) throw checked.error;
  return checked.value;
}

export function typeOf(status: ToolApprovalStatus) {
  return typeof status === "object" ? status.type : status;
}
