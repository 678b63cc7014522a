import { unwrapClientConfig } from "@chaincaps/mcp/client-config";
import { defineCommand } from "../command.ts";
import { absolutePath } from "../home.ts";
import { report, rewriteOptions } from "./wrap-report.ts";

export const command = defineCommand({
  usage: "[OPTIONS] CONFIG",
  description: "Undoes `chaincaps wrap`. Other changes made to the config since then stay.",
  options: rewriteOptions,
  positionals: { name: "CONFIG", min: 1, max: 1 },
  examples: ["chaincaps unwrap .cursor/mcp.json", "chaincaps unwrap --server files .mcp.json"],
  run(values, [config = ""]) {
    const dryRun = values["dry-run"];
    const project = values.project && absolutePath(values.project);
    return report(
      unwrapClientConfig(absolutePath(config), { servers: values.server, project, dryRun }),
      dryRun,
    );
  },
});
