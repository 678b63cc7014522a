import { setImmediate } from "node:timers/promises";
import { type AuditRecord, summarizeDecisions } from "@chaincaps/audit";
import { type Decision, visible } from "@chaincaps/core";
import { defineCommand, type Options, UsageError, type Values } from "../command.ts";
import { describeRecord } from "../log/describe-decision.ts";
import { filterOptions, recordFilter, where } from "../log/filter.ts";
import { judgeAgain } from "../log/judge-again.ts";
import { logFiles, readLogs } from "../log/read-logs.ts";
import { describeSummary } from "../log/summary.ts";
import { verifyLogs } from "../log/verify.ts";
import { readAuditKey } from "../open-audit.ts";
import { openPolicy } from "../open-policy.ts";
import { auditKeyOption, jsonOption } from "../options.ts";
import { outputClosed, print, printJson, warn } from "../output.ts";

const options = {
  ...filterOptions,
  actions: { type: "boolean", help: "Only resets, cleared labels, policy changes and the like" },
  last: { type: "string", short: "n", value: "N", help: "Only the last N records that match" },
  summary: { type: "boolean", help: "Count what each rule stopped, or would have stopped" },
  policy: {
    type: "string",
    value: "FILE",
    help: "Judge again under this policy's sources and budgets",
  },
  verify: { type: "boolean", help: "Check the hash chains" },
  head: {
    type: "string",
    value: "HASH",
    multiple: true,
    help: "With --verify: an earlier head that must still be there",
  },
  audit: { type: "string", value: "FILE", multiple: true, help: "The same as giving FILE" },
  ...auditKeyOption,
  ...jsonOption,
} as const satisfies Options;

function checkCombination(values: Values<typeof options>): void {
  const given = (names: string[]) =>
    names.filter((name) => [values[name as keyof typeof values]].flat().some(Boolean));
  const [first, second] = given(["last", "summary", "policy", "verify"]);
  if (first && second) throw new UsageError(`--${first} and --${second} exclude each other.`);
  const [filter] = given(Object.keys(filterOptions));
  if (values.verify && filter) throw new UsageError(`--verify checks all: leave out --${filter}.`);
  if (values.actions && first && first !== "last")
    throw new UsageError(`--actions and --${first} exclude each other.`);
  if (values.head.length > 0 && !values.verify) throw new UsageError("--head needs --verify.");
  if (values.last && !/^[1-9]\d*$/.test(values.last)) {
    throw new UsageError("--last takes a number above 0.");
  }
}

function lastOf(records: Iterable<AuditRecord>, amount: number): AuditRecord[] {
  let kept: AuditRecord[] = [];
  for (const record of records) {
    if (kept.push(record) >= 2 * amount) kept = kept.slice(-amount);
  }
  return kept.slice(-amount);
}

async function list(records: Iterable<AuditRecord>, json: boolean): Promise<void> {
  let listed = 0;
  for (const record of records) {
    if (json) printJson(record);
    else print(...describeRecord(record));
    // Only between turns of the event loop do we learn that `head` has gone.
    if (++listed % 256 === 0) await setImmediate();
    if (outputClosed()) return;
  }
  if (listed === 0 && !json) print("No record matches.");
}

export const command = defineCommand({
  usage: "[FILTER…] [--last N | --summary | --policy FILE | --verify] [--json] [FILE…]",
  description:
    "Without FILE, it reads the log that proxies keep in the home. Exits with 1 if the log is\n" +
    "damaged, or if a verdict changes under --policy.",
  options,
  positionals: { name: "FILE", min: 0 },
  examples: [
    "chaincaps log --verdict deny --since 12h",
    "chaincaps log --summary shadow.jsonl",
    "chaincaps log --policy next.yaml shadow.jsonl",
    "chaincaps log --verify",
  ],
  async run(values, positionals) {
    checkCombination(values);
    const selects = recordFilter(values);
    const files = logFiles([...values.audit, ...positionals]);
    if (values.verify) return verifyLogs(files, { ...values, key: readAuditKey(values) });

    let problems = 0;
    const records = readLogs(files, (text) => {
      problems++;
      warn(visible(text));
    });
    const { json, policy, last, actions } = values;
    const selected = where(records, (one) => selects(one) && (!actions || "action" in one));
    if (policy) {
      if (judgeAgain(records, openPolicy(policy), { selects, json })) return 1;
    } else if (values.summary) {
      const summary = summarizeDecisions(
        where(selected, (one): one is Decision => !("action" in one)),
      );
      if (json) printJson(summary);
      else print(...describeSummary(summary));
    } else await list(last ? lastOf(selected, Number(last)) : selected, json);
    return problems > 0 ? 1 : 0;
  },
});
