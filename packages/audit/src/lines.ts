import { closeSync, openSync, readFileSync, readSync } from "node:fs";
import { ChainCapsError } from "@chaincaps/core";
import { decodeText } from "@chaincaps/core/engine";

function* chunks(path: string | URL): Generator<string> {
  const descriptor = openSync(path, "r");
  try {
    const buffer = Buffer.allocUnsafe(1 << 20);
    let length = readSync(descriptor, buffer);
    // We write ASCII. UTF-16 is a copy that another program has saved, and is read whole.
    if (buffer.subarray(0, Math.min(length, 4)).includes(0)) {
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
  try {
    for (const chunk of chunks(path)) {
      const [first = "", ...others] = chunk.split(/\r\n?|\n/);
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
