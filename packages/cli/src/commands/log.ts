import { setImmediate } from "node:timers/promises";
import { type AuditProblem, readAuditLog, summarizeDecisions } from "@chaincaps/audit";
import { type Decision, visible } from "@chaincaps/core";
import { defineCommand, type Options, UsageError, type Values } from "../command.ts";
import { describeDecision } from "../log/describe-decision.ts";
import { decisionFilter, filterOptions } from "../log/filter.ts";
import { judgeAgain } from "../log/judge-again.ts";
import { describeSummary } from "../log/summary.ts";
import { verifyLogs } from "../log/verify.ts";
import { defaultAuditPath } from "../open-guard.ts";
import { openPolicy } from "../open-policy.ts";
import { jsonOption } from "../options.ts";
import { outputClosed, print, printJson, warn } from "../output.ts";

const options = {
  ...filterOptions,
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
  ...jsonOption,
} as const satisfies Options;

function checkCombination(values: Values<typeof options>): void {
  const given = (names: string[]) =>
    names.filter((name) => [values[name as keyof typeof values]].flat().some(Boolean));
  const [first, second] = given(["last", "summary", "policy", "verify"]);
  if (first && second) throw new UsageError(`--${first} and --${second} exclude each other.`);
  const [filter] = given(Object.keys(filterOptions));
  if (values.verify && filter) throw new UsageError(`--verify checks all: leave out --${filter}.`);
  if (values.head.length > 0 && !values.verify) throw new UsageError("--head needs --verify.");
  if (values.last && !/^[1-9]\d*$/.test(values.last)) {
    throw new UsageError("--last takes a number above 0.");
  }
}

function lastOf(decisions: Iterable<Decision>, amount: number): Decision[] {
  let kept: Decision[] = [];
  for (const decision of decisions) {
    if (kept.push(decision) >= 2 * amount) kept = kept.slice(-amount);
  }
  return kept.slice(-amount);
}

async function list(decisions: Iterable<Decision>, json: boolean): Promise<void> {
  let listed = 0;
  for (const decision of decisions) {
    if (json) printJson(decision);
    else print(...describeDecision(decision));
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
    const named = [...values.audit, ...positionals];
    const files = named.length > 0 ? named : [defaultAuditPath()];
    if (values.verify) return verifyLogs(files, values);

    let problems = 0;
    function* read(wanted: (decision: Decision) => boolean) {
      for (const file of files) {
        const onProblem = ({ line, message }: AuditProblem) => {
          problems++;
          warn(visible(`${file}:${line}: ${message}`));
        };
        for (const decision of readAuditLog(file, { onProblem })) {
          if (wanted(decision)) yield decision;
        }
      }
    }

    const { json, policy, last } = values;
    const selects = decisionFilter(values);
    if (policy) {
      const all = read(() => true);
      if (judgeAgain(all, openPolicy(policy), { selects, json })) return 1;
    } else if (values.summary) {
      const summary = summarizeDecisions(read(selects));
      if (json) printJson(summary);
      else print(...describeSummary(summary));
    } else await list(last ? lastOf(read(selects), Number(last)) : read(selects), json);
    return problems > 0 ? 1 : 0;
  },
});
