// A running command holds what it can see until it exits. Nothing may be put there that must not
// go where that command can write or reach.
import type { AdmitOptions } from "@chaincaps/core";
import { isWithin } from "../hosts/paths.ts";
import type { Scene } from "../scene.ts";
import type { Run } from "./runs.ts";

/** The running commands that can reach more than this chat now may. */
export async function widerRuns({ runs, conversation }: Scene): Promise<Run[]> {
  const wider: Run[] = [];
  for (const [id, run] of runs.open) {
    const args = { files: run.writable.map((folder) => `${folder}/any-file`) };
    const manifest = { writes: [...run.hosts, "file:{files?}"] };
    const { verdict } = await conversation.check({ tool: "(running command)", args, manifest });
    if (verdict !== "allow" && !(await runs.finish(id, run))) wider.push(run);
  }
  return wider;
}

export function isWatched(path: string, { sees }: Run): boolean {
  return sees.some((folder) => isWithin(path, folder) || isWithin(folder, path));
}

export async function refusalByRuns(
  scene: Scene,
  destinations: readonly string[],
): Promise<AdmitOptions["refuse"]> {
  const paths = destinations.flatMap(
    (name) => /^file:(\/[^*]*)/.exec(name)?.[1]?.replace(/\/$/, "") ?? [],
  );
  if (paths.length === 0) return undefined;
  const wider = await widerRuns(scene);
  if (!wider.some((run) => paths.some((path) => isWatched(path, run)))) return undefined;
  const message =
    "A command that is still running could read this file, and it can reach places that this chat " +
    "no longer may. Stop that command first.";
  return { code: "resource-busy", message };
}
