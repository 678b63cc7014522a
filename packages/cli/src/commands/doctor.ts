import { visible } from "@chaincaps/core";
import { defineCommand } from "../command.ts";
import { diagnose, type Row } from "../doctor/diagnose.ts";
import { absolutePath } from "../home.ts";
import { jsonOption } from "../options.ts";
import { columns, print, printJson } from "../output.ts";
import { findingLines, strictOption, tally } from "../policy-tools/finding-lines.ts";
import { configFile, findConfigs } from "../policy-tools/hosts.ts";

const states: Record<Row["state"], string> = {
  proxy: "guarded by the proxy",
  hooks: "judged by the hooks",
  shadow: "recorded, not guarded",
  nothing: "not guarded",
  broken: "cannot start",
  disabled: "disabled",
  "other-project": "of another project: run this there",
};

export const command = defineCommand({
  usage: "[--config FILE]… [--policy FILE] [--strict] [--json]",
  description:
    "Reads the hosts' configs for this project and for you, and says what guards each server and\n" +
    "each host's built-in tools. It changes nothing. Exits 1 on an error, such as an unwrapped server.",
  options: {
    config: { type: "string", multiple: true, value: "FILE", help: "Only this config" },
    policy: { type: "string", value: "FILE", help: "The policy that every proxy should use" },
    ...strictOption,
    ...jsonOption,
  },
  examples: ["chaincaps doctor", "chaincaps doctor --config .cursor/mcp.json --json"],
  async run(values) {
    const found = values.config.length === 0;
    const { tools, findings } = await diagnose({
      configs: found ? findConfigs() : values.config.map(absolutePath).map(configFile),
      found,
      policy: values.policy && absolutePath(values.policy),
    });
    const { ok, summary } = tally(findings, values.strict);
    if (values.json) printJson({ version: 1, ok, tools, findings });
    else {
      const rows = tools.map(({ host, name, state, config = "" }) =>
        [host, name, states[state], config].map(visible),
      );
      print(...columns(rows), "", ...findings.flatMap(findingLines), `${summary}.`);
    }
    return ok ? 0 : 1;
  },
});
