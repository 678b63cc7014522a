import { type RuleSummary, summarizeDecisions } from "@chaincaps/audit";
import type { Decision } from "@chaincaps/core";
import { conversationSection } from "./conversation.ts";
import { type CallState, isStopped, traceCalls, type TracedCall } from "./graph/calls.ts";
import { type Child, h } from "./graph/element.ts";
import { lineageStyles } from "./graph/styles.ts";
import { toHtml } from "./html.ts";
import { clock, count, names, note, number, ruleName, table } from "./parts.ts";
import { reportStyles } from "./styles.ts";

export interface ReportOptions {
  /** By default "Lineage report". */
  readonly title?: string | undefined;
  /** Shown at the top, such as the lines of a log that could not be read. */
  readonly warnings?: readonly string[] | undefined;
}

const MOST_CONVERSATIONS = 200;
const MOST_OPEN = 5;
const MOST_WARNINGS = 10;
const REFUSED = "approval-refused";
const CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'";

function totals(calls: readonly TracedCall[], conversations: number): Child {
  const inState = (...states: CallState[]) =>
    calls.filter(({ state }) => states.includes(state)).length;
  const figure = (label: string, amount: number, tone = "") =>
    h("div", { class: `card ${tone}` }, h("dt", {}, label), h("dd", {}, number(amount)));
  return h(
    "dl",
    { class: "totals" },
    figure("Conversations", conversations),
    figure("Allowed", inState("allowed", "sealed"), "good"),
    figure("Asked a person", inState("asked", "approved", "refused"), "warn"),
    figure("Blocked or withheld", inState("blocked", "withheld"), "bad"),
  );
}

function denials(rules: readonly RuleSummary[]): Child {
  if (rules.length === 0) return note("No rule stood in the way of any call.");
  return table(
    ["Rule", "Code", "Denied", "Asked", "Conversations", "Tools", "Destinations"],
    rules.map(({ rule, code, deny, ask, conversations, tools, destinations }) => [
      rule ? ruleName(rule) : "No rule",
      code,
      ...[deny, ask, conversations].map(number),
      names(tools),
      names(destinations),
    ]),
  );
}

/** A rule stops a call once, however many records the call, its answer and its result have. */
function decidingRecords({ records }: TracedCall): Decision[] {
  const deciding = new Set([records[0], records.find(({ verdict }) => verdict === "deny")]);
  return records
    .filter((record) => deciding.has(record) && (record === records[0] || record.code !== REFUSED))
    .map((record) => {
      // A person's refusal is no second rule.
      const reasons = record.reasons.filter(({ code }) => code !== REFUSED);
      return { ...record, reasons };
    });
}

function findings(records: readonly Decision[]): Child {
  const conversations = [...Map.groupBy(records, ({ conversation }) => conversation)]
    .map(([id, own]) => ({ id, calls: traceCalls(own) }))
    .map((one) => ({ ...one, stopped: one.calls.filter(isStopped).length }))
    .sort((a, b) => b.stopped - a.stopped);
  const calls = conversations.flatMap((conversation) => conversation.calls);
  const shadowed = calls.filter(({ enforced }) => !enforced).length;
  const hidden = conversations.length - MOST_CONVERSATIONS;
  return [
    shadowed > 0 &&
      h(
        "p",
        { class: "notice warn" },
        `Shadow mode: nothing was enforced for ${count(shadowed, "call")}. Those shown as stopped did run.`,
      ),
    totals(calls, conversations.length),
    h("h2", {}, "Denials by rule"),
    denials(summarizeDecisions(calls.flatMap(decidingRecords)).rules),
    h("h2", {}, "Conversations"),
    conversations
      .slice(0, MOST_CONVERSATIONS)
      .map(({ id, calls }, index) => conversationSection(id, calls, index < MOST_OPEN)),
    hidden > 0 &&
      note(
        `Left out: ${count(hidden, "conversation")} with the fewest stopped calls. The figures above count all.`,
      ),
  ];
}

/**
 * Makes one HTML page of decisions: denials by rule, and a timeline and a lineage graph for each
 * conversation. The page has no script and loads nothing.
 *
 * @example
 * writeFileSync("report.html", renderReport(readAuditLog("logs/audit.jsonl")));
 */
export function renderReport(decisions: Iterable<Decision>, options: ReportOptions = {}): string {
  const records = [...decisions];
  const { title = "Lineage report", warnings = [] } = options;
  const times = records.map(({ time }) => clock(time)).sort();
  const [first, last] = [times[0], times.at(-1)];
  const body = h(
    "main",
    {},
    h("p", { class: "brand" }, "ChainCaps"),
    h("h1", {}, title),
    first && last && note(`${count(records.length, "record")}, ${first} to ${last} UTC`),
    warnings.slice(0, MOST_WARNINGS).map((text) => h("p", { class: "notice bad" }, text)),
    warnings.length > MOST_WARNINGS &&
      note(`And ${count(warnings.length - MOST_WARNINGS, "more warning")}.`),
    records.length > 0
      ? findings(records)
      : h("p", { class: "card empty" }, "There are no decisions to show."),
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${toHtml(h("title", {}, title))}
<style>${lineageStyles}${reportStyles}</style>
${toHtml(body)}
</html>
`;
}
