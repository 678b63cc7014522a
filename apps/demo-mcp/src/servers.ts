import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { ChatOptions, SalariesWorld } from "@chaincaps/stories";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const script = (url: string | URL) => [
  process.execPath,
  "--conditions=@chaincaps/source",
  fileURLToPath(url),
];
const chaincaps = script(
  new URL("src/main.ts", import.meta.resolve("@chaincaps/cli/package.json")),
);
const filesystem = script(
  import.meta.resolve("@modelcontextprotocol/server-filesystem/dist/index.js"),
);
const mailAndWeb = script(import.meta.resolve("@chaincaps/stories/mail-and-web-server"));

/** The two servers. Guarding them changes their command lines, and nothing else. */
export function serverTransports({ world, guarded, conversation }: ChatOptions<SalariesWorld>) {
  const servers = {
    filesystem: [...filesystem, world.files],
    "mail-and-web": [...mailAndWeb, String(world.smtpPort), world.siteUrl],
  };
  return Object.entries(servers).map(([name, server]) => {
    const proxy = [
      "proxy",
      "--policy",
      world.policyFile,
      "--name",
      name,
      "--conversation",
      conversation,
    ];
    const [command = "", ...args] = guarded ? [...chaincaps, ...proxy, "--", ...server] : server;
    const { NODE_COMPILE_CACHE = "" } = process.env;
    // The proxies share one budget through the store in this folder.
    const env = { CHAINCAPS_HOME: join(world.root, "state"), NODE_COMPILE_CACHE };
    return new StdioClientTransport({ command, args, env, stderr: "ignore" });
  });
}
