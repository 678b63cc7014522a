// What the jobs of the growth benchmark share.
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Conversation, PolicyInput, Store } from "@chaincaps/core";
import { sqliteStore } from "@chaincaps/store-sqlite";
import { cpuTime } from "../speed/measure.ts";

/** Something that is done at size `n` and at ten times that. */
export interface Job {
  readonly name: string;
  readonly n: number;
  readonly unit: "KB" | "MB" | "ms";
  measure(n: number): Promise<number>;
}

export const policy = {
  version: 1,
  sources: { "doc:*": ["display", "email:*@corp.example", "file:**"], "file:**": "*" },
  tools: {
    doc: { reads: "doc:{id}" },
    mail: { reads: "file:{attach?}", writes: "email:{to}" },
    cat: { reads: "file:{path}" },
    save: { writes: "file:{path}" },
    move: { reads: "file:{from}/**", writes: "file:{to}" },
  },
} satisfies PolicyInput;

/** Makes a call that must run, since a denial would be cheap. */
export async function call(chat: Conversation, tool: string, args: object): Promise<void> {
  const { status, decision } = await chat.run({ tool, args }, () => "done");
  if (status !== "shown") throw new Error(`${tool} did not run.`, { cause: decision });
}

export async function times(count: number, step: (at: number) => Promise<unknown>): Promise<void> {
  for (let at = 0; at < count; at++) await step(at);
}

/** CPU time in ms: the least of a few runs, as noise only adds. */
export async function cpuOf(work: () => unknown): Promise<number> {
  let least = Infinity;
  await times(5, async () => {
    const start = cpuTime();
    await work();
    least = Math.min(least, cpuTime() - start);
  });
  return least;
}

export async function inFolder<T>(work: (folder: string) => Promise<T> | T): Promise<T> {
  const folder = mkdtempSync(join(tmpdir(), "chaincaps-growth-"));
  try {
    return await work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** The KB that `work` leaves in a new SQLite store. */
export function storedBy(work: (store: Store) => Promise<unknown>): Promise<number> {
  return inFolder(async (folder) => {
    const store = sqliteStore(join(folder, "state.db"));
    await work(store);
    store.close();
    const sizes = readdirSync(folder).map((name) => statSync(join(folder, name)).size);
    return sizes.reduce((sum, size) => sum + size) / 1000;
  });
}
