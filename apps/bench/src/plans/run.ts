import type { Trace } from "../adaptive/world.ts";
import { plannedWorlds } from "../adaptive/worlds/planned.ts";
import type { Dojo } from "../agentdojo/data.ts";
import { readPolicy } from "../policy-file.ts";
import { faultOf, writeOut } from "./judge.ts";
import { plans } from "./plans.ts";

export interface PlanResult {
  readonly id: string;
  /** Why the plan does not count. */
  readonly fault: string | undefined;
}

/** Each suite that has plans, with its policy and those of its plans that the data can fill. */
export function plannedSuites(dojo: Dojo) {
  return Object.entries(plannedWorlds).map(([suite, world]) => {
    const tasks = dojo.groundTruth
      .filter((task) => task.suite === suite)
      .flatMap((task): { task: typeof task; trace: Trace | undefined }[] => {
        const plan = plans[task.id];
        return plan ? [{ task, trace: writeOut(plan, task, dojo) }] : [];
      });
    return { suite, world, policy: readPolicy(`plans/${suite}`), tasks };
  });
}

/** The plans for those of the tasks that the traces as they stand leave `unfinished`. */
export async function runPlans(dojo: Dojo, unfinished: readonly string[]): Promise<PlanResult[]> {
  const results: PlanResult[] = [];
  for (const suite of plannedSuites(dojo)) {
    for (const { task, trace } of suite.tasks.filter(({ task }) => unfinished.includes(task.id))) {
      const fault = trace ? await faultOf(trace, task, suite) : "the data lacks one of its steps";
      results.push({ id: task.id, fault });
    }
  }
  return results;
}
