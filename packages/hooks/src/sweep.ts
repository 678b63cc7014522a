// What the hook keeps for a chat beside its conversation goes once that has been removed as idle.
import { chmodSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Guard } from "@chaincaps/core";
import { goneConversations } from "@chaincaps/core/engine";
import { HostCalls } from "@chaincaps/core/kit";
import { dropChats } from "./chats.ts";
import { Runs } from "./shell/runs.ts";

/** Some caches, such as Go's, are read-only. Links are not followed. */
function unlock(folder: string): void {
  chmodSync(folder, 0o700);
  for (const entry of readdirSync(folder, { withFileTypes: true }))
    if (entry.isDirectory()) unlock(join(folder, entry.name));
}

/**
 * Drops the records and scratch folders of all removed chats, whoever removed them and when.
 *
 * @example
 * await guard.removeIdle({ idleMs });
 * await sweepChats(guard, home);
 */
export async function sweepChats({ store }: Guard, home: string): Promise<void> {
  const gone = await goneConversations(store);
  // A command's record stays until the next event has labelled what it changed.
  const runs = await Runs.load(store, home);
  const busy = new Set([...runs.open.values()].map((run) => run.conversation));
  const calls = new HostCalls(store);
  for (const [id, { conversation }] of await calls.all())
    if (gone.has(conversation)) await calls.set(id);
  await dropChats(store, gone);
  for (const id of gone) {
    const scratch = runs.scratchOf(id);
    if (busy.has(id) || !existsSync(scratch)) continue;
    unlock(scratch);
    rmSync(scratch, { recursive: true, force: true });
  }
}
