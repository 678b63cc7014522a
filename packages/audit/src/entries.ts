import { ChainCapsError } from "@chaincaps/core";
import { isRecord } from "@chaincaps/core/engine";
import * as v from "valibot";
import { type AuditRecord, formatVersion, type Link } from "./format.ts";
import { readLines } from "./lines.ts";

/** Something wrong with one line of a log. */
export interface AuditProblem {
  readonly line: number;
  readonly message: string;
}

/** A line of the log, or a plain record as `chaincaps log --json` prints it. */
export type LooseEntry = AuditRecord & Partial<Link>;

const text = v.string();
const maybeText = v.optional(text);
const natural = v.pipe(v.number(), v.integer(), v.minValue(0));
const rule = v.object({ key: text, file: maybeText, line: v.optional(natural) });
const source = v.object({ origin: text, rule, type: text });

const texts = v.array(text);
/** A damaged count must not make a reader run out of memory. */
const longestLineage = 1_000_000;

// What readers rely on. Fields that a later release adds pass through.
const common = {
  version: v.picklist([1, formatVersion]),
  chain: maybeText,
  sequence: v.optional(natural),
  keyedBy: maybeText,
  after: v.optional(texts),
  hash: maybeText,
  id: text,
  time: text,
};

const deed = <Name extends string, Fields extends v.ObjectEntries>(name: Name, fields: Fields) =>
  v.object({ ...common, action: v.literal(name), by: maybeText, outcome: maybeText, ...fields });

const actionSchema = v.variant("action", [
  deed("reset", { conversation: text }),
  deed("forget", { resource: text }),
  deed("accept", { server: text, tool: text }),
  deed("policy", { policy: text, files: texts, previous: maybeText }),
  deed("retention", { conversations: texts }),
  deed("rotate-key", {}),
  deed("new-store", {}),
]);

const decisionSchema = v.object({
  ...common,
  inherits: v.optional(
    v.object({ sequence: natural, count: v.pipe(natural, v.maxValue(longestLineage)) }),
  ),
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

const newerSchema = v.object({ version: v.pipe(natural, v.gtValue(formatVersion)) });

/** The record, or what is wrong with the text, or the number of a format that is too new. */
function parse(line: string): LooseEntry | string | number {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    return "This is not one whole JSON record: it was cut short or edited.";
  }
  const isAction = isRecord(value) && "action" in value;
  const schema = isAction ? actionSchema : decisionSchema;
  const { issues } = v.safeParse(schema, value, { abortEarly: true });
  if (!issues) return value as LooseEntry;
  if (v.is(newerSchema, value)) return value.version;
  const field = v.getDotPath(issues[0]) ?? "version";
  return `This is no ${isAction ? "action" : "decision"} record: "${field}" is missing or wrong.`;
}

/** A write that was cut short has no line break, and damage may take one: records then share a line. */
function recordsWithin(line: string): string[] {
  return line
    .split(/(?=\{"version":\d+,"chain":")/)
    .flatMap((piece) => /^\{"version":.*?,"hash":"[\da-f]{64}"}/s.exec(piece)?.[0] ?? []);
}

/** The well-formed records of a log. Every other line that is not blank goes to `report`. */
export function* readEntries(
  path: string | URL,
  report: (problem: AuditProblem) => void,
): Generator<{ line: number; text: string; entry: LooseEntry }> {
  const tooNew = (format: number) =>
    `has audit format ${format}, and this release reads up to format ${formatVersion}. ` +
    "Upgrade @chaincaps/audit.";
  let [line, newest, hasRecords] = [0, 0, false];
  for (const raw of readLines(path)) {
    line++;
    const text = raw.trim();
    if (!text) continue;
    const entry = parse(text);
    if (typeof entry === "object") {
      hasRecords = true;
      yield { line, text, entry };
    } else if (typeof entry === "number") {
      newest = entry;
      report({ line, message: `This line ${tooNew(entry)}` });
    } else {
      const saved = recordsWithin(text).flatMap((piece) => {
        const found = parse(piece);
        return typeof found === "object" ? { line, text: piece, entry: found } : [];
      });
      const crowded = "A record was cut short, or text was put before or behind one.";
      report({ line, message: saved.length > 0 ? crowded : entry });
      yield* saved;
    }
  }
  // Among records that we can read, such a line may as well be damaged.
  if (newest > 0 && !hasRecords)
    throw new ChainCapsError("invalid-input", `${String(path)} ${tooNew(newest)}`);
}
