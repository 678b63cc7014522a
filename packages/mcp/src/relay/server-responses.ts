import { unlessShadow } from "@chaincaps/core/kit";
import { at, type Packet, patch, stringAt } from "../wire/packet.ts";
import { substitute } from "./answers.ts";
import { labelOutcome } from "./outcomes.ts";
import type { Connection, OpenRequest } from "./state.ts";
import { createdTaskId, isTaskMethod, screenTaskResponse } from "./tasks.ts";
import { screenTools } from "./tool-list.ts";

/** Labels the response to a request, and gives what the client may have in return. */
export async function screenResponse(
  connection: Connection,
  request: OpenRequest,
  response: Packet,
): Promise<Packet> {
  const { server } = connection;
  const { result, error } = response.message;
  const cursor = stringAt(result, "nextCursor");
  if (cursor !== undefined) server.cursors.set(cursor, true);
  if (isTaskMethod(request.method)) return screenTaskResponse(connection, request, response);
  if (request.method === "tools/list" && error === undefined) return screenTools(server, response);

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
