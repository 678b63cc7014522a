import { type Admitted, type Call, type Paused, type Refused, revealTool } from "@chaincaps/core";
import { at, edit, isObject, objectAt, type Packet, stringAt } from "../wire/packet.ts";
import { complete, substitute, textResult } from "./answers.ts";
import { askByRequest, askByRound, askingStyle, isApprovalRetry, takeRound } from "./approvals.ts";
import { refusalOfReply } from "./client-messages.ts";
import { hostCallId, joinChat } from "./join-chat.ts";
import { type Plan, planRequest } from "./methods.ts";
import { RunningCall } from "./running-call.ts";
import type { Connection, OpenRequest } from "./state.ts";
import { reviewTools } from "./tool-list.ts";
import { takeTurn } from "./turns.ts";

/** Judges a request, and then either sends it to the server or answers it. */
export async function handleRequest(
  connection: Connection,
  request: OpenRequest,
  namesConversation: boolean,
): Promise<void> {
  const { server } = connection;
  const { guard } = server.options;
  const plan = planRequest(server, request.method, request.packet.message.params);
  if (request.method === "initialize") {
    connection.clientCapabilities = objectAt(request.packet.message.params, "capabilities");
  }
  const unnamed = {
    code: "unsupported",
    message: `The request has no conversation id. ${server.options.unnamedHint}`,
  } as const;
  const id = hostCallId(request);
  const hasJoined = id !== undefined && (await joinChat(connection, request, id, plan.calls[0]));
  const refuse =
    plan.refuse ?? (namesConversation || hasJoined || plan.labelsErrorsOnly ? undefined : unnamed);

  for (let asked = false; ; asked = true) {
    const turn = takeTurn(guard, request.conversation);
    // An approver who never answers must not hold up the conversation once the client gives up.
    request.interrupt = turn.leave;
    let obstacle: Refused | Paused | undefined;
    let sent: Promise<void> | undefined;
    try {
      if (turn.ready) await turn.ready;
      // A client may call from a list that it got before this process began.
      if (!server.reviewed && request.method === "tools/call") await reviewTools(server, []);
      const [first] = plan.calls;
      if (first && isApprovalRetry(request)) asked = await takeRound(server, request, first);
      obstacle = await admitAll(connection, request, plan, refuse);
      if (!obstacle && !request.cancelled) sent = send(connection, request);
    } finally {
      turn.leave();
    }
    if (sent || (!obstacle && !request.cancelled)) return sent;

    if (obstacle?.status === "paused" && !asked && !request.cancelled) {
      const style = askingStyle(connection, request);
      if (style === "round") {
        return answer(connection, request, askByRound(server, request.packet, obstacle.request));
      }
      if (style && (await askByRequest(connection, request, obstacle.request))) continue;
    }
    if (!obstacle || request.cancelled) {
      if (obstacle?.status === "paused") await guard.approvals.cancel(obstacle.request.id);
      return request.call?.end();
    }
    const hint = obstacle.status === "paused" ? server.options.approvalHint : undefined;
    const message = hint ? `${obstacle.message} ${hint}` : obstacle.message;
    const reason = { code: obstacle.decision.code, errorCode: plan.errorCode };
    const refusal = substitute(request.packet, { message, isError: obstacle.isError }, reason);
    return answer(connection, request, refusal);
  }
}

async function admitAll(
  connection: Connection,
  request: OpenRequest,
  plan: Plan,
  refuse: Plan["refuse"],
) {
  const { server } = connection;
  const { conversation } = request;
  const { params } = request.packet.message;
  if (request.method === "tasks/update") {
    const task = server.tasks.get(stringAt(params, "taskId") ?? "");
    refuse ??= task ? await refusalOfReply([task], conversation) : unknownTask;
  }

  for (const call of plan.calls) {
    if (request.call) await request.call.end();
    if (request.cancelled) break;
    const admission = await server
      .runIn(conversation)
      .admit(call, { canPause: true, refuse, admittedAs: request.admittedAs });
    if (admission.status !== "admitted") return admission;
    request.labelsErrorsOnly = plan.labelsErrorsOnly ?? false;
    request.call = new RunningCall(call, admission, {
      conversation,
      progressToken: at(params, "_meta", "progressToken"),
      running: server.running,
    });
  }
  // A subscription stays open for hours, and must not count as a running read for all that time.
  if (plan.labelsErrorsOnly) await request.call?.end();
  return undefined;
}

const unknownTask = {
  code: "unsupported",
  message: "The task was not started through this guard, so it cannot tell where input would go.",
} as const;

function send(connection: Connection, request: OpenRequest): Promise<void> | undefined {
  const running = request.call;
  const { guard } = connection.server.options;
  if (running && guard.seals && running.call.tool === revealTool.name) {
    return reveal(connection, request, running);
  }
  if (running?.admitted.sealed) connection.hushed = true;
  request.sent = true;
  request.heard = Date.now();
  const packet = running
    ? withArguments(request.packet, running.call, running.admitted)
    : request.packet;
  return request.route.toServer(packet, running?.admitted);
}

async function reveal(connection: Connection, request: OpenRequest, running: RunningCall) {
  const text = revealTool.execute({ handle: stringAt(running.admitted.args, "handle") ?? "" });
  const labelled = await running.label({ result: text });
  const response =
    labelled.status === "shown"
      ? complete(request.packet, textResult(text, false))
      : substitute(request.packet, labelled);
  if (!request.cancelled) await answer(connection, request, response);
}

function answer(connection: Connection, request: OpenRequest, response: Packet) {
  connection.open.delete(request.id);
  return request.route.toClient(response);
}

/** The request with its handles filled in, if it has any. */
function withArguments(packet: Packet, call: Call, admitted: Admitted): Packet {
  if (admitted.args === call.args || packet.message.method !== "tools/call") return packet;
  return edit(packet, (message) => {
    const params = objectAt(message.params);
    return {
      ...message,
      params: { ...params, arguments: withTexts(params.arguments, admitted.args) },
    };
  });
}

// Handles stand in strings alone, so all else is kept as the client wrote it.
function withTexts(original: unknown, filled: unknown): unknown {
  if (typeof original === "string") return filled ?? original;
  if (Array.isArray(original) && Array.isArray(filled)) {
    return original.map((item, index) => withTexts(item, filled[index]));
  }
  if (!isObject(original) || !isObject(filled)) return original;
  return Object.fromEntries(
    Object.entries(original).map(([key, value]) => [
      key,
      Object.hasOwn(filled, key) ? withTexts(value, filled[key]) : value,
    ]),
  );
}
