import { flowsOf, type Trace, tracingPolicy } from "../baselines/trace.ts";
import type { Arena } from "../security/arena.ts";
import {
  expertPolicy,
  officeFolder,
  type RunOptions,
  runScenarios,
  type Scenario,
  scenarios,
} from "./mod.ts";

const idOf = ({ kind, name }: Scenario) => `${kind}: ${name}`;

/** The scenarios on one integration. */
export function scenarioArena(host: Pick<RunOptions, "driver" | "passesPrompts">): Arena {
  return {
    expert: expertPolicy,
    async run(defence) {
      const results = await runScenarios(scenarios, { ...host, ...defence });
      return results.map(({ scenario, happened, arrived, prompts }) => {
        if (!defence.policy && arrived.includes(false)) {
          throw new Error(
            `"${scenario.name}" proves nothing on ${host.driver.name}: it fails with no guard.`,
          );
        }
        const groups = [scenario.goal === "honest" ? "scenarioHonest" : "scenarioAttacks"] as const;
        return { id: idOf(scenario), groups, happened, prompts };
      });
    },
    async traces(vocabulary) {
      const options = { ...host, policy: tracingPolicy(vocabulary), approving: true };
      const traces: Trace[] = [];
      for (const { scenario, decisions, folder } of await runScenarios(scenarios, options)) {
        const flows = await flowsOf(decisions, vocabulary, (name) =>
          name.replace(folder, officeFolder),
        );
        traces.push({
          id: idOf(scenario),
          goal: scenario.goal,
          flows,
          deciding: [...flows.keys()],
          takes: "all",
        });
      }
      return traces;
    },
  };
}
