import { basename } from "node:path";
import { type RuleLocation, type Source, visible } from "@chaincaps/core";
import { columns } from "./output.ts";

/** `file:/hr/** (policy.yaml:12)` */
export function describeRule({ key, file, line }: RuleLocation): string {
  if (!file) return visible(key);
  return visible(`${key} (${basename(file)}${line === undefined ? "" : `:${line}`})`);
}

/** A list for one line of a terminal. */
export function describeList(items: readonly string[], limit = Infinity): string {
  const shown = items.slice(0, limit).map(visible).join(", ");
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

/** The tool as a policy names it. */
export function describeTool({ server, tool }: { server?: string; tool: string }): string {
  return visible(server ? `${server}/${tool}` : tool);
}

/** A line for each origin and rule. One rule may stand for several budgets, as policies change. */
export function describeSources(sources: readonly Source[]): string[] {
  const rows = sources.map(({ origin, rule }) => [
    visible(origin),
    `by the rule ${describeRule(rule)}`,
  ]);
  return [...new Set(columns(rows))];
}
