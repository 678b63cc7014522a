import { checkPolicy, findingCodes, type Flow } from "@chaincaps/analysis";
import { visible } from "@chaincaps/core";
import { defineCommand, UsageError } from "../command.ts";
import { describeList } from "../describe.ts";
import { openPolicy } from "../open-policy.ts";
import { jsonOption, policyOption } from "../options.ts";
import { count, print, printJson, warn } from "../output.ts";
import { chainLines } from "../policy-tools/chain-lines.ts";
import { type Configured, workspaceOf } from "../policy-tools/config-servers.ts";
import {
  type AnyFinding,
  findingLines,
  strictOption,
  tally,
} from "../policy-tools/finding-lines.ts";
import { flowTable } from "../policy-tools/flow-table.ts";
import { catalogOptions, gatherAllTools } from "../policy-tools/gather-tools.ts";
import { hookState } from "../policy-tools/hook-state.ts";
import { ifUnguarded, UNGUARDED, unguardedFinding } from "../policy-tools/unguarded.ts";

function flowLines({ source, destination, verdict, through, chain }: Flow): string[] {
  const notes = [verdict === "ask" && "with approval", through && `by way of ${through}`].filter(
    Boolean,
  );
  const head = `${source.key} -> ${destination}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`;
  return [visible(head), ...chainLines(chain, "    ")];
}

function ignoring(patterns: readonly string[]): (finding: AnyFinding) => boolean {
  const codes = [...findingCodes, UNGUARDED];
  for (const pattern of patterns) {
    if (codes.some((code) => code === pattern.split(":", 1)[0])) continue;
    throw new UsageError(`--ignore takes one of: ${codes.join(", ")}.`);
  }
  return ({ code, tool, argument }) =>
    [code, `${code}:${tool}`, `${code}:${tool}.${argument}`].some((name) =>
      patterns.includes(name),
    );
}

/** The entries whose calls pass neither a proxy nor a host's hooks. */
async function unguardedOf(entries: readonly Configured[]): Promise<Configured[]> {
  const bare = entries.filter(({ proxy }) => !proxy);
  const hooked = new Set<Configured["config"]>();
  for (const [config, entry] of new Map(bare.map((one) => [one.config, one])))
    if ((await hookState(config.host?.hooks, workspaceOf(entry))).state === "hooks")
      hooked.add(config);
  return bare.filter(({ config }) => !hooked.has(config));
}

export const command = defineCommand({
  usage: "--policy FILE [--tools CATALOG]… [--config FILE]… [OPTIONS]",
  description:
    "Prints where each source's data can go, with an example that replay has confirmed, and then the\n" +
    "mistakes that it finds. Exits 1 if one is an error, such as an assertion that fails.",
  options: {
    ...policyOption,
    ...catalogOptions,
    ...strictOption,
    quiet: { type: "boolean", short: "q", help: "Print only the findings" },
    ignore: {
      type: "string",
      multiple: true,
      value: "CODE[:TOOL[.ARG]]",
      help: "Leave a finding out",
    },
    ...jsonOption,
  },
  examples: [
    "chaincaps check --policy chaincaps.yaml --config .cursor/mcp.json",
    "chaincaps check --policy chaincaps.yaml --tools github=github.json --strict --json",
  ],
  async run(values) {
    const isIgnored = ignoring(values.ignore);
    // Its warnings are among the findings.
    const policy = openPolicy(values.policy, { onWarning: () => undefined });
    const { tools, entries } = await gatherAllTools(values);
    const report = await checkPolicy(policy, { tools });
    const unguarded = await unguardedOf(entries);
    const names = unguarded.map(({ name }) => name);
    // To check a draft before wrapping anything is the usual order, and no mistake.
    const isBeforeWrap = !entries.some(({ proxy }) => proxy);
    if (isBeforeWrap && names.length > 0)
      warn(`not wrapped yet, and unguarded until \`chaincaps wrap\`: ${describeList(names)}.`);
    const findings = [
      ...report.findings.map((finding) => ifUnguarded(finding, names)),
      ...unguarded
        .filter(({ obstacle }) => !isBeforeWrap || obstacle)
        .map((entry) => unguardedFinding(entry, values.policy)),
    ].filter((finding) => !isIgnored(finding));
    const { ok, summary } = tally(findings, values.strict);
    if (values.json) {
      printJson({ version: 1, ...report, ok, findings });
      return ok ? 0 : 1;
    }
    if (!values.quiet) {
      const waysOut = report.flows.filter(({ destination }) => destination !== "display");
      print([...flowTable(report), "", ...waysOut.flatMap(flowLines), ""].join("\n"));
    }
    for (const finding of findings) print(...findingLines(finding));
    const scope =
      tools.length > 0
        ? ` for ${count(tools.length, "tool")}`
        : ". Without --tools or --config, no schema was compared";
    print(`${summary}${scope}.`);
    return ok ? 0 : 1;
  },
});
