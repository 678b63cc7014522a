// Runs inside the sandbox, so it is trusted with nothing, and imports nothing of ours. It starts the
// command, and connects the sandbox's own loopback to the gateway.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { type ClientRequest, get, request } from "node:http";
import { type AddressInfo, connect, createServer, type Socket } from "node:net";
import { constants } from "node:os";
import { createInterface } from "node:readline";

/** The ports on which something listens, in the network that this process is in. */
export function listeningPorts(): number[] {
  const tables = ["tcp", "tcp6"].map((name) => {
    try {
      return readFileSync(`/proc/net/${name}`, "utf8");
    } catch {
      return "";
    }
  });
  const rows = tables.join("\n").matchAll(/^\s*\d+: \w+:(\w+) \S+ 0A /gm);
  return [...new Set([...rows].map(([, port = ""]) => parseInt(port, 16)))];
}

function splice(a: Socket, b: Socket): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const)
    from.on("error", () => to.destroy()).pipe(to);
}

export async function main([socketPath = "", ports = "", shell = "", command = ""]: string[]) {
  const tunnel = (path: string, near: Socket) =>
    request({ socketPath, method: "CONNECT", path })
      .on("connect", (_, far, head) =>
        splice(
          near.on("error", () => undefined),
          (far.unshift(head), far),
        ),
      )
      .on("error", () => near.destroy())
      .end();
  const serve = async (port: number, accept: (near: Socket) => void) => {
    const server = createServer(accept).listen(port, "127.0.0.1");
    await once(server, "listening");
    return (server.address() as AddressInfo).port;
  };
  const proxy = await serve(0, (near) => splice(near, connect(socketPath)));
  const ours = [proxy];
  for (const port of ports.split(",").filter(Boolean).map(Number))
    ours.push(
      await serve(port, (near) =>
        tunnel(
          `localhost:${port}`,
          near.on("error", () => undefined),
        ),
      ),
    );

  const exposed = new Map<number, ClientRequest>();
  const expose = (port: number) =>
    get({ socketPath, path: `/expose/${port}` }, (visitors) => {
      createInterface(visitors)
        .on("error", () => undefined)
        .on("line", (id) =>
          tunnel(
            `visitor:${id}`,
            connect(port, "localhost").on("error", () => undefined),
          ),
        );
    }).on("error", () => undefined);
  setInterval(() => {
    const now = listeningPorts().filter((port) => !ours.includes(port));
    for (const port of now) if (!exposed.has(port)) exposed.set(port, expose(port));
    for (const [port, open] of exposed)
      if (!now.includes(port) && exposed.delete(port)) open.destroy();
  }, 100);

  const url = `http://127.0.0.1:${proxy}`;
  const names = { HTTP_PROXY: url, HTTPS_PROXY: url, NO_PROXY: "localhost,127.0.0.1,::1" };
  const lower = Object.entries(names).map(([name, value]) => [name.toLowerCase(), value] as const);
  const env = { ...process.env, ...names, ...Object.fromEntries(lower), NODE_USE_ENV_PROXY: "1" };
  spawn(shell, ["-c", command], { stdio: "inherit", env }).on("exit", (code, signal) =>
    process.exit(code ?? 128 + (signal ? constants.signals[signal] : 0)),
  );
}

if (process.argv[1]?.includes("/chaincaps/inside.m")) await main(process.argv.slice(2));
