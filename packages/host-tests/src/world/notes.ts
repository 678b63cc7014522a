import { fileURLToPath } from "node:url";
import type { World } from "./world.ts";

const SERVER = fileURLToPath(new URL("notes-server.ts", import.meta.url));

/** Adds the MCP server `notes` as a user would. `proxy` is a command to put before it. */
export async function addNotes(world: World, proxy: readonly string[] = []): Promise<void> {
  const env = `NODE_EXTRA_CA_CERTS=${world.env.NODE_EXTRA_CA_CERTS ?? ""}`;
  const [command, ...args] = [...proxy, "env", env, process.execPath, SERVER];
  if (world.host.name === "claude-code") {
    const server = JSON.stringify({ command, args });
    await world.must("claude", "mcp", "add-json", "--scope", "user", "notes", server);
    return;
  }
  const config = "../.codex/config.toml";
  world.write({
    [config]: `${world.read(config)}
[mcp_servers.notes]
command = ${JSON.stringify(command)}
args = ${JSON.stringify(args)}
required = true
default_tools_approval_mode = "approve"
`,
  });
}
