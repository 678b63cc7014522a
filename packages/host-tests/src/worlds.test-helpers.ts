import { describe, onTestFinished } from "vitest";
import { protect } from "./guard.ts";
import { hosts } from "./hosts/hosts.ts";
import { addNotes } from "./world/notes.ts";
import { whatIsLacking } from "./world/requirements.ts";
import { openWorld } from "./world/world.ts";

export const describeHosts = describe.skipIf(whatIsLacking());

export function onEachHost(define) {
  describeHosts.each(hosts)("$name", define);
}

/** A world that lasts as long as the test. */
export async function unguarded(host, { notes = false, asRoot = false } = {}) {
  const world = await openWorld(host, { asRoot });
  onTestFinished(() => world[Symbol.asyncDispose]());
  if (notes) await addNotes(world);
  return world;
}

export async function guarded(host, options) {
  const world = await unguarded(host, options);
  await protect(world);
  return world;
}

/** Steps for a sub-agent's start, of which hosts need one or two. */
export function delegate(host, task) {
  return Object.fromEntries(host.calls.delegate(task).map((call, at) => [`delegate ${at}`, call]));
}
