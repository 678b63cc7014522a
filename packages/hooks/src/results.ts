// The second phase of a call, where its result can tell more than its arguments did.
import type { Outcome } from "@chaincaps/core";
import { isRecord } from "@chaincaps/core/engine";
import { type HostCall, HostCalls } from "@chaincaps/core/kit";
import type { Answer, ToolUse } from "./event.ts";
import type { Scene } from "./scene.ts";

const DAY_MS = 86_400_000;
const UNKNOWN: Outcome = { error: "unknown" };

type Where = Pick<Scene, "guard" | "conversation">;

/** For an outcome that the model gets whatever we say. One that it may not see leaves only the screen. */
async function labelSeen({ conversation }: Where, { call }: HostCall, outcome: Outcome) {
  const labelled = await conversation.labelResult(call, outcome);
  if (labelled.status !== "shown") await conversation.labelContext({});
}

/**
 * Labels each call whose result we never heard of by all that it could have read. The hosts do not
 * report every failure, and what the model saw of one can leave only by a later write.
 */
export async function settleCalls(where: Where): Promise<void> {
  const calls = new HostCalls(where.guard.store);
  for (const [id, open] of await calls.all()) {
    if (open.isUnlabelled && open.conversation === where.conversation.id) {
      await labelSeen(where, open, UNKNOWN);
      await calls.set(id, { ...open, isUnlabelled: false });
    } else if (!open.isUnlabelled && open.since < Date.now() - DAY_MS) await calls.set(id);
  }
}

/** The response with the message in place of its texts. The host ignores one of another shape. */
function inShapeOf(response: unknown, message: string): unknown {
  if (typeof response === "string") return message;
  if (Array.isArray(response)) return [{ type: "text", text: message }];
  if (!isRecord(response)) return response;
  const blanked = (key: string, value: unknown) => {
    if (key === "type" || key === "mode") return value;
    return Array.isArray(value) ? [] : inShapeOf(value, message);
  };
  return Object.fromEntries(
    Object.entries(response).map(([key, value]) => [key, blanked(key, value)]),
  );
}

export async function afterCall(scene: Scene, { id }: ToolUse): Promise<Answer> {
  const { guard, conversation, event } = scene;
  const calls = new HostCalls(guard.store);
  const open = await calls.get(id);
  if (open?.conversation !== conversation.id) return {};
  const { tool_response: result } = event.fields;
  let answer: Answer = {};
  if (event.name === "PostToolUseFailure") {
    if (open.isUnlabelled) await labelSeen(scene, open, UNKNOWN);
  } else if (open.needsResult) {
    const labelled = await conversation.labelResult(open.call, { result });
    if (labelled.status !== "shown") {
      const { message } = labelled;
      answer = { replace: { message, response: inShapeOf(result, message) } };
    }
  }
  await calls.set(id);
  return answer;
}
