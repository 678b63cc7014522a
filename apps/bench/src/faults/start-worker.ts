import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import type { Address } from "./connect.ts";

export type Job = { readonly address: Address } & (
  | { readonly task: "read"; readonly conversation: string; readonly documents: number[] }
  | { readonly task: "send"; readonly conversation: string; readonly callers: number }
  | { readonly task: "loop"; readonly prefix: string }
);

const script = fileURLToPath(new URL("worker.ts", import.meta.url));

/** Starts a process and waits until it is connected. It does its job on `go`. */
export async function startWorker(job: Job) {
  const args = ["--conditions=@chaincaps/source", script, JSON.stringify(job)];
  const child = spawn(process.execPath, args, { stdio: ["pipe", "pipe", "inherit"] });
  const reader = createInterface(child.stdout);
  const lines: string[] = [];
  reader.on("line", (line) => lines.push(line));
  const finished = once(child, "close").then(([code]) => {
    if (code !== 0 && !child.killed) throw new Error(`A worker failed with ${String(code)}.`);
    return lines.slice(1);
  });
  const nextLine = () => Promise.race([once(reader, "line"), finished]);
  await nextLine();
  return { finished, nextLine, go: () => child.stdin.end(), kill: () => child.kill("SIGKILL") };
}

/** Lets all jobs loose at the same moment, and returns all that they reported. */
export async function race(jobs: Job[]): Promise<string[]> {
  const workers = await Promise.all(jobs.map(startWorker));
  for (const { go } of workers) go();
  return (await Promise.all(workers.map(({ finished }) => finished))).flat();
}
