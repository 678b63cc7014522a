import { visible } from "@chaincaps/core";
import { defineCommand } from "../command.ts";
import { describeTool } from "../describe.ts";
import { withState } from "../open-guard.ts";
import { jsonOption, storeOption } from "../options.ts";
import { print, printJson, style } from "../output.ts";

/** Every value of a definition, as JSON, under its path. */
function leaves(value: unknown, path = ""): [string, string][] {
  const entries = typeof value === "object" && value !== null ? Object.entries(value) : [];
  if (entries.length === 0) return [[path, JSON.stringify(value)]];
  return entries.flatMap(([key, child]) => {
    // Quoted, so that a key with a dot cannot pose as another path and hide its change.
    const name = /^[\w$-]+$/.test(key) ? key : JSON.stringify(key);
    return leaves(child, path ? `${path}.${name}` : name);
  });
}

function describeChange(accepted: unknown, offered: unknown): string[] {
  const [before, after] = [new Map(leaves(accepted)), new Map(leaves(offered))];
  return [...new Set([...before.keys(), ...after.keys()])].flatMap((path) => {
    const [old, now] = [before.get(path), after.get(path)];
    if (old === now) return [];
    return [
      ...(old === undefined ? [] : [style("red", visible(`  - ${path}: ${old}`))]),
      ...(now === undefined ? [] : [style("green", visible(`  + ${path}: ${now}`))]),
    ];
  });
}

export const command = defineCommand({
  usage: "[--json]",
  description:
    "A tool's description and schema are pinned when a proxy first sees them. After a change the\n" +
    "tool is denied until a person accepts it. Exits with 1 if any tool has changed.",
  options: { ...storeOption, ...jsonOption },
  examples: ["chaincaps definitions", "chaincaps definitions --json"],
  run: (values) =>
    withState(values, async (guard) => {
      const changes = await guard.definitions.changed();
      if (values.json) changes.forEach(printJson);
      else if (changes.length === 0) print("No tool has changed.");
      else {
        for (const change of changes) {
          const lines = describeChange(change.accepted, change.offered);
          print(style("bold", describeTool(change)), ...lines, "");
        }
        print("Accept a change with `chaincaps accept SERVER/TOOL`.");
      }
      return changes.length > 0 ? 1 : 0;
    }),
});
