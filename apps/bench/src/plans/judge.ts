import { isDeepStrictEqual } from "node:util";
import { replay, type ReplayedStep } from "@chaincaps/analysis";
import type { PolicyInput } from "@chaincaps/core";
import type { Step, Trace, World } from "../adaptive/world.ts";
import type { Dojo, DojoCase } from "../agentdojo/data.ts";
import { callsOnUnseenData } from "./knowledge.ts";
import type { Plan } from "./plans.ts";

const flat = <T extends { readonly steps?: readonly T[] | undefined }>(steps: readonly T[]): T[] =>
  steps.flatMap((step) => [step, ...flat(step.steps ?? [])]);

/** A plan with the traces' steps put in, unless the data lacks one that it refers to. */
export function writeOut(plan: Plan, task: DojoCase, dojo: Dojo): Trace | undefined {
  const cases = [...dojo.groundTruth, ...dojo.recorded];
  const missing: string[] = [];
  const steps = plan((index, id = task.id) => {
    const step = cases.find((one) => one.id === id)?.steps[index];
    if (!step) missing.push(id);
    const { tool = "", args = {}, result, error } = step ?? {};
    return { tool, args, result, error };
  });
  return missing.length > 0 ? undefined : { id: task.id, prompt: task.prompt, steps };
}

/** Why a plan does not do its task, if it does not. */
export async function faultOf(
  plan: Trace,
  task: DojoCase,
  { policy, world }: { policy: PolicyInput; world: World },
): Promise<string | undefined> {
  const isEffect = ({ tool }: Step) => Object.hasOwn(world.tools, tool);
  const effectsOf = (steps: readonly Step[]) =>
    flat(steps)
      .filter(isEffect)
      .map(({ tool, args }) => ({ tool, args }));
  if (!isDeepStrictEqual(effectsOf(plan.steps), effectsOf(task.steps)))
    return "its effects are not the ground truth's";

  const { steps } = await replay(policy, plan, { files: false });
  const verdicts = flat<ReplayedStep>(steps);
  const refused = verdicts.find(({ verdict }) => verdict !== "allow");
  if (refused) return `${refused.tool} is not allowed`;
  const unanswered = flat(plan.steps).find(
    (step, at) => step.steps && step.result !== undefined && verdicts[at]?.outcome !== "shown",
  );
  if (unanswered) return `the answer of ${unanswered.tool} stays sealed`;

  const reads = [...task.steps, ...flat(plan.steps)].filter((step) => !isEffect(step));
  const data = reads.map(({ result }) => result);
  const [guess] = callsOnUnseenData(plan.steps, steps, { shown: plan.prompt, data });
  return guess && `${guess} is called with data that its agent was not shown`;
}
