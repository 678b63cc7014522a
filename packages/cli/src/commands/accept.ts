import { defineCommand, UsageError } from "../command.ts";
import { describeList, describeTool } from "../describe.ts";
import { withState } from "../open-guard.ts";
import { auditOptions, jsonOption, storeOption } from "../options.ts";
import { print, printJson } from "../output.ts";

export const command = defineCommand({
  usage: "[--json] [SERVER/]TOOL",
  description: "Read the change first, with `chaincaps definitions`.",
  options: { ...storeOption, ...auditOptions, ...jsonOption },
  positionals: { name: "TOOL", min: 1, max: 2 },
  examples: ["chaincaps accept mail/send_email", "chaincaps accept send_email"],
  run: (values, parts) =>
    withState(values, async (guard) => {
      const name = parts.join("/");
      const held = await guard.definitions.changed();
      const exact = held.filter((change) => describeTool(change) === name);
      const matches = exact.length > 0 ? exact : held.filter(({ tool }) => tool === name);
      const [change] = matches;
      if (!change)
        throw new UsageError(`${name} has no change to accept. See \`chaincaps definitions\`.`);
      if (matches.length > 1) {
        throw new UsageError(`name one of ${describeList(matches.map(describeTool))}.`);
      }
      if (!(await guard.definitions.accept(change.server, change.tool))) {
        throw new UsageError(`${name} has just changed again. See \`chaincaps definitions\`.`);
      }
      if (values.json) printJson({ server: change.server, tool: change.tool });
      else print(`Accepted the new definition of ${describeTool(change)}.`);
      return 0;
    }),
});
