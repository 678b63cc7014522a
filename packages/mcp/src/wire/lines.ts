import { Buffer } from "node:buffer";
import { edgeBytes, type Fault, oversized, salvageId } from "./parse.ts";

const patienceMs = 1000;

/** Cuts bytes into lines, in linear time, and holds no more than `limit` of any line. */
export class LineSplitter {
  readonly #limit: number;
  readonly #emit: (line: Buffer | Fault) => void;
  #parts: Buffer[] = [];
  #length = 0;
  /** Set while the rest of an overlong line is skipped. */
  #skipped: { head: Buffer; tail: Buffer; timer?: NodeJS.Timeout | undefined } | undefined;

  constructor(limit: number, emit: (line: Buffer | Fault) => void) {
    this.#limit = limit;
    this.#emit = emit;
  }

  push(chunk: Buffer): void {
    let start = 0;
    for (let end = chunk.indexOf(0x0a); end >= 0; end = chunk.indexOf(0x0a, start)) {
      this.#add(chunk.subarray(start, end));
      this.#endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.#add(chunk.subarray(start));
  }

  /** Emits a last line that has no line break. */
  end(): void {
    if (this.#length || this.#skipped) this.#endLine();
  }

  #add(part: Buffer): void {
    if (this.#skipped) {
      const { tail } = this.#skipped;
      this.#skipped.tail = Buffer.concat([tail, part.subarray(-edgeBytes)]).subarray(-edgeBytes);
      return;
    }
    this.#parts.push(part);
    this.#length += part.length;
    if (this.#length <= this.#limit) return;

    const head = Buffer.concat(this.#parts, Math.min(edgeBytes, this.#length));
    const ends = this.#parts.slice(-edgeBytes).map((last) => last.subarray(-edgeBytes));
    this.#parts = [];
    this.#length = 0;
    // The id may come last, so the report waits for the end of the line, but not for ever.
    const timer = setTimeout(() => this.#reportSkipped(), patienceMs).unref();
    this.#skipped = { head, tail: Buffer.concat(ends).subarray(-edgeBytes), timer };
    if (salvageId(head) !== undefined) this.#reportSkipped();
  }

  #reportSkipped(tail?: Buffer): void {
    const skipped = this.#skipped;
    if (!skipped?.timer) return;
    clearTimeout(skipped.timer);
    skipped.timer = undefined;
    this.#emit(oversized(this.#limit, salvageId(skipped.head, tail)));
  }

  #endLine(): void {
    if (this.#skipped) {
      this.#reportSkipped(this.#skipped.tail);
      this.#skipped = undefined;
      return;
    }
    const only = this.#parts.length === 1 ? this.#parts[0] : undefined;
    const line = only ?? Buffer.concat(this.#parts, this.#length);
    this.#parts = [];
    this.#length = 0;
    this.#emit(line[line.length - 1] === 0x0d ? line.subarray(0, -1) : line);
  }
}
