export type JsonObject = Record<string, unknown>;
export type RequestId = string | number;

/** A JSON-RPC request, notification or response. */
export interface Message extends JsonObject {
  id?: RequestId | null;
  method?: string;
  params?: unknown;
  result?: unknown;
  error?: unknown;
}

/** A message, and the bytes that it came in. Those are what is forwarded, while they exist. */
export interface Packet {
  readonly message: Message;
  readonly bytes?: Uint8Array;
}

export const errorCodes = {
  parse: -32700,
  invalidRequest: -32600,
  methodNotFound: -32601,
  invalidParams: -32602,
  internal: -32603,
  connectionClosed: -32000,
  timeout: -32001,
  denied: -32010,
  headerMismatch: -32020,
} as const;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** The value at a path of keys, if every step is an object. */
export function at(value: unknown, ...path: readonly string[]): unknown {
  for (const key of path) value = isObject(value) ? value[key] : undefined;
  return value;
}

export function objectAt(value: unknown, ...path: readonly string[]): JsonObject {
  const found = at(value, ...path);
  return isObject(found) ? found : {};
}

export function listAt(value: unknown, ...path: readonly string[]): unknown[] {
  const found = at(value, ...path);
  return Array.isArray(found) ? found : [];
}

export function stringAt(value: unknown, ...path: readonly string[]): string | undefined {
  const found = at(value, ...path);
  return typeof found === "string" ? found : undefined;
}

export function isId(value: unknown): value is RequestId {
  return typeof value === "string" || typeof value === "number";
}

export function isRequest(
  message: Message,
): message is Message & { id: RequestId; method: string } {
  return message.method !== undefined && isId(message.id);
}

/** The revision that a request names. Only those from 2026-07-28 on, with no handshake, do. */
export function statelessRevision(message: Message): string | undefined {
  return stringAt(message.params, "_meta", "io.modelcontextprotocol/protocolVersion");
}

/** A copy of a packet with a change. Numbers that a double cannot hold keep their digits. */
export function edit(packet: Packet, change: (message: Message) => Message): Packet {
  const message = change(packet.message);
  if (!packet.bytes) return { message };
  const text = JSON.stringify(change(parseExactly(packet.bytes)));
  return { message, bytes: new TextEncoder().encode(text) };
}

/** A copy of a packet with other values for some fields of its `params` or `result`. */
export function patch(packet: Packet, part: "params" | "result", fields: JsonObject): Packet {
  return edit(packet, (message) => ({
    ...message,
    [part]: { ...objectAt(message, part), ...fields },
  }));
}

/** Our own response to a request. */
export function respond(request: Packet, body: { result: unknown } | { error: unknown }): Packet {
  const response = ({ id }: Message): Message => ({ jsonrpc: "2.0", id: id ?? null, ...body });
  const { id } = request.message;
  return typeof id === "number" && !Number.isSafeInteger(id)
    ? edit(request, response)
    : { message: response(request.message) };
}

export function failure(request: Packet | RequestId | undefined, code: number, message: string) {
  const packet = typeof request === "object" ? request : { message: { id: request ?? null } };
  return respond(packet, { error: { code, message } });
}

export function notification(method: string, params: JsonObject): Packet {
  return { message: { jsonrpc: "2.0", method, params } };
}

function parseExactly(bytes: Uint8Array): Message {
  const { rawJSON } = JSON as JSON & { rawJSON: (text: string) => unknown };
  const keepDigits = (_key: string, value: unknown, context?: { source?: string }) =>
    typeof value === "number" && context?.source && context.source !== String(value)
      ? rawJSON(context.source)
      : value;
  return JSON.parse(new TextDecoder().decode(bytes), keepDigits) as Message;
}
