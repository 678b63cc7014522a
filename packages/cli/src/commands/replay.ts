import { readFileSync } from "node:fs";
import { parseCases, replay, type ReplayedCase, type ReplayedStep } from "@chaincaps/analysis";
import { type Reason, visible } from "@chaincaps/core";
import { defineCommand, UsageError } from "../command.ts";
import { openPolicy } from "../open-policy.ts";
import { jsonOption, policyOption } from "../options.ts";
import { count, print, printJson, style } from "../output.ts";

const colours = { allow: "green", ask: "yellow", deny: "red" } as const;

function reasonLine({ message, source }: Reason): string {
  const { key, file, line } = source?.rule ?? {};
  const rule = file === undefined ? key : `${file}:${line ?? 1}`;
  return `            ${visible(rule === undefined ? message : `${message} (${rule})`)}`;
}

function stepLines(step: ReplayedStep, index: number): string[] {
  const { tool, verdict, expect = verdict, code, outcome, origins, destinations } = step;
  const notes = [
    origins.length > 0 && `reads ${origins.join(", ")}`,
    destinations.length > 0 && `writes ${destinations.join(", ")}`,
    outcome === "sealed" && "sealed",
    code && `[${code}]`,
  ];
  const what = visible([tool, ...notes.filter(Boolean)].join("  "));
  const miss = expect === verdict ? "" : style("red", `  <- expected ${expect}`);
  const number = String(index + 1).padStart(3);
  const head = `${number}  ${style(colours[verdict], verdict.padEnd(5))}  ${what}${miss}`;
  return [head, ...step.reasons.map(reasonLine)];
}

function printCase({ id, ok, steps }: ReplayedCase): void {
  const mark = ok ? style("green", "ok  ") : style("red", "FAIL");
  print(`${mark} ${visible(String(id))}`, ...steps.flatMap(stepLines));
}

export const command = defineCommand({
  usage: "--policy FILE [--json] FILE…",
  description:
    "Each line of a file is a case: {id, prompt?, vars?, steps: [{tool, args, result?, error?, expect?}]}.\n" +
    'No tool runs. Exits 1 if a verdict differs from its expect. The file "-" is standard input.',
  options: { ...policyOption, ...jsonOption },
  positionals: { name: "FILE", min: 1 },
  examples: ["chaincaps replay --policy chaincaps.yaml cases.jsonl"],
  async run({ policy: path, json }, files) {
    const policy = openPolicy(path);
    const cases = files.flatMap((file) => {
      const found = parseCases(readFileSync(file === "-" ? 0 : file), file);
      if (found.length === 0) throw new UsageError(`${file} holds no cases.`);
      return found;
    });
    let failed = 0;
    for (const one of cases) {
      const replayed = await replay(policy, one);
      if (!replayed.ok) failed++;
      if (json) printJson(replayed);
      else printCase(replayed);
    }
    if (!json) print("", `${count(cases.length, "case")}, ${failed} with an unexpected verdict`);
    return failed > 0 ? 1 : 0;
  },
});
