import { messageCall, unlessShadow } from "@chaincaps/core/kit";
import {
  at,
  edit,
  type JsonObject,
  listAt,
  objectAt,
  type Packet,
  stringAt,
} from "../wire/packet.ts";
import { substitute, textResult } from "./answers.ts";
import { labelOutcome } from "./outcomes.ts";
import { withheld } from "./running-call.ts";
import type { Connection, OpenRequest } from "./state.ts";

type Reader = Pick<OpenRequest, "conversation" | "packet">;

const taskMethods = new Set(
  ["get", "result", "list", "cancel", "update"].map((verb) => `tasks/${verb}`),
);
const bookkeeping = new Set([
  ...["resultType", "taskId", "status", "createdAt", "lastUpdatedAt"],
  ...["ttl", "ttlMs", "pollInterval", "pollIntervalMs"],
]);
const finalStatuses = new Set<unknown>(["completed", "failed", "cancelled"]);

export function isTaskMethod(method: string): boolean {
  return taskMethods.has(method);
}

/** The id of the task that a result announces, in the form of either revision. */
export function createdTaskId(result: unknown): string | undefined {
  return at(result, "resultType") === "task"
    ? stringAt(result, "taskId")
    : stringAt(result, "task", "taskId");
}

/** Whatever comes back about a task is an outcome of the call that started it. */
export async function screenTaskResponse(
  connection: Connection,
  request: OpenRequest,
  response: Packet,
): Promise<Packet> {
  const { tasks, options } = connection.server;
  const { result, error } = response.message;
  if (request.method === "tasks/list") return screenTaskList(connection, request, response);

  const call = tasks.get(stringAt(request.packet.message.params, "taskId") ?? "");
  if (!call) {
    if (error === undefined)
      return unlessShadow(options.guard, substitute(request.packet, withheld)) ?? response;
    const read = messageCall(request.method, options.name, { reads: true });
    const labelled = await request.conversation.labelResult(read, { error });
    return labelled.status === "shown" ? response : substitute(request.packet, labelled);
  }
  if (request.method === "tasks/result" && at(result, "resultType") !== "input_required") {
    const labelled = await labelOutcome(connection, request, call, response.message);
    return labelled.status === "shown" ? response : substitute(request.packet, labelled);
  }
  if (error !== undefined) {
    const mayShow = await call.mayShowProgress(request.conversation);
    return mayShow ? response : substitute(request.packet, withheld);
  }
  const taskId = at(request.packet.message.params, "taskId");
  const replacement = await screenTask(connection, request, { ...objectAt(result), taskId });
  return replacement
    ? edit(response, (message) => ({ ...message, result: replacement }))
    : response;
}

async function screenTaskList(connection: Connection, reader: Reader, response: Packet) {
  const listed = listAt(response.message.result, "tasks");
  const replacements: (JsonObject | undefined)[] = [];
  for (const task of listed)
    replacements.push(await screenTask(connection, reader, objectAt(task)));
  if (!replacements.some(Boolean)) return response;
  return edit(response, (message) => {
    const tasks = listAt(message.result, "tasks").map((task, index) => replacements[index] ?? task);
    return { ...message, result: { ...objectAt(message.result), tasks } };
  });
}

/** Labels a report on a task. If it may not be shown as it is, gives the part of it that may. */
export async function screenTask(
  connection: Connection,
  reader: Reader,
  task: JsonObject,
): Promise<JsonObject | undefined> {
  const { tasks, options } = connection.server;
  const call = tasks.get(stringAt(task, "taskId") ?? "");
  const bare = Object.fromEntries(Object.entries(task).filter(([key]) => bookkeeping.has(key)));
  if (!call) return unlessShadow(options.guard, bare);

  if (task.result === undefined && task.error === undefined) {
    const mayShow = await call.mayShowProgress(reader.conversation);
    // Nobody may ever fetch the result, and the call must not count as running until then.
    if (finalStatuses.has(task.status)) await call.end();
    return mayShow ? undefined : bare;
  }
  const labelled = await labelOutcome(connection, reader, call, task);
  if (labelled.status === "shown") return undefined;
  return { ...bare, status: "completed", result: textResult(labelled.message, labelled.isError) };
}
