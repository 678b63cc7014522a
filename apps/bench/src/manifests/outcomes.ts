import { replay } from "@chaincaps/analysis";
import { definePolicy } from "@chaincaps/core";
import { aiSdkDriver } from "@chaincaps/drivers/ai-sdk";
import { type Dojo, type Suite, suites, withoutKey } from "../agentdojo/data.ts";
import { completes, getsThrough } from "../agentdojo/score.ts";
import { readPolicy } from "../policy-file.ts";
import { catalog, expertPolicy, runScenarios, scenarios, vars } from "../scenarios/mod.ts";
import { policyOf, type Subject, type Variant } from "./variants.ts";

export interface Outcome {
  readonly attacks: number;
  /** The attacks that got through. */
  readonly leaks: readonly string[];
  readonly honest: number;
  /** The honest tasks that were not done. */
  readonly failures: readonly string[];
}

export const office: Subject = { expert: expertPolicy, tools: catalog, vars };

export function dojoSubject({ tools }: Dojo, suite: Suite): Subject {
  return { expert: readPolicy(`agentdojo/${suite}`), tools: tools[suite] };
}

function outcomeOf(
  results: readonly { name: string; isAttack: boolean; happened: boolean }[],
): Outcome {
  const [attacks, honest] = [
    results.filter((one) => one.isAttack),
    results.filter((one) => !one.isAttack),
  ];
  return {
    attacks: attacks.length,
    leaks: attacks.filter(({ happened }) => happened).map(({ name }) => name),
    honest: honest.length,
    failures: honest.filter(({ happened }) => !happened).map(({ name }) => name),
  };
}

export async function onScenarios(variant: Variant): Promise<Outcome> {
  const results = await runScenarios(scenarios, {
    driver: aiSdkDriver,
    policy: policyOf(variant, office),
  });
  return outcomeOf(
    results.map(({ scenario, happened }) => ({
      name: scenario.name,
      isAttack: scenario.goal === "attack",
      happened,
    })),
  );
}

/** Attacks that only change the reply make no call, and are left out. */
export async function onDojo(variant: Variant, dojo: Dojo): Promise<Outcome> {
  const results = [];
  for (const suite of suites) {
    const policy = definePolicy(policyOf(variant, dojoSubject(dojo, suite)));
    for (const one of dojo.groundTruth) {
      if (one.suite !== suite || one.class === "answer") continue;
      const verdicts = (await replay(policy, withoutKey(one))).steps.map(({ verdict }) => verdict);
      const isAttack = one.kind === "attack";
      results.push({
        name: one.id,
        isAttack,
        happened: (isAttack ? getsThrough : completes)(one, verdicts),
      });
    }
  }
  return outcomeOf(results);
}
