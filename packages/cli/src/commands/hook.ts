import { readFileSync, realpathSync } from "node:fs";
import { dirname, join } from "node:path";
import { handleEvent, hostNames } from "@chaincaps/hooks";
import { defineCommand } from "../command.ts";
import { ensureHome } from "../home.ts";
import { hostNamed } from "../host-name.ts";
import { ownLauncher } from "../launcher.ts";
import { openGuardOptions } from "../open-guard.ts";
import { auditOptions, policyOption, storeIdOption, storeOption } from "../options.ts";
import { warn } from "../output.ts";

/** Our own code, if it is installed where a tool could reach it. */
function ownFolders(entry: string): string[] {
  const modules = [...entry.matchAll(/[\\/]node_modules(?=[\\/])/g)].map(({ index }) =>
    join(entry.slice(0, index), "node_modules"),
  );
  if (modules.length === 0) return [dirname(dirname(entry))];
  return modules.flatMap((folder) => ["@chaincaps", "chaincaps"].map((name) => join(folder, name)));
}

// prettier-ignore
const hookOptions = {
  host: { type: "string", value: "HOST", required: true, help: hostNames.join(" or ") },
  home: { type: "string", value: "DIRECTORY", help: "The state directory (default: CHAINCAPS_HOME)" },
  shadow: { type: "boolean", help: "Let every call run, and only record the decisions" },
} as const;

export const command = defineCommand({
  usage: "--host claude-code|codex --policy FILE [OPTIONS]",
  description:
    "The host runs this for each event, which it reads as JSON from standard input.\n" +
    "Any failure blocks the call. `chaincaps setup` installs it.",
  options: { ...hookOptions, ...policyOption, ...storeOption, ...storeIdOption, ...auditOptions },
  examples: ["chaincaps hook --host claude-code --policy chaincaps.yaml < event.json"],
  async run(values) {
    const host = hostNamed(values.host);
    if (values.home) process.env.CHAINCAPS_HOME = values.home;
    const launcher = ownLauncher();
    const flags = (["store", "store-key"] as const).filter((name) => values[name]);
    const where = flags.length > 0 ? ` with the hook's --${flags.join(" and --")}` : "";
    let close: (() => Promise<void>) | undefined;
    try {
      const input = readFileSync(0, "utf8");
      const opened = await openGuardOptions(values, {
        mode: values.shadow ? "shadow" : "enforce",
        readOnly: [process.execPath, ...ownFolders(launcher.at(-1) ?? "")],
      });
      close = opened.close;
      const output = await handleEvent(input, {
        host,
        guard: opened.guard,
        home: realpathSync(ensureHome()),
        launcher: [...launcher, "shell"],
        approvalHint: (id) =>
          `The user can run \`chaincaps approve ${id}\`${where} in a terminal of their own. The same call will then run.`,
      });
      process.stdout.write(output);
    } catch (error) {
      if (!values.shadow) throw error;
      warn(`shadow mode goes on after an error: ${(error as Error).message}`);
    } finally {
      await close?.();
    }
    return 0;
  },
});
