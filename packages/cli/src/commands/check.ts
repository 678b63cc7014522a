import { checkPolicy, type Finding, findingCodes, type Flow } from "@chaincaps/analysis";
import { visible } from "@chaincaps/core";
import { defineCommand, UsageError } from "../command.ts";
import { openPolicy } from "../open-policy.ts";
import { jsonOption, policyOption } from "../options.ts";
import { count, print, printJson, style } from "../output.ts";
import { chainLines, placeOf } from "../policy-tools/chain-lines.ts";
import { flowTable } from "../policy-tools/flow-table.ts";
import { catalogOptions, gatherAllTools } from "../policy-tools/gather-tools.ts";

function flowLines({ source, destination, verdict, through, chain }: Flow): string[] {
  const notes = [verdict === "ask" && "with approval", through && `by way of ${through}`].filter(
    Boolean,
  );
  const head = `${source.key} -> ${destination}${notes.length > 0 ? ` (${notes.join(", ")})` : ""}`;
  return [visible(head), ...chainLines(chain, "    ")];
}

function findingLines({ severity, code, message, fix, rule, chain = [] }: Finding): string[] {
  const label = style(severity === "error" ? "red" : "yellow", severity);
  const head = [placeOf(rule), label, `${visible(message)} [${code}]`].filter(Boolean).join(": ");
  return [head, ...chainLines(chain, "    "), `  fix: ${visible(fix)}`];
}

function ignoring(patterns: readonly string[]): (finding: Finding) => boolean {
  for (const pattern of patterns) {
    if (findingCodes.some((code) => code === pattern.split(":", 1)[0])) continue;
    throw new UsageError(`--ignore takes one of: ${findingCodes.join(", ")}.`);
  }
  return ({ code, tool, argument }) =>
    [code, `${code}:${tool}`, `${code}:${tool}.${argument}`].some((name) =>
      patterns.includes(name),
    );
}

export const command = defineCommand({
  usage: "--policy FILE [--tools CATALOG]… [--config FILE]… [OPTIONS]",
  description:
    "Prints where each source's data can go, with an example that replay has confirmed, and then the\n" +
    "mistakes that it finds. Exits 1 if one is an error, such as an assertion that fails.",
  options: {
    ...policyOption,
    ...catalogOptions,
    strict: { type: "boolean", help: "Exit 1 on a warning too" },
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
    const policy = openPolicy(values.policy);
    const tools = await gatherAllTools(values);
    const report = await checkPolicy(policy, { tools });
    const findings = report.findings.filter((finding) => !isIgnored(finding));
    const errors = findings.filter(({ severity }) => severity === "error").length;
    const ok = (values.strict ? findings.length : errors) === 0;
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
    print(`${count(errors, "error")} and ${count(findings.length - errors, "warning")}${scope}.`);
    return ok ? 0 : 1;
  },
});
