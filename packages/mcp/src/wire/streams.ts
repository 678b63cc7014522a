import { Buffer } from "node:buffer";
import type { Readable, Writable } from "node:stream";
import { LineSplitter } from "./lines.ts";
import { type Fault, type Frame, parseFrame } from "./parse.ts";

/** A promise while the reader is behind, and otherwise nothing. */
export type Sent = Promise<void> | undefined;

const backlog = { lines: 256, bytes: 8 * 1024 * 1024 };
const bufferedBytes = 1024 * 1024;
const newline = Buffer.from("\n");
const drains = new WeakMap<Writable, Promise<void>>();

/**
 * Hands each line to `handle`, and stops reading while too many are unfinished.
 * Resolves when the stream has ended and the last line has been handed over.
 */
export function readLines(
  source: Readable,
  limit: number,
  handle: (line: Buffer | Fault) => Promise<unknown> | undefined,
  prepare: (chunk: Buffer) => Buffer = (chunk) => chunk,
): Promise<void> {
  let lines = 0;
  let bytes = 0;
  const isBehind = () => lines > backlog.lines || bytes > backlog.bytes;
  const splitter = new LineSplitter(limit, (line) => {
    const handling = handle(line);
    if (!handling) return;
    const size = "reason" in line ? 0 : line.length;
    lines++;
    bytes += size;
    if (isBehind()) source.pause();
    const finished = () => {
      lines--;
      bytes -= size;
      if (source.isPaused() && !isBehind()) source.resume();
    };
    handling.then(finished, finished);
  });
  return new Promise((resolve) => {
    source.on("data", (chunk: Buffer) => splitter.push(prepare(chunk)));
    source.on("end", () => {
      splitter.end();
      resolve();
    });
    source.on("error", () => resolve()).on("close", resolve);
    if (source.destroyed) resolve();
  });
}

/** Reads MCP's stdio framing: a message on each line. */
export function readFrames(
  source: Readable,
  options: { readonly sender: "client" | "server"; readonly limit: number },
  handle: (frame: Frame) => Promise<unknown> | undefined,
): Promise<void> {
  return readLines(source, options.limit, (line) => {
    if ("reason" in line) return handle({ fault: line });
    if (line.every((byte) => byte === 0x20 || byte === 0x09 || byte === 0x0d)) return undefined;
    return handle(parseFrame(line, options.sender));
  });
}

export function writeLine(sink: Writable, bytes: Buffer): Sent {
  return write(sink, [bytes, newline]);
}

/** Writes the parts together. To a stream that has closed, it writes nothing. */
export function write(sink: Writable, parts: readonly Buffer[]): Sent {
  if (sink.destroyed || sink.writableEnded) return undefined;
  if (parts.every((part) => part.length < 16_384)) sink.write(Buffer.concat(parts));
  else {
    sink.cork();
    for (const part of parts) sink.write(part);
    sink.uncork();
  }
  if (sink.writableLength <= bufferedBytes) return undefined;

  let drained = drains.get(sink);
  drained ??= new Promise<void>((resolve) => {
    const done = () => {
      sink.off("drain", done).off("close", done).off("error", done);
      drains.delete(sink);
      resolve();
    };
    sink.on("drain", done).on("close", done).on("error", done);
  });
  drains.set(sink, drained);
  return drained;
}

/** A whole body, or nothing if it is longer than `limit`. The rest is then read and discarded. */
export function readBody(source: Readable, limit: number): Promise<Buffer | undefined> {
  return new Promise((resolve, reject) => {
    let parts: Buffer[] = [];
    let length = 0;
    source.on("data", (chunk: Buffer) => {
      length += chunk.length;
      if (length <= limit) return void parts.push(chunk);
      parts = [];
      resolve(undefined);
    });
    source.on("end", () => resolve(parts.length === 1 ? parts[0] : Buffer.concat(parts)));
    source.on("error", reject);
  });
}
