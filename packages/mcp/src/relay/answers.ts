import type { Substitute } from "@chaincaps/core";
import {
  at,
  errorCodes,
  type JsonObject,
  type Packet,
  respond,
  statelessRevision,
} from "../wire/packet.ts";

/** A tool's result that holds only a text of ours. */
export function textResult(text: string, isError: boolean, code?: string): JsonObject {
  return {
    content: [{ type: "text", text }],
    ...(isError && { isError }),
    ...(code && { _meta: { "chaincaps/denial": { code } } }),
  };
}

/** A result in the request's own revision: clients from 2026-07-28 on reject one with no type. */
export function complete(request: Packet, result: JsonObject): Packet {
  const typed = statelessRevision(request.message) ? { resultType: "complete", ...result } : result;
  return respond(request, { result: typed });
}

/** Our answer in place of the server's: a result where the model would read it, else an error. */
export function substitute(
  request: Packet,
  { message, isError }: Substitute,
  reason: { readonly code?: string | undefined; readonly errorCode?: number | undefined } = {},
): Packet {
  const { method, params } = request.message;
  const { code, errorCode } = reason;
  // A client that asked for a task cannot parse a tool's result.
  const wantsTask = at(params, "task") !== undefined && !statelessRevision(request.message);
  if (!errorCode && ((method === "tools/call" && !wantsTask) || method === "tasks/result")) {
    return complete(request, textResult(message, isError, code));
  }
  if (!isError && method === "resources/read") {
    const contents = [{ uri: at(params, "uri"), mimeType: "text/plain", text: message }];
    const uncached = statelessRevision(request.message) && { ttlMs: 0, cacheScope: "private" };
    return complete(request, { contents, ...uncached });
  }
  if (!isError && method === "prompts/get") {
    const messages = [{ role: "user", content: { type: "text", text: message } }];
    return complete(request, { messages });
  }
  return denial(request, message, reason);
}

export function denial(
  request: Packet,
  message: string,
  {
    code,
    errorCode,
  }: { readonly code?: string | undefined; readonly errorCode?: number | undefined },
): Packet {
  const data = code && { data: { "chaincaps/denial": { code } } };
  return respond(request, { error: { code: errorCode ?? errorCodes.denied, message, ...data } });
}
