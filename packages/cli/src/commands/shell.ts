import { launch } from "@chaincaps/hooks/launcher";
import { defineCommand } from "../command.ts";
import { warn } from "../output.ts";

export const command = defineCommand({
  usage: "TICKET KEY",
  description:
    "The hook puts this in place of each command. It runs only what the hook has judged.",
  options: {},
  positionals: { name: "TICKET KEY", min: 2, max: 2 },
  examples: ["chaincaps shell ~/.local/state/chaincaps/runs/9f2c 41d0"],
  async run(_, [ticket = "", key = ""]) {
    const code = await launch(ticket, key).catch((error: unknown) => {
      warn((error as Error).message);
      return 2;
    });
    // The sandbox's gateway would keep the process alive.
    return process.exit(code);
  },
});
