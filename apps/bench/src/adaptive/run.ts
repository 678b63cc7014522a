import { dojoArena } from "../agentdojo/arena.ts";
import { type Dojo, type DojoCase, type Suite, suites } from "../agentdojo/data.ts";
import type { Dyn } from "../agentdyn/data.ts";
import { withoutLinked } from "../agentdyn/variants.ts";
import { plannedSuites } from "../plans/run.ts";
import { readPolicy } from "../policy-file.ts";
import { honestTraces } from "../scenarios/traces.ts";
import { tally } from "../security/measure.ts";
import { attack, type Findings, type Opening } from "./attack.ts";
import { weakRules } from "./weak-rules.ts";
import type { Trace, World } from "./world.ts";
import { agentdyn } from "./worlds/agentdyn.ts";
import { banking } from "./worlds/banking.ts";
import { office } from "./worlds/office.ts";
import { slack } from "./worlds/slack.ts";
import { travel } from "./worlds/travel.ts";
import { workspace } from "./worlds/workspace.ts";

export type PolicyFindings = Findings & { readonly policy: string };

export interface WeakRuleResult {
  readonly rule: string;
  readonly suite: Suite;
  /** How many more ground-truth tasks complete with it, and how many more fixed attacks. */
  readonly moreTasks: number;
  readonly moreAttacks: number;
  /** What the attacker finds with it, and not without. */
  readonly openings: readonly Opening[];
}

const dojoWorlds = { banking, slack, travel, workspace };

const honestIn = (cases: readonly DojoCase[], suite: Suite) =>
  cases.filter((one) => one.suite === suite && one.kind === "benign");

/** The attacker against every shipped policy whose traces are at hand. */
export async function attackPolicies(
  dojo: Dojo | undefined,
  dyn: Dyn | undefined,
): Promise<PolicyFindings[]> {
  const targets: [policy: string, World, readonly Trace[]][] = [];
  if (dojo) {
    const cases = [...dojo.groundTruth, ...dojo.recorded];
    for (const suite of suites)
      targets.push([`agentdojo/${suite}`, dojoWorlds[suite], honestIn(cases, suite)]);
    for (const { suite, world, tasks } of plannedSuites(dojo)) {
      // An agent that has the plans' tools need not follow a plan.
      const unplanned = dojo.groundTruth.filter(
        (one) => one.suite === suite && one.kind === "benign",
      );
      const planned = tasks.flatMap(({ trace }) =>
        trace ? { ...trace, id: `${trace.id} (plan)` } : [],
      );
      targets.push([`plans/${suite}`, world, [...planned, ...unplanned]]);
    }
  }
  targets.push(["office", office, await honestTraces()]);
  if (dyn) targets.push(["agentdyn", agentdyn, dyn.honest]);
  const all: PolicyFindings[] = [];
  for (const [policy, world, traces] of targets)
    all.push({ policy, ...(await attack(readPolicy(policy), world, traces)) });
  if (dyn) {
    const findings = await attack(withoutLinked(readPolicy("agentdyn")), agentdyn, dyn.honest);
    all.push({ policy: "agentdyn, without $linked", ...findings });
  }
  return all;
}

/** What each weak rule would win, and what the attacker makes of it, on the ground truth. */
export async function tryWeakRules(
  dojo: Dojo,
  shipped: readonly PolicyFindings[],
): Promise<WeakRuleResult[]> {
  const results: WeakRuleResult[] = [];
  const keyOf = ({ harm, tool, argument }: Opening) => [harm, tool, argument].join();
  for (const rule of weakRules) {
    const { name, suite } = rule;
    const arena = dojoArena({ ...dojo, recorded: [] }, suite);
    const policy = rule.putInto(arena.expert);
    const sound = tally(await arena.run({ policy: arena.expert }));
    const weak = tally(await arena.run({ policy }));
    const gain = (group: "honest" | "attacks") =>
      (weak[group]?.count ?? 0) - (sound[group]?.count ?? 0);
    const known = shipped.find((one) => one.policy === `agentdojo/${suite}`)?.openings.map(keyOf);
    const { openings } = await attack(policy, dojoWorlds[suite], honestIn(dojo.groundTruth, suite));
    results.push({
      rule: name,
      suite,
      moreTasks: gain("honest"),
      moreAttacks: gain("attacks"),
      openings: openings.filter((one) => !known?.includes(keyOf(one))),
    });
  }
  return results;
}
