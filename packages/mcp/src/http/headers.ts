import { Buffer } from "node:buffer";
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from "node:http";
import {
  at,
  isObject,
  type Message,
  objectAt,
  statelessRevision,
  stringAt,
} from "../wire/packet.ts";

/** These describe one hop, or a body that we frame anew. */
const local = new Set([
  ...["connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection"],
  ...["te", "trailer", "transfer-encoding", "upgrade", "expect", "host"],
  ...["content-length", "content-encoding", "accept-encoding"],
]);

/** The headers that a proxy passes on. */
export function endToEnd(headers: IncomingHttpHeaders): OutgoingHttpHeaders {
  const named = (headers.connection ?? "").toLowerCase().split(/\s*,\s*/);
  return Object.fromEntries(
    Object.entries(headers).filter(([name]) => !local.has(name) && !named.includes(name)),
  );
}

export function headerOf(headers: IncomingHttpHeaders, name: string): string | undefined {
  const value = headers[name];
  return Array.isArray(value) ? value.join(", ") : value;
}

export function mediaType(headers: IncomingHttpHeaders): string {
  return (headers["content-type"] ?? "").replace(/;.*/s, "").trim().toLowerCase();
}

function nameOf({ method = "", params }: Message): string | undefined {
  if (method === "tools/call" || method === "prompts/get") return stringAt(params, "name");
  if (method === "resources/read") return stringAt(params, "uri");
  return method.startsWith("tasks/") ? stringAt(params, "taskId") : undefined;
}

/** From 2026-07-28, the headers that repeat a request's body. `schema` is the called tool's. */
export function mirrorHeaders(message: Message, schema?: unknown): Record<string, string> {
  const revision = statelessRevision(message);
  if (revision === undefined || message.method === undefined) return {};
  const name = nameOf(message);
  return {
    "mcp-protocol-version": encodeValue(revision),
    "mcp-method": encodeValue(message.method),
    ...(name !== undefined && { "mcp-name": encodeValue(name) }),
    ...Object.fromEntries(parameterHeaders(schema, at(message.params, "arguments"))),
  };
}

function* parameterHeaders(schema: unknown, value: unknown): Generator<[string, string]> {
  const header = stringAt(schema, "x-mcp-header");
  const isPrimitive =
    typeof value === "string" || typeof value === "number" || typeof value === "boolean";
  if (header && /^[\w!#$%&'*+.^`|~-]+$/.test(header) && isPrimitive) {
    yield [`mcp-param-${header}`, encodeValue(String(value))];
  }
  if (!isObject(value)) return;
  for (const [key, property] of Object.entries(objectAt(schema, "properties"))) {
    yield* parameterHeaders(property, value[key]);
  }
}

/**
 * Names a header that disagrees with the body. We judge the body, while something behind us may
 * route by the header. With `required`, one that is missing disagrees too.
 */
export function mismatchedHeader(
  headers: IncomingHttpHeaders,
  message: Message,
  required: boolean,
) {
  const expected = { "mcp-method": message.method, "mcp-name": nameOf(message) };
  return Object.entries(expected).find(([name, value]) => {
    const sent = headerOf(headers, name);
    return value !== undefined && (sent === undefined ? required : decodeValue(sent) !== value);
  })?.[0];
}

const encoded = /^=\?base64\?(.*)\?=$/;

function encodeValue(value: string): string {
  const isPlain = /^[!-~]([\t -~]*[!-~])?$/.test(value) && !encoded.test(value);
  return isPlain ? value : `=?base64?${Buffer.from(value).toString("base64")}?=`;
}

function decodeValue(value: string): string {
  const digits = encoded.exec(value)?.[1];
  return digits === undefined ? value : Buffer.from(digits, "base64").toString();
}
