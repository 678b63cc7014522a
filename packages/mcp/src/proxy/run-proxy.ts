import type { Guard } from "@chaincaps/core";
import type { ProxyEnd, ProxyOptions, ServerAddress } from "./options.ts";
import { ServerProcess } from "./server-process.ts";

/**
 * Relays between an MCP client and a server until either ends. `openGuard` is called once the
 * server has been started, so that the two load side by side; nothing passes until it resolves.
 *
 * @example
 * await runProxy(async () => createGuard({ policy: "chaincaps.yaml" }), {
 *   server: { command: "mcp-server-filesystem", args: ["/srv/work"] },
 *   client: { input: process.stdin, output: process.stdout },
 *   conversation: "default",
 *   warn: console.error,
 * });
 */
export async function runProxy(
  openGuard: () => Promise<Guard>,
  options: ProxyOptions,
): Promise<ProxyEnd> {
  const { server, client } = options;
  const child = "command" in server && "input" in client ? new ServerProcess(server) : undefined;
  try {
    await child?.started;
    const [guard, { ProxyContext }] = await Promise.all([openGuard(), import("./context.ts")]);
    const context = new ProxyContext(guard, options);
    try {
      options.onStart?.({ replaceGuard: (next) => context.replaceGuard(next) });
      if ("port" in client) {
        return await (await import("../http/listener.ts")).listen(context, client);
      }
      const { serveStdio, processUpstream } = await import("./stdio.ts");
      if (child) return await serveStdio(context, client, processUpstream(context, child));
      const { bridgeUpstream } = await import("../http/bridge.ts");
      return await serveStdio(context, client, bridgeUpstream(context, server as ServerAddress));
    } finally {
      await context.close();
    }
  } finally {
    await child?.stop();
  }
}
