import { closeSync, fstatSync, mkdirSync, openSync, readSync, statSync, writeSync } from "node:fs";
import { dirname } from "node:path";
import { lineStart, shortHash } from "./format.ts";

/** How long we go on without looking whether the file has been rotated. */
const recheckMs = 250;
const tailBytes = 1 << 14;
const longestTail = 1 << 23;
/** More than one, as two writers that append at the same moment do not see each other's lines. */
const linkedLines = 4;

/** A pipe, a device or a file that we may only write has nothing to read back. */
function openBoth(path: string): { descriptor: number; isReadable: boolean } {
  try {
    if (statSync(path, { throwIfNoEntry: false })?.isFile() !== false)
      return { descriptor: openSync(path, "a+", 0o600), isReadable: true };
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EACCES") throw error;
  }
  return { descriptor: openSync(path, "a", 0o600), isReadable: false };
}

/** A log that is open for appending, and what a writer must know of the lines in it. */
export class LogFile {
  readonly #path: string;
  readonly #descriptor: number;
  readonly #isReadable: boolean;
  readonly #inode: number;
  /** The least that the file can hold, unless someone has cut it short. */
  #size: number;
  #endsWithOurs = false;
  #checkedAt = performance.now();

  constructor(path: string) {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    this.#path = path;
    ({ descriptor: this.#descriptor, isReadable: this.#isReadable } = openBoth(path));
    ({ ino: this.#inode, size: this.#size } = fstatSync(this.#descriptor));
  }

  close(): void {
    closeSync(this.#descriptor);
  }

  /** With `orCut`, a file that has shrunk counts as a new one. */
  isRotated(orCut: boolean): boolean {
    const now = performance.now();
    if (now - this.#checkedAt < recheckMs) return false;
    this.#checkedAt = now;
    const found = statSync(this.#path, { throwIfNoEntry: false });
    return found?.ino !== this.#inode || (orCut && found.isFile() && found.size < this.#size);
  }

  // One write to a file in append mode, so that the lines of several processes never mix.
  write(line: string): void {
    const written = writeSync(this.#descriptor, line, null, "latin1");
    this.#size += written;
    if (written < line.length) throw Object.assign(new Error("short write"), { code: "ENOSPC" });
    this.#endsWithOurs = true;
  }

  /** The key of the first record, if there is one. */
  first(): { keyedBy: string | undefined } | undefined {
    const found = lineStart.exec(this.#read(0, 256));
    return found ? { keyedBy: found[2] } : undefined;
  }

  /** The hash of the policy that the log names last. */
  lastPolicy(): string | undefined {
    const { size } = fstatSync(this.#descriptor);
    for (let length = tailBytes; length <= longestTail; length *= 8) {
      const found = [...this.#read(size - length, size).matchAll(/"policy":"([\da-f]{64})"/g)];
      if (found.length > 0 || length >= size) return found.at(-1)?.[1];
    }
    return undefined;
  }

  /** The short hashes of the last lines, unless nobody else has written since we did. */
  othersLines(): string[] {
    const { size } = fstatSync(this.#descriptor);
    if (this.#endsWithOurs && size === this.#size) return [];
    [this.#size, this.#endsWithOurs] = [size, false];
    const found = [...this.#read(size - tailBytes, size).matchAll(/,"hash":"([\da-f]{64})"}/g)];
    return found.slice(-linkedLines).map(([, hash = ""]) => shortHash(hash));
  }

  #read(from: number, to: number): string {
    if (!this.#isReadable) return "";
    const start = Math.max(0, from);
    const buffer = Buffer.allocUnsafe(to - start);
    const length = readSync(this.#descriptor, buffer, 0, buffer.length, start);
    return buffer.toString("latin1", 0, length);
  }
}
