import type { Conversation } from "@chaincaps/core";
import { messageCall, unlessShadow } from "@chaincaps/core/kit";
import {
  at,
  edit,
  errorCodes,
  isId,
  isRequest,
  objectAt,
  type Message,
  type Packet,
} from "../wire/packet.ts";
import { denial } from "./answers.ts";
import { isOurQuestion } from "./approvals.ts";
import type { RunningCall } from "./running-call.ts";
import type { Connection, Route } from "./state.ts";
import { screenTask } from "./tasks.ts";

/** These say that something has happened, and the client then asks for it. */
const signals = new Set([
  ...["tools", "prompts", "resources"].map((list) => `notifications/${list}/list_changed`),
  "notifications/resources/updated",
  "notifications/subscriptions/acknowledged",
  "notifications/elicitation/complete",
  "ping",
  "roots/list",
  ...["get", "result", "list", "cancel"].map((verb) => `tasks/${verb}`),
]);
const questions = new Set(["sampling/createMessage", "elicitation/create"]);
const taskReports = new Set(["notifications/tasks/status", "notifications/tasks"]);

/** The request that a server's message names as its cause. */
export function causeOf(connection: Connection, { method, params }: Message) {
  const subscription = at(params, "_meta", "io.modelcontextprotocol/subscriptionId");
  if (isId(subscription)) return connection.open.get(subscription);
  const token = method === "notifications/progress" ? at(params, "progressToken") : undefined;
  if (token === undefined) return undefined;
  return [...connection.open.values()].find(
    ({ packet, sent }) => sent && at(packet.message.params, "_meta", "progressToken") === token,
  );
}

/** Labels a server's notification or request, and gives what the client may have of it. */
export async function screenMessage(
  connection: Connection,
  packet: Packet,
  { route, arrival }: { readonly route: Route; readonly arrival: number },
): Promise<Packet | undefined> {
  const { guard, name } = connection.server.options;
  const { message } = packet;
  const { method = "", params } = message;
  const conversation = route.conversation(message) ?? connection.conversation;
  const readOfServer = async () => {
    const call = messageCall(method, name, { reads: true });
    return (await conversation.labelResult(call, { result: params })).status === "shown";
  };

  if (isRequest(message)) {
    const isKnown = signals.has(method) || questions.has(method);
    const calls = signals.has(method) ? [] : possibleCauses(connection, conversation);
    const isAllowed = isKnown || guard.policy.allowsMethod(method, name);
    const notFound = { text: "Method not found", errorCode: errorCodes.methodNotFound };
    let refusal: { text: string; errorCode?: number } | undefined;
    if (!isAllowed) refusal = unlessShadow(guard, notFound);
    if (isOurQuestion(message.id)) refusal = { text: "This id is reserved." };
    if (!refusal && !signals.has(method)) {
      const mayShow =
        (await mayAllShow(connection, calls, arrival)) &&
        ((isKnown && calls.length > 0) || (!connection.hushed && (await readOfServer())));
      if (!mayShow) refusal = { text: "ChainCaps withheld this request from the client." };
    }
    if (refusal) return void route.toServer(denial(packet, refusal.text, refusal));
    connection.serverQuestions.set(message.id, { method, causes: calls });
    return packet;
  }

  if (signals.has(method)) return packet;
  if (taskReports.has(method)) {
    const bare = await screenTask(connection, { conversation, packet }, objectAt(params));
    const subscription = at(params, "_meta", "io.modelcontextprotocol/subscriptionId");
    const _meta = isId(subscription)
      ? { "io.modelcontextprotocol/subscriptionId": subscription }
      : undefined;
    return bare ? edit(packet, (report) => ({ ...report, params: { ...bare, _meta } })) : packet;
  }

  // Progress is labelled as its own call's. Anything else could be about any call.
  const token = method === "notifications/progress" ? at(params, "progressToken") : undefined;
  const calls = possibleCauses(connection, conversation);
  const named = token === undefined ? [] : calls.filter((call) => call.progressToken === token);
  if (named.length) return (await mayAllShow(connection, named, arrival)) ? packet : undefined;

  const mayShow =
    !connection.hushed &&
    (await mayAllShow(connection, calls, arrival)) &&
    (!guard.policy.allowsMethod(method, name) || (await readOfServer()));
  if (mayShow) return packet;
  if (method !== "notifications/cancelled") return undefined;
  return edit(packet, (notice) => ({
    ...notice,
    params: { requestId: at(notice.params, "requestId") },
  }));
}

/** The calls that the server is working on for this connection or conversation. */
function possibleCauses(connection: Connection, conversation: Conversation): RunningCall[] {
  const calls = [...connection.open.values()].flatMap(({ sent, call, labelsErrorsOnly }) =>
    sent && call && !labelsErrorsOnly ? [call] : [],
  );
  const tasks = [...connection.server.tasks.values()].filter(
    (call) => connection.server.running.has(call) && call.conversation.id === conversation.id,
  );
  return [...calls, ...connection.unlabelled, ...tasks];
}

async function mayAllShow(connection: Connection, calls: readonly RunningCall[], arrival: number) {
  for (const call of calls) {
    // One label covers every message that was already here, so a burst costs no more than one.
    if (call.labelledThrough >= arrival) continue;
    const { arrivals } = connection.server;
    const mayShow = await call.mayShowProgress();
    if (connection.unlabelled.delete(call) && !mayShow) connection.hushed = true;
    if (!mayShow) return false;
    call.labelledThrough = arrivals;
  }
  return true;
}
