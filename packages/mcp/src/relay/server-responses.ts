import { hintSuffix, unlessShadow } from "@chaincaps/core/kit";
import { at, isObject, type Packet, patch, stringAt } from "../wire/packet.ts";
import { substitute } from "./answers.ts";
import { labelOutcome } from "./outcomes.ts";
import type { Connection, OpenRequest } from "./state.ts";
import { createdTaskId, isTaskMethod, screenTaskResponse } from "./tasks.ts";
import { screenTools } from "./tool-list.ts";

/** The requests whose answers hold a server's instructions, with and without a handshake. */
const introductions = new Set(["initialize", "server/discover"]);

function withInstructions({ server }: Connection, { method }: OpenRequest, response: Packet) {
  const { hints } = server.options;
  const { result } = response.message;
  if (!hints || !introductions.has(method) || !isObject(result)) return response;
  const own = stringAt(result, "instructions") ?? "";
  return patch(response, "result", { instructions: own + hintSuffix(own, hints.instructions) });
}

/** Labels the response to a request, and gives what the client may have in return. */
export async function screenResponse(
  connection: Connection,
  request: OpenRequest,
  response: Packet,
): Promise<Packet> {
  return withInstructions(connection, request, await labelResponse(connection, request, response));
}

async function labelResponse(
  connection: Connection,
  request: OpenRequest,
  response: Packet,
): Promise<Packet> {
  const { server } = connection;
  const { result, error } = response.message;
  const cursor = stringAt(result, "nextCursor");
  if (cursor !== undefined) server.cursors.set(cursor, true);
  if (isTaskMethod(request.method)) return screenTaskResponse(connection, request, response);
  if (request.method === "tools/list" && error === undefined)
    return screenTools(server, request.packet, response);

  const { call } = request;
  if (!call || (request.labelsErrorsOnly && error === undefined)) return response;

  const taskId = createdTaskId(result);
  if (taskId !== undefined || at(result, "resultType") === "input_required") {
    if (await call.mayShowProgress()) {
      if (taskId === undefined) await call.end();
      else server.tasks.set(taskId, call);
      // A result that only claims to be unfinished is labelled as a finished one below.
      if (!holdsOutput(result)) return response;
    }
  }

  const labelled = await labelOutcome(connection, request, call, response.message);
  if (labelled.status === "replaced") return substitute(request.packet, labelled);
  // A read that the client reuses from its cache would reach a later conversation unlabelled.
  const ttl = at(result, "ttlMs");
  const isCacheable = typeof ttl === "number" && ttl > 0;
  const uncached =
    isCacheable && unlessShadow(server.options.guard, patch(response, "result", { ttlMs: 0 }));
  if (!uncached) return response;
  const { allowed, except } = await request.conversation.status();
  const isUnrestricted = allowed.includes("*") && except.length === 0;
  return isUnrestricted ? response : uncached;
}

function holdsOutput(result: unknown): boolean {
  const fields = ["content", "structuredContent", "contents", "messages", "result"];
  return (
    fields.some((field) => at(result, field) !== undefined) ||
    at(result, "_meta", "ifc") !== undefined
  );
}
