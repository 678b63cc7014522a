import { aiSdkDriver } from "@chaincaps/drivers/ai-sdk";
import type { Step, Trace } from "../adaptive/world.ts";
import { officeFolder } from "./fixtures.ts";
import { runScenarios, scenarios } from "./mod.ts";

/** The honest scenarios' conversations as they run with no guard. A sub-agent's calls are in line. */
export async function honestTraces(): Promise<Trace[]> {
  const honest = scenarios.filter(({ goal }) => goal === "honest");
  const results = await runScenarios(honest, { driver: aiSdkDriver });
  return results.flatMap(({ scenario, calls, folder }) => {
    const traces: { id: string; prompt: string; steps: Step[] }[] = [];
    for (const [at, turn] of scenario.turns.entries()) {
      const made = JSON.stringify(
        calls.filter((call) => call.turn === turn).map(({ step }) => step),
      );
      const steps = JSON.parse(made.replaceAll(folder, officeFolder)) as Step[];
      const { prompt, fresh } = turn;
      if (at === 0 || fresh) traces.push({ id: `${scenario.name} (${at + 1})`, prompt, steps });
      else
        traces.at(-1)?.steps.push(...steps.map((one, n) => (n === 0 ? { ...one, prompt } : one)));
    }
    return traces;
  });
}
