import type { ApprovalRequest, Call } from "@chaincaps/core";
import {
  at,
  isObject,
  type Message,
  notification,
  objectAt,
  type Packet,
  patch,
  respond,
  statelessRevision,
  stringAt,
} from "../wire/packet.ts";
import type { Connection, GuardedServer, OpenRequest } from "./state.ts";

const prefix = "chaincaps-approval";
const multiRoundMethods = new Set(["tools/call", "resources/read", "prompts/get"]);

/** How this request's client can put a form before its user, if at all. */
export function askingStyle(connection: Connection, { packet, method }: OpenRequest) {
  if (connection.server.options.approvals !== "elicit") return undefined;
  const stateless = statelessRevision(packet.message) !== undefined;
  const capabilities = stateless
    ? at(packet.message.params, "_meta", "io.modelcontextprotocol/clientCapabilities")
    : connection.clientCapabilities;
  const modes = at(capabilities, "elicitation");
  if (!isObject(modes) || (modes.url !== undefined && modes.form === undefined)) return undefined;
  if (!stateless) return "request";
  return multiRoundMethods.has(method) ? "round" : undefined;
}

/** Up to 2025-11-25: asks with a request of our own, and says whether a person answered. */
export async function askByRequest(
  connection: Connection,
  request: OpenRequest,
  approval: ApprovalRequest,
): Promise<boolean> {
  const id = `${prefix}-${crypto.randomUUID()}`;
  const { promise, resolve } = Promise.withResolvers<Message | undefined>();
  connection.questions.set(id, resolve);
  request.interrupt = () => resolve(undefined);
  const expiry = Math.min(Date.parse(approval.expires) - Date.now(), 2 ** 31 - 1);
  const timer = setTimeout(request.interrupt, Math.max(expiry, 0));

  void request.route.toClient({ message: { jsonrpc: "2.0", id, ...elicitation(approval) } });
  const reply = await promise;
  clearTimeout(timer);
  connection.questions.delete(id);
  if (!reply)
    void request.route.toClient(notification("notifications/cancelled", { requestId: id }));
  return !request.cancelled && settle(connection.server, request, approval.id, reply?.result);
}

export function isOurQuestion(id: unknown): boolean {
  return typeof id === "string" && id.startsWith(prefix);
}

/** From 2026-07-28: the result that makes the client ask its user and send the call again. */
export function askByRound(server: GuardedServer, request: Packet, approval: ApprovalRequest) {
  const state = `${prefix}-${crypto.randomUUID()}`;
  const { requestState, inputResponses } = objectAt(request.message.params);
  server.approvalRounds.set(state, { requestId: approval.id, requestState, inputResponses });
  const inputRequests = { [prefix]: elicitation(approval) };
  return respond(request, {
    result: { resultType: "input_required", inputRequests, requestState: state },
  });
}

export function isApprovalRetry({ packet }: OpenRequest): boolean {
  return isOurQuestion(at(packet.message.params, "requestState"));
}

/**
 * Takes our round out of a retried call, and passes on its answer if it was asked for this very
 * call. Says whether the client has had its chance to ask.
 */
export async function takeRound(server: GuardedServer, request: OpenRequest, call: Call) {
  const { params } = request.packet.message;
  const state = stringAt(params, "requestState") ?? "";
  const round = server.approvalRounds.get(state);
  server.approvalRounds.delete(state);
  request.packet = patch(request.packet, "params", {
    requestState: round?.requestState,
    inputResponses: round?.inputResponses,
  });
  if (!round || (await request.conversation.pendingApproval(call))?.id !== round.requestId) {
    return false;
  }
  return !(await settle(server, request, round.requestId, at(params, "inputResponses", prefix)));
}

// Some hosts accept with empty content, or decline, without showing anything. Only the field is
// a person's answer; without it the request stays open, to be answered elsewhere.
async function settle(server: GuardedServer, request: OpenRequest, id: string, reply: unknown) {
  const { allow, remember } = objectAt(reply, "content");
  if (at(reply, "action") !== "accept" || typeof allow !== "boolean") return false;
  const scope = remember === true ? "conversation" : "once";
  await server.runIn(request.conversation).answer({ request: { id }, answer: { allow, scope } });
  return true;
}

function elicitation({ summary }: ApprovalRequest) {
  const properties = {
    allow: { type: "boolean", title: "Allow this call" },
    remember: {
      type: "boolean",
      title: "Do not ask again",
      description: "For these destinations and origins, until the conversation is reset.",
    },
  };
  return {
    method: "elicitation/create",
    params: {
      message: `ChainCaps needs your approval.\n\n${summary}`,
      requestedSchema: { type: "object", properties, required: ["allow"] },
    },
  };
}
