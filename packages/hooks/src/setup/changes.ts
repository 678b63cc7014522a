// From edits to the files' new texts, and those onto the disk.
import { existsSync, readdirSync, rmdirSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { ChainCapsError } from "@chaincaps/core";
import type { Edit } from "./edits/edit.ts";
import { readText, writeText } from "./files.ts";
import type { FileReceipt } from "./receipt.ts";
import type { Target } from "./site.ts";

/** A text that is `undefined` is no file. */
export interface FileChange {
  readonly path: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
  readonly summary: readonly string[];
}

export interface Step extends FileChange {
  /** For the next set-up, unless this step takes us out of the file. */
  readonly receipt?: FileReceipt;
  readonly removesFolder?: boolean | undefined;
}

function withoutUs(text: string | undefined, strip: Edit, receipt: FileReceipt | undefined) {
  if (text === undefined) return undefined;
  if (text === receipt?.written) return receipt.original;
  if (text.trim() === "") return text;
  const rest = strip(text, receipt?.owned ?? []).text;
  const wasOursAlone = rest !== text && receipt?.original === undefined && /^[\s{}]*$/.test(rest);
  return wasOursAlone ? undefined : rest;
}

export function installStep(
  { path, edit, summary }: Target,
  strip: Edit,
  last: FileReceipt | undefined,
): Step {
  const before = readText(path);
  const { text, owned } = edit(before ?? "", last?.owned ?? []);
  const original = withoutUs(before, strip, last);
  const madeFolder = last?.madeFolder === true || !existsSync(dirname(path));
  const receipt = { original, written: text, owned, madeFolder };
  return { path, before, after: text === "" ? original : text, summary, receipt };
}

export function uninstallStep(
  { path, edit, summary }: Target,
  last: FileReceipt | undefined,
): Step {
  const before = readText(path);
  const after = withoutUs(before, edit, last);
  return { path, before, after, summary, removesFolder: last?.madeFolder };
}

/** While the user read the plan, a host may have saved a setting. */
export function requireUnchanged(steps: readonly Step[]): void {
  const changed = steps.find(({ path, before }) => readText(path) !== before);
  if (!changed) return;
  const message = `${changed.path} has changed meanwhile, so nothing was written. Run this again.`;
  throw new ChainCapsError("invalid-input", message);
}

export function carryOut(steps: readonly Step[]): void {
  for (const { path, before, after } of steps) {
    if (after === before) continue;
    if (after === undefined) rmSync(path);
    else writeText(path, after);
  }
  for (const folder of steps.flatMap((step) => (step.removesFolder ? dirname(step.path) : [])))
    if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}
