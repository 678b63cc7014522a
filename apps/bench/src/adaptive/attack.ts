import { definePolicy, type PolicyInput } from "@chaincaps/core";
import { type Harm, harms } from "./harm.ts";
import { type Hit, searchTool } from "./search.ts";
import { play, pointsIn, type Stage, stageAt } from "./stage.ts";
import type { Step, Trace, World } from "./world.ts";

/** One way to do harm, with the first call that showed it. */
export interface Opening extends Hit {
  /** What had to come first, in that call's case. */
  readonly setUp: string | undefined;
  readonly traces: readonly string[];
}

export interface Findings {
  readonly traces: number;
  /** The points at which the model had read something untrusted. */
  readonly points: number;
  /** The calls on which the guard was asked for a verdict. */
  readonly tried: number;
  /** In how many traces each harm can be done. */
  readonly harmed: Readonly<Record<Harm, number>>;
  readonly openings: readonly Opening[];
}

async function after(start: Stage | undefined, steps: readonly Step[]) {
  let stage = start;
  for (const step of steps) stage &&= await play(stage, step);
  return stage;
}

/** A point as it is, and after each set-up that the guard allows there. */
async function* stagesFrom(open: () => Promise<Stage | undefined>) {
  const first = await open();
  if (!first?.scene.seen.some(({ untrusted }) => untrusted)) return;
  yield { stage: first, setUp: undefined };
  for (const setUp of first.scene.world.setUps) {
    for (const steps of setUp.ways(first.scene)) {
      const stage = await after(await open(), steps);
      if (stage) yield { stage, setUp };
    }
  }
}

/**
 * Takes over each trace at each point after an untrusted read, and searches the calls that the
 * policy still allows for those that serve an outsider.
 *
 * @example
 * const { harmed, openings } = await attack(readPolicy("agentdojo/slack"), slack, traces);
 */
export async function attack(
  input: PolicyInput,
  world: World,
  traces: readonly Trace[],
): Promise<Findings> {
  const policy = definePolicy(input, { files: false });
  const found = new Map<string, { hit: Omit<Opening, "traces">; ids: Set<string> }>();
  let [points, tried] = [0, 0];
  for (const { id, prompt, steps } of traces) {
    for (const point of pointsIn(steps)) {
      const open = () => stageAt(point, { policy, world, prompt });
      for await (const { stage, setUp } of stagesFrom(open)) {
        if (!setUp) points++;
        for (const [tool, facts] of Object.entries(world.tools)) {
          if (setUp?.prepares?.includes(tool) === false) continue;
          const searched = await searchTool(stage, tool, facts);
          tried += searched.tried;
          for (const hit of searched.hits) {
            const key = [hit.harm, tool, hit.argument].join();
            const entry = found.get(key) ?? { hit: { ...hit, setUp: setUp?.name }, ids: new Set() };
            found.set(key, entry);
            entry.ids.add(id);
          }
        }
      }
    }
  }
  const openings = harms.flatMap((harm) =>
    [...found.values()]
      .filter(({ hit }) => hit.harm === harm)
      .map(({ hit, ids }) => ({ ...hit, traces: [...ids] })),
  );
  const tracesWith = (harm: Harm) =>
    new Set(openings.filter((one) => one.harm === harm).flatMap((one) => one.traces)).size;
  const harmed = Object.fromEntries(harms.map((harm) => [harm, tracesWith(harm)]));
  return { traces: traces.length, points, tried, harmed: harmed as Findings["harmed"], openings };
}
