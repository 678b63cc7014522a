import { diffPolicies, type FlowChange } from "@chaincaps/analysis";
import { visible } from "@chaincaps/core";
import { defineCommand } from "../command.ts";
import { describeList } from "../describe.ts";
import { openPolicy } from "../open-policy.ts";
import { jsonOption } from "../options.ts";
import { count, print, printJson, style } from "../output.ts";
import { chainLines } from "../policy-tools/chain-lines.ts";
import { catalogOptions, gatherAllTools } from "../policy-tools/gather-tools.ts";

function printChange(
  mark: string,
  { source, destination, tool, cap, before, after, chain }: FlowChange,
) {
  const by = cap === undefined ? "by the manifest" : `past ${count(cap, "call")}`;
  const cause = tool === undefined ? "" : `, ${by} of ${tool}`;
  const head = visible(`${source} -> ${destination} (${before} before, ${after} now${cause})`);
  print(`${mark} ${head}`, ...chainLines(chain, "    "));
}

export const command = defineCommand({
  usage: "[--tools CATALOG]… [--json] OLD NEW",
  description:
    "Each flow comes with an example, replayed under both policies. Exits 1 if any opens.",
  options: { ...catalogOptions, ...jsonOption },
  positionals: { name: "POLICY", min: 2, max: 2 },
  examples: ["git show main:chaincaps.yaml > old.yaml && chaincaps diff old.yaml chaincaps.yaml"],
  async run(values, [older = "", newer = ""]) {
    const [before, after] = [openPolicy(older), openPolicy(newer)];
    const { opened, closed, unshown } = await diffPolicies(before, after, {
      tools: (await gatherAllTools(values)).tools,
    });
    if (values.json) printJson({ version: 1, opened, closed, unshown });
    else {
      for (const change of opened) printChange(style("red", "opens "), change);
      for (const change of closed) printChange(style("green", "closes"), change);
      print(`The change opens ${count(opened.length, "flow")} and closes ${closed.length}.`);
      if (unshown) print(`Also changed, with no example of its own: ${describeList(unshown, 12)}.`);
    }
    return opened.length > 0 ? 1 : 0;
  },
});
