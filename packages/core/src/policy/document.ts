import type { Diagnostic, Position } from "./diagnostic.ts";
import { LineCounter, readYaml, type Report, Unreadable } from "./yaml.ts";

export type KeyPath = readonly (string | number)[];

/** One policy file or object, not yet checked. */
export interface PolicyDocument {
  readonly file: string;
  readonly data: unknown;
  /** Where the value at `path` is written; with `key`, where its key is. */
  locate(path: KeyPath, key?: boolean): Position;
}

export function objectDocument(data: unknown, file: string): PolicyDocument {
  return { file, data, locate: () => ({ file }) };
}

/** Parses YAML or JSON. Returns nothing if the text is too broken to check further. */
export function textDocument(
  text: string,
  file: string,
  diagnostics: Diagnostic[],
): PolicyDocument | undefined {
  const lines = new LineCounter();
  const at = (offset = 0): Position => {
    const { line, col } = lines.linePos(offset);
    return { file, line: Math.max(line, 1), column: Math.max(col, 1) };
  };
  const report: Report = (offset, message, fix) =>
    diagnostics.push({ ...at(offset), path: "", message, fix });
  try {
    const found = readYaml(text.replace(/^\ufeff/, "").replace(/\r\n?/g, "\n"), lines, report);
    return found && { file, data: found.data, locate: (...to) => at(found.offsetOf(...to)) };
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    report(error.offset, error.message, error.fix);
    return undefined;
  }
}
