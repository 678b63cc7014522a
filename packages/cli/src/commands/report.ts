import { readFileSync, statSync, writeFileSync } from "node:fs";
import { type AuditProblem, readAuditLog } from "@chaincaps/audit";
import { visible } from "@chaincaps/core";
import { renderReport } from "@chaincaps/report";
import { defineCommand, UsageError } from "../command.ts";
import { decisionFilter, filterOptions } from "../log/filter.ts";
import { defaultAuditPath } from "../open-guard.ts";
import { count, print, warn } from "../output.ts";

const { conversation, since, until } = filterOptions;

/** A slip such as `-o audit.jsonl` must not cost a log. */
function holdsOtherData(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return false;
  return !/^\s*<!doctype html/i.test(readFileSync(path).subarray(0, 100).toString());
}

function save(path: string, html: string): void {
  try {
    if (holdsOtherData(path)) throw new UsageError(`${visible(path)} exists and is no HTML file.`);
    writeFileSync(path, html, { mode: 0o600 });
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw code ? new UsageError(`cannot write ${visible(path)} (${code}).`) : error;
  }
}

export const command = defineCommand({
  usage: "[--out FILE] [--title TEXT] [--conversation ID] [--since TIME] [--until TIME] [LOG…]",
  description:
    "Without LOG, it reads the log that proxies keep in the home. Exits with 1 if a line cannot\n" +
    "be read; the report is still written, and says so.",
  options: {
    out: {
      type: "string",
      short: "o",
      value: "FILE",
      help: "Where to write, or - for standard output. By default chaincaps-report.html",
    },
    title: { type: "string", value: "TEXT", help: "The heading of the page" },
    conversation,
    since,
    until,
  },
  positionals: { name: "LOG", min: 0 },
  examples: ["chaincaps report", "chaincaps report --since 7d -o week.html logs/audit.jsonl"],
  run({ out = "chaincaps-report.html", title, ...filters }, logs) {
    const all = { tool: [], verdict: [], code: [], origin: undefined, destination: undefined };
    const selects = decisionFilter({ ...all, ...filters });
    const warnings: string[] = [];
    const files = logs.length > 0 ? new Set(logs) : [defaultAuditPath()];
    const decisions = [...files].flatMap((file) => {
      const onProblem = ({ line, message }: AuditProblem) =>
        void warnings.push(`${file}:${line}: ${message}`);
      const selected = [];
      for (const one of readAuditLog(file, { onProblem })) if (selects(one)) selected.push(one);
      return selected;
    });
    for (const warning of warnings) warn(visible(warning));

    const html = renderReport(decisions, { title, warnings });
    if (out === "-") print(html.trimEnd());
    else {
      save(out, html);
      print(`Wrote ${count(decisions.length, "record")} to ${visible(out)}.`);
    }
    return warnings.length > 0 ? 1 : 0;
  },
});
