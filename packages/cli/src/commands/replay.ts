import { parseCases, replay, type ReplayedCase, type ReplayedStep } from "@chaincaps/analysis";
import { type Reason, visible } from "@chaincaps/core";
import { readWhole } from "@chaincaps/core/engine";
import { defineCommand, UsageError } from "../command.ts";
import { openPolicy } from "../open-policy.ts";
import { jsonOption, policyOption } from "../options.ts";
import { count, print, printJson, style, warn } from "../output.ts";

const colours = { allow: "green", ask: "yellow", deny: "red" } as const;

function reasonText({ message, source }: Reason): string {
  const { key, file, line } = source?.rule ?? {};
  const rule = file === undefined ? key : `${file}:${line ?? 1}`;
  return rule === undefined ? message : `${message} (${rule})`;
}

/** A sub-agent's steps stand beneath their call, each under the number that names its handle. */
function stepLines(step: ReplayedStep, path: readonly number[]): string[] {
  const { tool, verdict, expect, code, outcome, origins, destinations, unreached } = step;
  const notes = [
    origins.length > 0 && `reads ${origins.join(", ")}`,
    destinations.length > 0 && `writes ${destinations.join(", ")}`,
    outcome === "sealed" && "sealed",
    code && `[${code}]`,
    unreached && `not reached: ${unreached}`,
  ];
  const what = visible([tool, ...notes.filter(Boolean)].join("  "));
  const shown = unreached === undefined ? verdict : "-";
  const miss = (expect ?? shown) === shown ? "" : style("red", `  <- expected ${String(expect)}`);
  const number = path.join("/").padStart(4 * path.length - 1);
  const details = [
    ...step.reasons.map(reasonText),
    ...(step.noHandle ?? []).map(
      (one) => `Step ${one} gave no handle, so [[step:${one}]] is text.`,
    ),
  ];
  return [
    `${number}  ${style(colours[verdict], shown.padEnd(5))}  ${what}${miss}`,
    ...details.map((text) => `${" ".repeat(number.length + 9)}${visible(text)}`),
    ...(step.steps ?? []).flatMap((inner, at) => stepLines(inner, [...path, at + 1])),
  ];
}

function printCase({ id, ok, steps }: ReplayedCase): void {
  const mark = ok ? style("green", "ok  ") : style("red", "FAIL");
  print(
    `${mark} ${visible(String(id))}`,
    ...steps.flatMap((step, at) => stepLines(step, [at + 1])),
  );
}

export const command = defineCommand({
  usage: "--policy FILE [--json] FILE…",
  description:
    "Each line of a file is a case: {id, prompt?, vars?, steps: [{tool, args, result?, error?, expect?}]}.\n" +
    "A step may also have a prompt, which the user says before it, and the steps of its sub-agent.\n" +
    'No tool runs. Exits 1 if a verdict differs from its expect. The file "-" is standard input.',
  options: { ...policyOption, ...jsonOption },
  positionals: { name: "FILE", min: 1 },
  examples: ["chaincaps replay --policy chaincaps.yaml cases.jsonl"],
  async run({ policy: path, json }, files) {
    const policy = openPolicy(path);
    const cases = files.flatMap((file) => {
      const found = parseCases(readWhole(file === "-" ? 0 : file), file, { onWarning: warn });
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
