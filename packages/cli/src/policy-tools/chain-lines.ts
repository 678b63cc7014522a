import { relative } from "node:path";
import type { Chain } from "@chaincaps/analysis";
import { type RuleLocation, visible } from "@chaincaps/core";
import { describeTool } from "../describe.ts";

/** One line for each call of a chain. */
export function chainLines(chain: Chain, indent: string): string[] {
  return chain
    .flatMap(({ prompt, steps }, at) => [
      ...(at > 0 ? ["then, in another conversation:"] : []),
      ...(prompt === undefined ? [] : [`the user says ${JSON.stringify(prompt)}`]),
      ...steps.map(({ args, result, ...call }) => {
        const answer = result === undefined ? "" : ` -> ${JSON.stringify(result)}`;
        return `${describeTool(call)} ${JSON.stringify(args)}${answer}`;
      }),
    ])
    .map((line) => indent + visible(line));
}

/** `chaincaps.yaml:12`, which editors turn into a link. */
export function placeOf({ file, line }: RuleLocation = { key: "" }): string | undefined {
  if (file === undefined) return undefined;
  const near = relative("", file);
  return visible(`${near.startsWith("..") ? file : near}:${line ?? 1}`);
}
