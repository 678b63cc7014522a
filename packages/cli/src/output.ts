import { styleText } from "node:util";

type Format = Parameters<typeof styleText>[0];

let closed = false;

/** Lets a command finish, with its own exit code, when the reader of its output has gone. */
export function tolerateClosedPipes(): void {
  process.stdout.on("error", (error: NodeJS.ErrnoException) => {
    if (closed) return;
    closed = true;
    if (error.code === "EPIPE" || error.code === "ECONNRESET") return;
    warn(`could not write the output: ${error.message}`);
    process.once("exit", () => (process.exitCode = 2));
  });
  process.stderr.on("error", () => undefined);
}

/** True once nobody reads the output, so that a long listing can stop. */
export function outputClosed(): boolean {
  return closed;
}

/** Prints lines as they are. Pass text from outside through the core's `visible` first. */
export function print(...lines: readonly string[]): void {
  if (!closed) process.stdout.write(`${lines.join("\n")}\n`);
}

/** Escapes what a terminal would act on or hide. A proxy starts its server before the core loads. */
function escaped(text: string): string {
  const escape = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/(?![ \n])[\p{C}\p{Default_Ignorable_Code_Point}\u2800\s]/gu, (character) =>
    character.split("").map(escape).join(""),
  );
}

/** Prints one line of JSON. */
export function printJson(value: unknown): void {
  print(escaped(JSON.stringify(value)));
}

export function warn(message: string): void {
  process.stderr.write(`chaincaps: ${escaped(message)}\n`);
}

/** Colours text, but only for a terminal that has colours and a person who wants them. */
export function style(format: Format, text: string): string {
  const coloured = process.stdout.isTTY && process.stdout.hasColors();
  return coloured ? styleText(format, text, { validateStream: false }) : text;
}

/** Lines up rows of plain cells. The last cell of a row is not padded, so it may be coloured. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = [];
  for (const row of rows) {
    row.forEach((cell, index) => (widths[index] = Math.max(widths[index] ?? 0, cell.length)));
  }
  return rows.map((row) =>
    row
      .map((cell, index) => (index < row.length - 1 ? cell.padEnd(widths[index] ?? 0) : cell))
      .join("  ")
      .trimEnd(),
  );
}

/** `count(2, "label")` is "2 labels". */
export function count(amount: number, noun: string): string {
  return `${amount} ${noun}${amount === 1 ? "" : "s"}`;
}
