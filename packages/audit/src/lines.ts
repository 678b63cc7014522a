import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { ChainCapsError } from "@chaincaps/core";
import { decodeText } from "@chaincaps/core/engine";

/** Every other byte is zero. A few zeros, or a run of them as a power cut leaves, are damage. */
function isUtf16(start: Buffer): boolean {
  return /^(?:\xff\xfe|\xfe\xff)|^(?:[^\0]\0){2}|^(?:\0[^\0]){2}/.test(start.toString("latin1"));
}

function* chunks(path: string | URL): Generator<string> {
  const descriptor = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(1 << 16);
    let length = readSync(descriptor, buffer);
    // We write ASCII. UTF-16 is a copy that another program has saved, and is read whole.
    if (isUtf16(buffer.subarray(0, Math.min(length, 4)))) {
      yield decodeText(Buffer.concat([buffer.subarray(0, length), readFileSync(descriptor)]));
      return;
    }
    const decoder = new TextDecoder();
    for (; length > 0; length = readSync(descriptor, buffer)) {
      yield decoder.decode(buffer.subarray(0, length), { stream: true });
    }
  } finally {
    closeSync(descriptor);
  }
}

/** The lines of a file of any size. */
export function* readLines(path: string | URL): Generator<string> {
  let rest = "";
  let endedInReturn = false;
  try {
    for (const chunk of chunks(path)) {
      const text: string = endedInReturn ? chunk.replace(/^\n/, "") : chunk;
      endedInReturn = text.endsWith("\r");
      const [first = "", ...others] = text.split(/\r\n?|\n/);
      const lines = [rest + first, ...others];
      rest = lines.pop() ?? "";
      yield* lines;
    }
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    const reason = code === "ENOENT" ? "does not exist" : `cannot be read (${String(code)})`;
    throw new ChainCapsError("invalid-input", `The audit log ${String(path)} ${reason}.`);
  }
  yield rest;
}
