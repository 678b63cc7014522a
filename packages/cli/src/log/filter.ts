import type { AuditRecord } from "@chaincaps/audit";
import type { Action, Decision } from "@chaincaps/core";
import { type Options, UsageError, type Values } from "../command.ts";

export const filterOptions = {
  conversation: { type: "string", value: "ID", help: "Only this conversation" },
  tool: { type: "string", value: "NAME", multiple: true, help: "Only this TOOL or SERVER/TOOL" },
  verdict: { type: "string", value: "VERDICT", multiple: true, help: "Only allow, ask or deny" },
  code: { type: "string", value: "CODE", multiple: true, help: "Only this denial code" },
  origin: {
    type: "string",
    value: "TEXT",
    help: "Only if an origin, in the lineage too, has TEXT",
  },
  destination: { type: "string", value: "TEXT", help: "Only if a destination has TEXT" },
  since: { type: "string", value: "TIME", help: "From an ISO 8601 time, or 30m, 12h or 7d ago" },
  until: { type: "string", value: "TIME", help: "Before such a time" },
} as const satisfies Options;

const unitMs = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 };

/** A time without a zone is UTC, like the times that the log shows. */
function parseTime(option: string, text: string): number {
  const [, amount, unit] = /^(\d+)([smhdw])$/.exec(text) ?? [];
  if (unit) return Date.now() - Number(amount) * unitMs[unit as keyof typeof unitMs];
  const iso = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d[\d:.]*)(Z|[+-]\d\d:?\d\d)?)?$/i;
  const [, date = "", clock = "00:00", zone = "Z"] = iso.exec(text) ?? [];
  const time = Date.parse(`${date}T${clock}${zone}`);
  // Date.parse rolls 30 February over into March.
  if (time >= 0 && new Date(date).toISOString().startsWith(date)) return time;
  throw new UsageError(`--${option} takes a time such as 2026-03-01, 2026-03-01T14:30Z or 12h.`);
}

function concerns(action: Action, conversation: string): boolean {
  if (action.action === "retention") return action.conversations.includes(conversation);
  return action.action === "reset" && action.conversation === conversation;
}

/** An action has a time, and maybe a conversation. Any other filter selects decisions alone. */
export function recordFilter(values: Values<typeof filterOptions>) {
  const { conversation, tool: tools } = values;
  const split = (list: string[]) => list.flatMap((item) => item.toLowerCase().split(/\s*,\s*/));
  const [verdicts, codes] = [split(values.verdict), split(values.code)];
  if (verdicts.some((verdict) => !["allow", "ask", "deny"].includes(verdict))) {
    throw new UsageError("--verdict is allow, ask or deny.");
  }
  const since = values.since ? parseTime("since", values.since) : -Infinity;
  const until = values.until ? parseTime("until", values.until) : Infinity;
  const [origin, destination] = [values.origin?.toLowerCase(), values.destination?.toLowerCase()];
  const among = (wanted: string[], ...found: string[]) =>
    wanted.length === 0 || found.some((item) => wanted.includes(item));

  const isForCalls = tools.length + verdicts.length + codes.length > 0 || origin || destination;

  const selects = (decision: Decision): boolean => {
    const hasOrigin = (text: string) =>
      [decision.origins, decision.lineage].some((sources) =>
        sources.some((source) => source.origin.toLowerCase().includes(text)),
      );
    return (
      (!conversation || decision.conversation === conversation) &&
      among(tools, decision.tool, `${decision.server ?? ""}/${decision.tool}`) &&
      among(verdicts, decision.verdict) &&
      among(codes, decision.code ?? "") &&
      (!origin || hasOrigin(origin)) &&
      (!destination || decision.destinations.some((to) => to.toLowerCase().includes(destination)))
    );
  };
  return (record: AuditRecord): boolean => {
    const time = Date.parse(record.time);
    if (time < since || time >= until) return false;
    if (!("action" in record)) return selects(record);
    return !isForCalls && (!conversation || concerns(record, conversation));
  };
}

export function where<T, Some extends T>(
  all: Iterable<T>,
  is: (one: T) => one is Some,
): Iterable<Some>;
export function where<T>(all: Iterable<T>, is: (one: T) => boolean): Iterable<T>;
export function* where<T>(all: Iterable<T>, is: (one: T) => boolean) {
  for (const one of all) if (is(one)) yield one;
}
