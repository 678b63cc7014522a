import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import {
  Client as Client2,
  StreamableHTTPClientTransport as Http2,
} from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StreamableHTTPClientTransport as Http1 } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { onTestFinished, vi } from "vitest";
import { cliArgs } from "../cli.test-helpers.ts";

export const sdks = {
  "1.x": { Client: Client1, Stdio: Stdio1, Http: Http1 },
  "2.x": { Client: Client2, Stdio: Stdio2, Http: Http2 },
};

/** Lets everything through, after judging it. */
export const openPolicy = JSON.stringify({ version: 1, sources: { "*": "*" }, tools: { "*": {} } });

export const until = (condition) => vi.waitUntil(condition, { timeout: 45_000, interval: 10 });

/** The command line of one of the protocol's own packages. */
export function programOf(name, ...args) {
  const manifest = createRequire(import.meta.url).resolve(
    `@modelcontextprotocol/${name}/package.json`,
  );
  const [bin] = Object.values(JSON.parse(readFileSync(manifest, "utf8")).bin);
  return [process.execPath, join(dirname(manifest), bin), ...args];
}

export const fixtureProgram = [
  process.execPath,
  fileURLToPath(new URL("fixtures/conformance-stdio.test-helpers.ts", import.meta.url)),
];

export const proxied = (...args) => [
  process.execPath,
  ...cliArgs,
  "proxy",
  "--policy",
  "policy.yaml",
  ...args,
];

export function stdio(box, [command, ...args], { sdk = sdks["1.x"], env = {} } = {}) {
  return new sdk.Stdio({
    command,
    args,
    cwd: box.directory,
    env: { ...box.env, ...env },
    stderr: "ignore",
  });
}

export async function connect(
  transport,
  { sdk = sdks["1.x"], options = {}, prepare = undefined } = {},
) {
  const client = new sdk.Client({ name: "test", version: "1" }, options);
  prepare?.(client);
  onTestFinished(() => client.close());
  await client.connect(transport);
  return client;
}

/** Starts `chaincaps proxy --listen`, and gives its URL. */
export async function listening(box, ...args) {
  const child = box.start(["proxy", "--policy", "policy.yaml", "--listen", "0", ...args]);
  onTestFinished(async () => void (child.kill() && (await once(child, "exit"))));
  let stderr = "";
  child.stderr.on("data", (chunk) => (stderr += chunk));
  return until(() => {
    if (child.exitCode !== null) throw new Error(stderr);
    return /listening on (\S+)\n/.exec(stderr)?.[1];
  });
}

export async function serve(handler) {
  const server = createServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/mcp`;
}

export function isAlive(pid) {
  try {
    process.kill(pid, 0);
    // In a container, an orphan that has ended may never be reaped.
    return process.platform !== "linux" || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return false;
  }
}
