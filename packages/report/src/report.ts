import { type AuditRecord, describeAction } from "@chaincaps/audit";
import { conversationSection } from "./conversation.ts";
import { type Child, h } from "./graph/element.ts";
import { lineageStyles } from "./graph/styles.ts";
import { toHtml } from "./html.ts";
import { clock, count, names, note, number, ruleName, table } from "./parts.ts";
import { reportStyles } from "./styles.ts";
import { RECORDED_REASONS, type Survey, survey } from "./survey.ts";

export interface ReportOptions {
  /** By default "Lineage report". */
  readonly title?: string | undefined;
  /** Shown at the top, such as the lines of a log that could not be read. Reading may add to it. */
  readonly warnings?: readonly string[] | undefined;
}

const MOST_OPEN = 5;
const MOST_WARNINGS = 10;
const CONTENT_POLICY = "default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'";

function shadowNotice({ shadowed, enforced }: Survey["totals"]): Child {
  if (shadowed === 0) return false;
  const text =
    enforced === 0
      ? `Shadow mode: nothing was enforced for ${count(shadowed, "call")}.`
      : `Shadow mode was on for ${number(shadowed)} of ${count(shadowed + enforced, "call")}. The policy was enforced for the other ${number(enforced)}.`;
  return h(
    "p",
    { class: "notice warn" },
    text,
    " A call marked “would block” or “would ask” was not stopped.",
  );
}

function figures({ totals, conversations }: Survey): Child {
  const figure = (label: string, amount: number, tone = "") =>
    h("div", { class: `card ${tone}` }, h("dt", {}, label), h("dd", {}, number(amount)));
  return h(
    "dl",
    { class: "totals" },
    figure("Conversations", conversations),
    figure("Allowed", totals.allowed, "good"),
    figure("Asked a person", totals.asked, "warn"),
    totals.nobodyToAsk > 0 && figure("Stopped, with nobody to ask", totals.nobodyToAsk, "warn"),
    figure("Blocked or withheld", totals.blocked, "bad"),
    totals.shadowed + totals.wouldStop > 0 &&
      figure("Would have been stopped", totals.wouldStop, "warn"),
  );
}

function denials({ rules, totals }: Survey): Child {
  if (rules.length === 0) return note("No rule stood in the way of any call in this report.");
  return [
    note(
      "What the policy said, whatever a person answered. A call that two rules stop counts for both.",
      totals.wouldStop > 0 && " Calls that shadow mode let through count too.",
      totals.partlyExplained > 0 &&
        ` A record names at most ${RECORDED_REASONS} reasons, so rules and destinations may be missing for ${count(totals.partlyExplained, "call")}.`,
    ),
    table(
      ["Rule", "Code", "Deny", "Ask", "Conversations", "Tools", "Destinations"],
      rules.map(({ rule, code, deny, ask, conversations, tools, destinations }) => [
        rule ? ruleName(rule) : "No rule",
        code,
        ...[deny, ask, conversations].map(number),
        names(tools, "tool"),
        names(destinations, "destination"),
      ]),
    ),
  ];
}

function actionList({ latest, amount }: Survey["actions"]): Child {
  const rows = latest.map((one) => [
    clock(one.time),
    describeAction(one),
    one.by ?? "Not recorded",
  ]);
  return (
    amount > 0 && [
      h("h2", {}, "Resets and other actions"),
      h("div", { class: "actions" }, table(["Time", "Action", "By"], rows)),
      amount > rows.length &&
        note(
          `Left out: ${count(amount - rows.length, "earlier action")}. chaincaps log --actions lists all.`,
        ),
    ]
  );
}

function* body(found: Survey, title: string, warnings: readonly string[]): Generator<Child> {
  const { records, times, timelines, conversations } = found;
  yield [
    h("p", { class: "brand" }, "ChainCaps"),
    h("h1", {}, title),
    times.first &&
      times.last &&
      note(`${count(records, "record")}, ${times.first} to ${times.last} UTC`),
    warnings.slice(0, MOST_WARNINGS).map((text) => h("p", { class: "notice bad" }, text)),
    warnings.length > MOST_WARNINGS &&
      note(`And ${count(warnings.length - MOST_WARNINGS, "more warning")}.`),
  ];
  if (conversations === 0) {
    const next =
      "Let a guarded agent call a tool, or ask for a longer time or another conversation.";
    yield h("p", { class: "card empty" }, "There are no decisions to show. ", next);
    yield actionList(found.actions);
    return;
  }
  yield [
    shadowNotice(found.totals),
    figures(found),
    h("h2", {}, "Denials by rule"),
    denials(found),
  ];
  yield [actionList(found.actions), h("h2", {}, "Conversations")];
  for (const [index, one] of timelines.entries()) yield conversationSection(one, index < MOST_OPEN);
  const hidden = conversations - timelines.length;
  yield (
    hidden > 0 &&
    note(
      `Left out: ${count(hidden, "conversation")} with the fewest stopped calls. The figures above count all.`,
    )
  );
}

function inOrder(records: Iterable<AuditRecord>): () => AuditRecord[] {
  const sorted = [...records].sort((a, b) => Date.parse(a.time) - Date.parse(b.time));
  return () => sorted;
}

/**
 * Makes one HTML page of records: denials by rule, actions such as resets, and a timeline and a
 * lineage graph for each conversation. The page has no script and loads nothing.
 *
 * For a large log, give a function that reads it, in order of time. It is called twice, and only
 * what the page shows is kept in memory.
 *
 * @example
 * writeFileSync("report.html", renderReport(() => readAuditRecords("logs/audit.jsonl")));
 */
export function renderReport(
  records: Iterable<AuditRecord> | (() => Iterable<AuditRecord>),
  options: ReportOptions = {},
): string {
  const found = survey(typeof records === "function" ? records : inOrder(records));
  const { title = "Lineage report", warnings = [] } = options;
  // Part by part, as the elements of a whole page take many times the memory of its text.
  const parts = Array.from(body(found, title, warnings), (part) =>
    h("main", {}, part).children.map(toHtml).join(""),
  );
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${CONTENT_POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
${toHtml(h("title", {}, title))}
<style>${lineageStyles}${reportStyles}</style>
<main>${parts.join("")}</main>
</html>
`;
}
