import { Buffer } from "node:buffer";
import type { Readable, Writable } from "node:stream";
import { type Frame, oversized, parseFrame } from "./parse.ts";
import { readLines, type Sent, write } from "./streams.ts";

/** One server-sent event. With no frame it only keeps the stream alive or marks a place in it. */
export interface ServerEvent {
  id?: string;
  retry?: number;
  frame?: Frame;
}

const newline = Buffer.from("\n");
const endOfEvent = Buffer.from("\n\n");

/** Reads an event stream as bytes, under the same limit and back-pressure as stdio. */
export function readEvents(
  source: Readable,
  limit: number,
  handle: (event: ServerEvent) => Promise<unknown> | undefined,
): Promise<void> {
  let event: ServerEvent | undefined;
  let data: Buffer[] = [];
  let length = 0;
  let isMessage = true;

  function dispatch() {
    const finished = event;
    if (finished && !finished.frame && isMessage && data.some((part) => part.length)) {
      const parts = data.flatMap((part, index) => (index ? [newline, part] : [part]));
      finished.frame = parseFrame(Buffer.concat(parts), "server");
    }
    [event, data, length, isMessage] = [undefined, [], 0, true];
    return finished && handle(finished);
  }

  function take(line: Buffer, into: ServerEvent) {
    const colon = line.indexOf(0x3a);
    const name = line.toString("utf8", 0, Math.min(colon < 0 ? line.length : colon, 16));
    const value = line.subarray(
      colon < 0 ? line.length : colon + (line[colon + 1] === 0x20 ? 2 : 1),
    );
    switch (name.replace(/^\uFEFF/, "")) {
      case "data":
        // Each line has a cost of its own, so that endless empty ones reach the limit too.
        length += value.length + (data.length ? 64 : 0);
        if (length > limit) into.frame ??= { fault: oversized(limit) };
        else data.push(value);
        break;
      case "event":
        isMessage = value.length === 0 || value.toString() === "message";
        break;
      case "id":
        into.id = value.toString();
        break;
      case "retry":
        if (/^\d+$/.test(value.toString())) into.retry = Number(value.toString());
    }
  }

  return readLines(
    source,
    limit + "data: ".length,
    (line) => {
      if ("reason" in line) return handle({ frame: { fault: oversized(limit) } });
      if (line.length === 0) return dispatch();
      take(line, (event ??= {}));
      return undefined;
    },
    unifyLineEnds(),
  );
}

// In an event stream a line may also end with CR or CRLF.
function unifyLineEnds(): (chunk: Buffer) => Buffer {
  let afterReturn = false;
  return (chunk) => {
    const rest = afterReturn && chunk[0] === 0x0a ? chunk.subarray(1) : chunk;
    afterReturn = chunk[chunk.length - 1] === 0x0d;
    if (!rest.includes(0x0d)) return rest;
    return Buffer.from(rest.toString("latin1").replace(/\r\n?/g, "\n"), "latin1");
  };
}

export function writeEvent(sink: Writable, { id, retry }: ServerEvent, data?: Buffer): Sent {
  const fields =
    (id === undefined ? "" : `id: ${id}\n`) + (retry === undefined ? "" : `retry: ${retry}\n`);
  if (data) return write(sink, [Buffer.from(`event: message\n${fields}data: `), data, endOfEvent]);
  return write(sink, [Buffer.from(fields ? `${fields}data: \n\n` : ":\n\n")]);
}
