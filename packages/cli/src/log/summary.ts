import type { AuditSummary } from "@chaincaps/audit";
import { visible } from "@chaincaps/core";
import { describeList, describeRule } from "../describe.ts";
import { count, style } from "../output.ts";

export function describeSummary({ calls, rules }: AuditSummary): string[] {
  const total = count(calls.allow + calls.ask + calls.deny, "call");
  return [
    `${total}: ${calls.allow} allow, ${calls.ask} ask, ${calls.deny} deny.`,
    ...rules.flatMap(({ rule, code, ask, deny, conversations, tools, destinations }) => [
      "",
      style("bold", rule ? `${describeRule(rule)}: ${visible(code)}` : visible(code)),
      `  ${deny} deny, ${ask} ask, in ${count(conversations, "conversation")}`,
      `  tools: ${describeList(tools, 8)}`,
      ...(destinations.length > 0 ? [`  destinations: ${describeList(destinations, 8)}`] : []),
    ]),
  ];
}
