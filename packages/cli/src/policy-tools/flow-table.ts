import type { CheckReport, Flow } from "@chaincaps/analysis";
import { visible } from "@chaincaps/core";
import { columns } from "../output.ts";

/** With more kinds than this, a grid is too wide to read, and each source gets a list. */
const MAX_COLUMNS = 10;

const kindOf = ({ destination }: Flow) => destination.split(":", 1)[0] ?? "";

function cell(flows: readonly Flow[]): string {
  if (flows.length === 0) return "-";
  const allowed = flows.filter(({ verdict }) => verdict === "allow");
  if (allowed.length === 0) return "ask";
  return allowed.some(({ destination }) => /^(display|([^:]+:)?\*)$/.test(destination))
    ? "any"
    : "some";
}

/** A row for each source, and a column for each kind of destination. */
export function flowTable({ sources, flows }: CheckReport): string[] {
  const bySource = Map.groupBy(flows, ({ source }) => source.key);
  const kinds = [...new Set(["display", ...flows.map(kindOf)])].filter((kind) => kind !== "*");
  const keys = [...new Set(sources.map(({ key }) => key))];
  const rows = keys.map((key) => {
    const own = bySource.get(key) ?? [];
    if (kinds.length > MAX_COLUMNS) {
      return [visible(key), visible([...new Set(own.map(kindOf))].join(", ") || "-")];
    }
    const reaching = (kind: string) => own.filter((flow) => [kind, "*"].includes(kindOf(flow)));
    return [visible(key), ...kinds.map((kind) => cell(reaching(kind)))];
  });
  return columns([["SOURCE", ...(kinds.length > MAX_COLUMNS ? ["REACHES"] : kinds)], ...rows]);
}
