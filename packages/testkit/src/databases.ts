import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";

function missing(what: string): void {
  if (process.env.CHAINCAPS_TEST_REQUIRE_SERVICES === "1") {
    throw new Error(`${what}, and CHAINCAPS_TEST_REQUIRE_SERVICES is 1.`);
  }
  process.stderr.write(
    `Skipping the tests that need it: ${what}. See scripts/with-databases.sh.\n`,
  );
}

/**
 * The URL of the test server, or `""` after saying that its tests are skipped.
 *
 * @example
 * const url = serviceUrl("REDIS");
 * describe.skipIf(!url)("on Redis", () => {});
 */
export function serviceUrl(service: "REDIS" | "POSTGRES"): string {
  const name = `CHAINCAPS_TEST_${service}_URL`;
  if (!process.env[name]) missing(`${name} is not set`);
  return process.env[name] ?? "";
}

/**
 * Whether {@link startRedis} can work. If not, it says that those tests are skipped.
 *
 * @example
 * describe.skipIf(!canStartRedis())("when Redis is full", () => {});
 */
export function canStartRedis(): boolean {
  const found = spawnSync("redis-server", ["--version"]).status === 0;
  if (!found) missing("redis-server is not installed");
  return found;
}

async function listen(server: Server): Promise<number> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

async function freePort(): Promise<number> {
  const server = createServer();
  const port = await listen(server);
  await once(server.close(), "close");
  return port;
}

/**
 * Starts a Redis of the test's own, for settings that would disturb a shared one.
 *
 * @example
 * const server = await startRedis({ cluster: true });
 * await server.stop();
 */
export async function startRedis(
  options: { cluster?: boolean } = {},
): Promise<{ url: string; port: number; busPort: number; stop: () => Promise<void> }> {
  const [port, busPort] = await Promise.all([freePort(), freePort()]);
  const directory = mkdtempSync(join(tmpdir(), "chaincaps-redis-"));
  const settings = {
    ...{ bind: "127.0.0.1", port, dir: directory, save: "", appendonly: "yes" },
    ...(options.cluster && { "cluster-enabled": "yes", "cluster-port": busPort }),
  };
  const args = Object.entries(settings).flatMap(([name, value]) => [`--${name}`, String(value)]);
  const server = spawn("redis-server", args, { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit").then(() => rmSync(directory, { recursive: true }));
  let log = "";
  const ready = new Promise<boolean>((resolve) => {
    server.stdout.on("data", (chunk) => {
      log += String(chunk);
      if (log.includes("Ready to accept")) resolve(true);
    });
  });
  if (!(await Promise.race([ready, exited]))) {
    if (log.includes("Address already in use")) return startRedis(options);
    throw new Error(`Redis did not start:\n${log}`);
  }
  const stop = () => (server.kill("SIGKILL"), exited);
  return { url: `redis://127.0.0.1:${port}`, port, busPort, stop };
}

/**
 * Stands between a client and its server, to count round trips and to be a network that fails.
 *
 * @example
 * const relay = await tcpRelay(serviceUrl("REDIS"));
 * const client = await createClient({ url: relay.url }).connect();
 * relay.set("down");
 */
export async function tcpRelay(target: string) {
  const url = new URL(target);
  const upstream = { host: url.hostname, port: Number(url.port) };
  const sockets = new Set<Socket>();
  const held: (() => void)[] = [];
  let state: "up" | "down" | "stalled" = "up";
  let roundTrips = 0;

  const relay = createServer({ noDelay: true }, (client) => {
    if (state === "down") return void client.resetAndDestroy();
    const server = connect({ ...upstream, noDelay: true });
    let waiting = false;
    for (const socket of [client, server]) {
      sockets.add(socket);
      socket.on("error", () => undefined);
      socket.on("close", () => {
        sockets.delete(socket);
        client.destroy();
        server.destroy();
      });
    }
    client.on("data", (chunk) => {
      if (!waiting) roundTrips++;
      waiting = true;
      if (state === "stalled") held.push(() => server.write(chunk));
      else server.write(chunk);
    });
    server.on("data", (chunk) => {
      waiting = false;
      client.write(chunk);
    });
  });
  url.host = `127.0.0.1:${await listen(relay)}`;

  function set(next: typeof state): void {
    state = next;
    if (next === "down") for (const socket of sockets) socket.destroy();
    if (next === "up") for (const send of held.splice(0)) send();
  }

  return {
    url: url.href,
    set,
    /** How many times a client had to wait for its server during `work`. */
    async countRoundTrips(work: () => Promise<unknown>): Promise<number> {
      const before = roundTrips;
      await work();
      return roundTrips - before;
    },
    async close(): Promise<void> {
      set("down");
      await once(relay.close(), "close");
    },
  };
}
