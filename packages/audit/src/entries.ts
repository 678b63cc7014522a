import { ChainCapsError } from "@chaincaps/core";
import * as v from "valibot";
import { type Entry, formatVersion, lineStart } from "./format.ts";
import { readLines } from "./lines.ts";

/** Something wrong with one line of a log. */
export interface AuditProblem {
  readonly line: number;
  readonly message: string;
}

/** A line of the log, or a plain decision as `chaincaps log --json` prints it. */
export type LooseEntry = Omit<Entry, "chain" | "sequence" | "hash"> & Partial<Entry>;

const text = v.string();
const maybeText = v.optional(text);
const natural = v.pipe(v.number(), v.integer(), v.minValue(0));
const rule = v.object({ key: text, file: maybeText, line: v.optional(natural) });
const source = v.object({ origin: text, rule, type: text });

// What readers rely on. Fields that a later release adds pass through.
const entrySchema = v.object({
  version: v.literal(formatVersion),
  chain: maybeText,
  sequence: v.optional(natural),
  hash: maybeText,
  inherits: v.optional(v.object({ sequence: natural, count: natural })),
  id: text,
  time: text,
  phase: v.picklist(["call", "result", "context"]),
  conversation: text,
  server: maybeText,
  tool: text,
  policy: text,
  verdict: v.picklist(["allow", "ask", "deny"]),
  code: maybeText,
  enforced: v.boolean(),
  executed: v.boolean(),
  outcome: maybeText,
  manifest: v.optional(rule),
  destinations: v.array(text),
  origins: v.array(source),
  lineage: v.array(source),
  reasons: v.array(
    v.object({ code: text, message: text, destination: maybeText, source: v.optional(source) }),
  ),
  routes: v.array(v.object({ type: text })),
  approval: v.optional(v.object({ id: text, approver: maybeText, scope: maybeText })),
});

function parse(line: string, path: string | URL): LooseEntry | string {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return "This is not one whole JSON record: it was cut short or edited.";
  }
  const { issues } = v.safeParse(entrySchema, value, { abortEarly: true });
  if (!issues) return value as LooseEntry;
  if (v.is(v.object({ version: v.pipe(natural, v.gtValue(formatVersion)) }), value)) {
    throw new ChainCapsError(
      "invalid-input",
      `${String(path)} has audit format ${value.version}, and this release reads format ` +
        `${formatVersion}. Upgrade @chaincaps/audit.`,
    );
  }
  return `This is no decision record: "${v.getDotPath(issues[0]) ?? "version"}" is missing or wrong.`;
}

/** The well-formed records of a log. Every other line that is not blank goes to `report`. */
export function* readEntries(
  path: string | URL,
  report: (problem: AuditProblem) => void,
): Generator<{ line: number; text: string; entry: LooseEntry }> {
  let line = 0;
  for (const raw of readLines(path)) {
    line++;
    let text = raw.trim();
    // A write that a full disk cut short has no line break, so the next record follows it directly.
    const start = text.lastIndexOf(lineStart);
    if (start > 0) {
      report({ line, message: "A record was cut short, or text was put before one." });
      text = text.slice(start);
    }
    if (!text) continue;
    const entry = parse(text, path);
    if (typeof entry === "string") report({ line, message: entry });
    else yield { line, text, entry };
  }
}
