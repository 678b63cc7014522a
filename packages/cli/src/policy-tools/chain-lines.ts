import { relative } from "node:path";
import type { Chain, ReplayStep } from "@chaincaps/analysis";
import { type RuleLocation, visible } from "@chaincaps/core";
import { describeTool } from "../describe.ts";

function stepLines({ args, result, steps = [], ...call }: ReplayStep): string[] {
  const answer = result === undefined ? "" : ` -> ${JSON.stringify(result)}`;
  const inner = steps.flatMap(stepLines).map((line) => `  in its sub-agent: ${line}`);
  return [`${describeTool(call)} ${JSON.stringify(args)}${answer}`, ...inner];
}

function withoutRepeats(lines: readonly string[]): string[] {
  const runs: { line: string; times: number }[] = [];
  for (const line of lines) {
    const last = runs.at(-1);
    if (last?.line === line) last.times++;
    else runs.push({ line, times: 1 });
  }
  return runs.map(({ line, times }) => (times > 1 ? `${line} (${times} times)` : line));
}

/** One line for each call of a chain, or for each run of equal calls. */
export function chainLines(chain: Chain, indent: string): string[] {
  return chain
    .flatMap(({ prompt, steps }, at) => [
      ...(at > 0 ? ["then, in another conversation:"] : []),
      ...(prompt === undefined ? [] : [`the user says ${JSON.stringify(prompt)}`]),
      ...withoutRepeats(steps.flatMap(stepLines)),
    ])
    .map((line) => indent + visible(line));
}

/** `chaincaps.yaml:12`, which editors turn into a link. */
export function placeOf({ file, line }: RuleLocation = { key: "" }): string | undefined {
  if (file === undefined) return undefined;
  const near = relative("", file);
  return visible(`${near.startsWith("..") ? file : near}:${line ?? 1}`);
}
