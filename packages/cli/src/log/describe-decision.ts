import { type AuditRecord, describeAction } from "@chaincaps/audit";
import { type Decision, type Verdict, visible } from "@chaincaps/core";
import { describeList, describeRule, describeTool } from "../describe.ts";
import { count, style } from "../output.ts";

const colours = { allow: "green", ask: "yellow", deny: "red" } as const;
const listLength = 4;

export function describeVerdict(verdict: Verdict): string {
  return style(colours[verdict], verdict.padEnd(5));
}

/** What the call touched, and where. */
export function describeCall(decision: Decision): string {
  const origins = [...new Set(decision.origins.map(({ origin }) => origin))];
  // A destination that stood in the way must not be among those that are only counted.
  const blamed = new Set(decision.reasons.map(({ destination }) => destination));
  const destinations = decision.destinations.toSorted(
    (a, b) => Number(blamed.has(b)) - Number(blamed.has(a)),
  );
  return [
    `[${visible(decision.conversation)}]`,
    describeTool(decision),
    decision.phase === "call" ? "" : `(${decision.phase})`,
    origins.length > 0 ? `from ${describeList(origins, listLength)}` : "",
    destinations.length > 0 ? `to ${describeList(destinations, listLength)}` : "",
  ]
    .filter(Boolean)
    .join(" ");
}

function notes({ verdict, enforced, executed, approval, outcome, code }: Decision): string[] {
  const by = approval?.approver ? ` by ${approval.approver}` : "";
  return [
    code ?? "",
    verdict !== "allow" && !enforced ? "shadow mode: not enforced" : "",
    approval && executed ? `${approval.scope === "granted" ? "granted" : "approved"}${by}` : "",
    approval && code === "approval-refused" ? `refused${by}` : "",
    outcome && outcome !== "shown" ? outcome : "",
  ].filter(Boolean);
}

function describeDecision(decision: Decision): string[] {
  const remarks = notes(decision);
  const reasons = decision.reasons.map(
    ({ message, source }) =>
      `    ${visible(message)}${source ? ` Rule: ${describeRule(source.rule)}` : ""}`,
  );
  const hidden = reasons.length - listLength;
  return [
    `${style("dim", visible(decision.time))}  ${describeVerdict(decision.verdict)}  ` +
      describeCall(decision) +
      (remarks.length > 0 ? `  (${describeList(remarks)})` : ""),
    ...reasons.slice(0, listLength),
    ...(hidden > 0 ? [`    and ${count(hidden, "more reason")}`] : []),
  ];
}

export function describeRecord(record: AuditRecord): string[] {
  if (!("action" in record)) return describeDecision(record);
  const text = `${describeAction(record)}${record.by ? `  (by ${record.by})` : ""}`;
  return [`${style("dim", visible(record.time))}  ${style("bold", "action")} ${visible(text)}`];
}
