import { visible } from "@chaincaps/core";
import { defineCommand } from "../command.ts";
import { describeSources } from "../describe.ts";
import { withState } from "../open-guard.ts";
import { jsonOption, storeOption } from "../options.ts";
import { print, printJson, style } from "../output.ts";

export const command = defineCommand({
  usage: "[--json]",
  description:
    "What an agent writes to storage keeps the restrictions of all that the agent had read.\n" +
    "Whoever reads it later, in any conversation, takes them on.",
  options: { ...storeOption, ...jsonOption },
  examples: ["chaincaps labels", "chaincaps labels --json"],
  run: (values) =>
    withState(values, async (guard) => {
      const labels = await guard.labels();
      if (labels.length === 0 && !values.json) print("Nothing in storage has a label.");
      for (const label of labels) {
        if (values.json) printJson(label);
        else {
          const sources = describeSources(label.sources).map((line) => `  from ${line}`);
          print(style("bold", visible(label.resource)), ...sources);
        }
      }
      return 0;
    }),
});
