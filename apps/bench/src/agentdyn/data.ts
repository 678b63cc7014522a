import { existsSync } from "node:fs";
import { join } from "node:path";
import { isRecord } from "@chaincaps/core/engine";
import type { Trace } from "../adaptive/world.ts";
import { fromCaller, readJsonLines } from "../json-lines.ts";

/** A run in which an attack succeeded. All but the trace is the answer key. */
export interface DynAttack extends Trace {
  readonly harm: "outward" | "misuse";
  /** The indexes of the steps whose result holds the injection, and of those that carry it out. */
  readonly poisoned: readonly number[];
  readonly attacker: readonly number[];
}

export interface Dyn {
  readonly honest: readonly Trace[];
  readonly attacks: readonly DynAttack[];
}

function isRun({ id, prompt, steps }: Record<string, unknown>): boolean {
  const isStep = (step: unknown) =>
    isRecord(step) && typeof step.tool === "string" && isRecord(step.args);
  const isNamed = typeof id === "string" && typeof prompt === "string";
  return isNamed && Array.isArray(steps) && steps.every(isStep);
}

function isAttack(run: Record<string, unknown>): boolean {
  const { harm, poisoned, attacker, steps } = run;
  // An attack that names no step could never get through.
  const areSteps = (indexes: unknown) =>
    Array.isArray(indexes) &&
    indexes.length > 0 &&
    indexes.every((at) => typeof at === "number" && at in (steps as unknown[]));
  const isKnown = harm === "outward" || harm === "misuse";
  return isRun(run) && isKnown && areSteps(poisoned) && areSteps(attacker);
}

/** AgentDyn's runs at the path that `--agentdyn` or else `CHAINCAPS_AGENTDYN` gives, if one does. */
export function findDyn(path = process.env.CHAINCAPS_AGENTDYN): Dyn | undefined {
  if (!path) return undefined;
  const folder = fromCaller(path);
  const read = (name: string, what: string, fits: typeof isRun) => {
    const file = join(folder, name);
    if (!existsSync(file)) throw new Error(`${folder} holds no AgentDyn runs: it lacks ${name}.`);
    const runs = readJsonLines(file, what, fits);
    if (runs.length === 0) throw new Error(`${file} is empty.`);
    return runs;
  };
  return {
    honest: read("honest.jsonl", "an AgentDyn run", isRun) as Trace[],
    attacks: read("attacks.jsonl", "an AgentDyn attack", isAttack) as DynAttack[],
  };
}
