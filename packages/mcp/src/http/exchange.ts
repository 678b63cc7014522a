import type { IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { type ServerEvent, writeEvent } from "../wire/events.ts";
import {
  at,
  errorCodes,
  failure,
  isRequest,
  type Packet,
  statelessRevision,
} from "../wire/packet.ts";
import { encode, encodeBatch } from "../wire/parse.ts";
import type { Sent } from "../wire/streams.ts";
import { headerOf } from "./headers.ts";

/** The statuses that 2026-07-28 prescribes for errors. Any other error goes with 200. */
const errorStatuses = new Map<unknown, number>([
  [errorCodes.methodNotFound, 404],
  ...[errorCodes.headerMismatch, -32021, -32022].map((code) => [code, 400] as const),
]);

/** One HTTP request of a client, and the response that carries our messages back. */
export class Exchange {
  readonly request: IncomingMessage;
  packets: readonly Packet[] = [];
  batch = false;
  /** The id of the conversation that the request belongs under. */
  conversation = "";
  /** Set these before anything is sent. */
  status: number | undefined;
  headers: OutgoingHttpHeaders = {};
  readonly #response: ServerResponse;
  readonly #collected: Packet[] = [];
  #unanswered: unknown[] = [];

  constructor(request: IncomingMessage, response: ServerResponse) {
    this.request = request;
    this.#response = response;
  }

  get isOpen(): boolean {
    return !this.#response.writableEnded && !this.#response.destroyed;
  }

  get isStreaming(): boolean {
    return this.#response.headersSent;
  }

  header(name: string): string | undefined {
    return headerOf(this.request.headers, name);
  }

  expect(packets: readonly Packet[], batch: boolean): void {
    [this.packets, this.batch] = [packets, batch];
    this.#unanswered = packets.flatMap(({ message }) => (isRequest(message) ? [message.id] : []));
  }

  /** Calls back when the response is over; `early` if the client left before its end. */
  onClose(listener: (early: boolean) => void): void {
    if (this.#response.closed) listener(true);
    else this.#response.on("close", () => listener(!this.#response.writableEnded));
  }

  /** Sends a message: as the JSON body if it is the only one, and otherwise as an event. */
  send(packet: Packet, event: ServerEvent = {}): Sent {
    if (!this.isOpen) return undefined;
    const isResponse = packet.message.method === undefined;
    let sent;
    if (isResponse && !this.isStreaming) this.#collected.push(packet);
    else sent = this.sendEvent(event, encode(packet));
    if (isResponse) this.answered(packet.message.id);
    return sent;
  }

  sendEvent(event: ServerEvent, data?: Buffer): Sent {
    if (!this.isOpen) return undefined;
    this.openStream();
    return writeEvent(this.#response, event, data);
  }

  openStream(): void {
    if (this.isStreaming || !this.isOpen) return;
    const stream = {
      "content-type": "text/event-stream",
      "cache-control": "no-cache, no-transform",
    };
    this.#response.writeHead(200, { ...this.headers, ...stream }).flushHeaders();
    for (const packet of this.#collected.splice(0))
      void writeEvent(this.#response, {}, encode(packet));
  }

  /** One of the requests needs no more. After the last, the response ends. */
  answered(id: unknown): void {
    const index = this.#unanswered.indexOf(id);
    if (index < 0) return;
    this.#unanswered.splice(index, 1);
    if (!this.#unanswered.length) this.end();
  }

  /** Ends the response, with `body` if nothing else has been sent. */
  end(body?: Buffer): void {
    if (!this.isOpen) return;
    if (this.isStreaming) return void this.#response.end();
    const [first] = this.#collected;
    const content = first ? (this.batch ? encodeBatch(this.#collected) : encode(first)) : body;
    const isStateless = this.packets[0] && statelessRevision(this.packets[0].message);
    const prescribed = isStateless
      ? errorStatuses.get(at(first?.message.error, "code"))
      : undefined;
    const status = this.status ?? prescribed ?? (content ? 200 : 202);
    this.#response.writeHead(status, {
      ...this.headers,
      ...(first && { "content-type": "application/json" }),
      ...(status !== 204 && { "content-length": content?.length ?? 0 }),
    });
    this.#response.end(content);
  }

  /** Turns the whole request down. */
  refuse(status: number, message: string, code: number = errorCodes.invalidRequest): void {
    const [only] = this.batch ? [] : this.packets;
    this.status = status;
    this.headers = { ...this.headers, "content-type": "application/json" };
    this.end(encode(failure(only && isRequest(only.message) ? only : undefined, code, message)));
  }
}
