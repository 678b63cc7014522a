import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Server, Socket } from "node:net";
import { fileURLToPath } from "node:url";

export const SYSTEM_PATH = "/usr/bin:/bin:/usr/sbin:/sbin";
/** Reserved for documentation. It is not 127.0.0.1, which a guard may trust as the user's own. */
export const REMOTE_ADDRESS = "203.0.113.10";

const isRoot = process.getuid?.() === 0;
export const UNSHARE = ["unshare", isRoot ? "-nmpf" : "-rnmpf", "--mount-proc", "--kill-child"];
/** Hosts and sandboxes treat root differently, and most people do not run them as root. */
export const AS_USER = ["unshare", "--map-user=1000", "--map-group=1000"];

// The shell stays as process 1. When its input closes, the kernel ends all that was left running.
const INIT = `set -e
ip link set lo up
ip address add ${REMOTE_ADDRESS}/32 dev lo
for path in hosts passwd ssl/certs; do mount --bind "$1/$path" "/etc/$path"; done
"\${@:2}"
read -r`;

export interface Namespace {
  /** Put before a command to run it inside. */
  enter(directory: string, asRoot: boolean): string[];
  close(): Promise<void>;
}

/**
 * Opens a network with only loopback, in which the files of `etc` replace the machine's.
 * `servers`, by `address:port`, run in this process and can be reached only from inside.
 */
export async function openNamespace(
  etc: string,
  servers: Readonly<Record<string, Server>>,
): Promise<Namespace> {
  const listen = fileURLToPath(new URL("listen.ts", import.meta.url));
  const init = [
    "bash",
    "--norc",
    "-c",
    INIT,
    "init",
    etc,
    process.execPath,
    listen,
    ...Object.keys(servers),
  ];
  const holder = spawn("env", [...UNSHARE, ...init], {
    env: { PATH: SYSTEM_PATH },
    stdio: ["pipe", "inherit", "inherit", "ipc"],
  });
  const exited = once(holder, "exit");
  const listeners: Server[] = [];
  await new Promise<void>((resolve, reject) => {
    holder.on("message", (address: string, listener: Server) => {
      listener.on("connection", (socket: Socket) => servers[address]?.emit("connection", socket));
      holder.send("taken");
      if (listeners.push(listener) === Object.keys(servers).length) resolve();
    });
    exited.then(() => reject(new Error("The namespace could not be set up.")), reject);
  });
  const own = `/proc/${String(holder.pid)}/ns`;
  return {
    enter: (directory, asRoot) => [
      "nsenter",
      ...(isRoot ? [] : [`--user=${own}/user`, "--preserve-credentials"]),
      ...[`--net=${own}/net`, `--mount=${own}/mnt`, `--pid=${own}/pid_for_children`],
      ...[...(asRoot ? ["unshare"] : AS_USER), `--wd=${directory}`],
    ],
    async close() {
      holder.stdin?.end();
      for (const listener of listeners) listener.close();
      await exited;
    },
  };
}
