import { launch } from "@chaincaps/hooks/launcher";
import { defineCommand } from "../command.ts";

export const command = defineCommand({
  usage: "TICKET KEY",
  description:
    "The hook puts this in place of each command. It runs only what the hook has judged.",
  options: {},
  positionals: { name: "TICKET KEY", min: 2, max: 2 },
  examples: ["chaincaps shell ~/.local/state/chaincaps/runs/9f2c 41d0"],
  // The sandbox's gateway would keep the process alive.
  run: async (_, [ticket = "", key = ""]) => process.exit(await launch(ticket, key)),
});
