import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { decodeText, isRecord } from "@chaincaps/core/engine";

/** A path as the person who ran `npm run bench` meant it. */
export const fromCaller = (path: string) =>
  resolve(process.env.CHAINCAPS_CALLER_DIRECTORY ?? ".", path);

function parsed(line: string): unknown {
  try {
    return JSON.parse(line);
  } catch {
    // The parser's message would quote the line, injection and all.
    return undefined;
  }
}

/** A file's records, one a line. The first that `fits` refuses is reported as not being `what`. */
export function readJsonLines(
  file: string,
  what: string,
  fits: (record: Record<string, unknown>) => boolean,
): unknown[] {
  return decodeText(readFileSync(file))
    .split(/\r\n|\r|\n/)
    .flatMap((line, at) => {
      if (line.trim() === "") return [];
      const record = parsed(line);
      if (isRecord(record) && fits(record)) return [record];
      throw new Error(`${file}:${at + 1} is not ${what}.`);
    });
}
