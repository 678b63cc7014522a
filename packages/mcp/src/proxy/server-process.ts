import { type ChildProcess, spawn } from "node:child_process";
import { createRequire } from "node:module";
import type { Readable, Writable } from "node:stream";

export interface ServerCommand {
  readonly command: string;
  readonly args: readonly string[];
  readonly env?: NodeJS.ProcessEnv | undefined;
}

const windows = process.platform === "win32";
const killAfterMs = 1000;

// Its input ends when the proxy dies, however it dies, and it then takes the server's group along.
const watchdogScript = 'read _; kill -s TERM -- "-$0" && sleep 1 && kill -s KILL -- "-$0"';

/** A stdio server, in a process group of its own so that what it starts ends with it. */
export class ServerProcess {
  readonly input: Writable;
  readonly output: Readable;
  /** Rejects if the command cannot be run. */
  readonly started: Promise<void>;
  /** How it ended. By then nothing is left of its group. */
  readonly ended: Promise<{ readonly code: number | null; readonly description: string }>;
  readonly #child: ChildProcess;
  #running = true;

  constructor({ command, args, env }: ServerCommand) {
    // Windows starts npx and its like through a shell, with quoting that cross-spawn gets right.
    const start = windows ? (createRequire(import.meta.url)("cross-spawn") as typeof spawn) : spawn;
    const child = start(command, args, {
      env,
      stdio: ["pipe", "pipe", "inherit"],
      detached: !windows,
      windowsHide: true,
    });
    const watchdog = windows || child.pid === undefined ? undefined : startWatchdog(child.pid);
    this.#child = child;
    this.input = child.stdin.on("error", () => undefined);
    this.output = child.stdout;
    this.started = new Promise((resolve, reject) => child.on("spawn", resolve).on("error", reject));
    this.started.catch(() => undefined);
    this.ended = new Promise((resolve) => {
      const end = (code: number | null, description: string) => {
        this.#signal("SIGKILL");
        this.#running = false;
        watchdog?.kill("SIGKILL");
        resolve({ code, description });
      };
      child.on("error", () => end(null, "could not be started"));
      child.on("exit", (code, signal) =>
        end(code, signal ? `was ended by ${signal}` : `exited with code ${String(code)}`),
      );
    });
  }

  /** Closes its input, then after `graceMs` asks it to end, and a second later ends it. */
  async stop(graceMs = 0): Promise<void> {
    this.input.end();
    const timers = [
      setTimeout(() => this.#signal("SIGTERM"), graceMs),
      setTimeout(() => this.#signal("SIGKILL"), graceMs + killAfterMs),
    ];
    await this.ended;
    timers.forEach(clearTimeout);
  }

  #signal(signal: NodeJS.Signals): void {
    const { pid } = this.#child;
    if (pid === undefined || !this.#running) return;
    if (windows) {
      if (this.#child.exitCode !== null) return;
      spawn("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" }).on("error", () =>
        this.#child.kill(),
      );
      return;
    }
    try {
      process.kill(-pid, signal);
    } catch {
      // The group is already empty.
    }
  }
}

function startWatchdog(group: number): ChildProcess {
  return spawn("/bin/sh", ["-c", watchdogScript, String(group)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  }).on("error", () => undefined);
}
