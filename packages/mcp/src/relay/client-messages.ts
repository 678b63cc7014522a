import type { AdmitOptions, Call, Conversation } from "@chaincaps/core";
import { messageCall } from "@chaincaps/core/kit";
import { at, errorCodes, failure, isId, type Packet, patch } from "../wire/packet.ts";
import { denial } from "./answers.ts";
import { isOurQuestion } from "./approvals.ts";
import type { RunningCall } from "./running-call.ts";
import type { Connection, OpenRequest, Route } from "./state.ts";
import { takeTurn } from "./turns.ts";

const emptyNotifications = new Set([
  "notifications/initialized",
  "notifications/roots/list_changed",
]);
/** These report on work that the server asked for, so they count as replies. */
const replyNotifications = new Set(["notifications/progress", "notifications/tasks/status"]);

/** Relays a client's notification, or drops it. */
export async function handleNotification(connection: Connection, packet: Packet, route: Route) {
  const { guard, name, warn } = connection.server.options;
  const { method = "", params } = packet.message;
  const conversation = route.conversation(packet.message) ?? connection.conversation;
  if (method === "notifications/cancelled") return cancellation(connection, packet, route);

  const turn = takeTurn(guard, conversation);
  let sent;
  try {
    if (turn.ready) await turn.ready;
    let refusal;
    if (replyNotifications.has(method)) {
      refusal = await judgeReply(connection, conversation, method);
    } else if (!emptyNotifications.has(method)) {
      // A server might run a request that lacks its id, and then nothing would be checked.
      const known = method.startsWith("notifications/") || guard.policy.allowsMethod(method, name);
      const message = "A message with this method needs an id.";
      refusal = await judge(conversation, messageCall(method, name, { writes: true }), {
        refuse: known ? undefined : { code: "unsupported", message },
      });
    } else if (Object.keys(params ?? {}).some((key) => key !== "_meta")) {
      refusal = await judge(conversation, messageCall(method, name));
    }
    if (refusal)
      warn(`dropped a notification from the client (${refusal.decision.code ?? "denied"}).`);
    else sent = route.toServer(packet);
  } finally {
    turn.leave();
  }
  return sent;
}

async function cancellation(connection: Connection, packet: Packet, route: Route) {
  const { server } = connection;
  const id = at(packet.message.params, "requestId");
  const request = isId(id) ? connection.open.get(id) : undefined;
  const ended = request && cancel(connection, request);
  if (request && !request.sent) return;

  // The cancellation itself always passes; its reason is text for the server like any other.
  let allowed = packet;
  if (at(packet.message.params, "reason") !== undefined) {
    const run = server.runIn(request?.conversation ?? connection.conversation);
    if (!(await run.wouldRun(messageCall("notifications/cancelled", server.options.name))))
      allowed = patch(packet, "params", { reason: undefined });
  }
  await Promise.all([route.toServer(allowed), ended]);
}

/** Drops a request: if it still waits on our side, it never reaches the server. */
export async function cancel(connection: Connection, request: OpenRequest): Promise<void> {
  connection.open.delete(request.id);
  request.cancelled = true;
  request.interrupt?.();
  request.route.abandon?.(request.id);
  if (request.sent) await giveUp(connection, request);
}

/** Stops waiting for a request that the server has. */
export async function giveUp(connection: Connection, { id, call, labelsErrorsOnly }: OpenRequest) {
  connection.cancelled.set(String(id), true);
  if (!call || labelsErrorsOnly) return;
  if (connection.unlabelled.size < 256) connection.unlabelled.add(call);
  else connection.hushed = true;
  await call.end();
}

/** Relays the client's answer to a question of the server's, or tells the server that it cannot. */
export async function handleReply(connection: Connection, packet: Packet, route: Route) {
  const { id, error } = packet.message;
  if (isId(id) && isOurQuestion(id)) {
    connection.questions.get(id)?.(packet.message);
    return;
  }
  const question = isId(id) ? connection.serverQuestions.get(id) : undefined;
  const { method = "response", causes } = question ?? {};
  if (isId(id)) connection.serverQuestions.delete(id);
  if (method === "ping" && JSON.stringify(packet.message.result) === "{}") {
    return route.toServer(packet);
  }

  const conversation = route.conversation(packet.message) ?? connection.conversation;
  const refusal = await judgeReply(connection, conversation, method, causes);
  if (!refusal) return route.toServer(packet);
  // The server is the destination that was refused, so it is not told which sources forbid it.
  const message = "ChainCaps withheld the client's answer.";
  return route.toServer(
    error === undefined
      ? denial(packet, message, { code: refusal.decision.code })
      : failure(packet, errorCodes.internal, message),
  );
}

async function judgeReply(
  connection: Connection,
  conversation: Conversation,
  method: string,
  causes: readonly RunningCall[] = [],
) {
  const { running, options } = connection.server;
  const own = new Set([...connection.open.values()].map(({ call }) => call));
  const calls = [...running].filter(
    (call) => own.has(call) || call.conversation.id === conversation.id,
  );
  // A server may go on with a call that was cancelled or timed out after it asked.
  const affected = new Set([...calls, ...causes]);
  const refuse = method === "roots/list" ? undefined : await refusalOfReply(affected, conversation);
  return judge(conversation, messageCall(method, options.name), { refuse });
}

/**
 * What the client tells a server can end up wherever a running call writes. So those writes must
 * also be allowed by whatever the model has read since they were admitted.
 */
export async function refusalOfReply(
  calls: Iterable<RunningCall>,
  sender: Conversation,
): Promise<AdmitOptions["refuse"]> {
  for (const running of calls) {
    const { admitted, conversation } = running;
    if (!admitted.decision.destinations.length) continue;
    for (const reader of sender.id === conversation.id ? [conversation] : [conversation, sender]) {
      const code = await obstacleSince(running, reader);
      // The decision's own reasons may name origins that the model has not seen.
      const message = "This input could reach a place that the conversation may no longer reach.";
      if (code) return { code, message };
    }
  }
  return undefined;
}

async function obstacleSince({ call, admitted }: RunningCall, reader: Conversation) {
  const { lineage, origins } = admitted.decision;
  const judged = new Set([...lineage, ...origins].map(({ origin }) => origin));
  const now = await reader.check(call);
  const fresh = now.reasons.find(({ source, code }) =>
    source ? !judged.has(source.origin) : code !== "resource-busy",
  );
  if (fresh) return fresh.code;
  if (now.lineage.every(({ origin }) => judged.has(origin))) return undefined;
  // An approval does not cover later reads. A write to storage must carry their labels too, and
  // only an admission records those.
  return now.code ?? (await judge(reader, call))?.decision.code;
}

async function judge(conversation: Conversation, call: Call, options?: AdmitOptions) {
  const admission = await conversation.admit(call, options);
  if (admission.status !== "admitted") return admission;
  await admission.release();
  return undefined;
}
