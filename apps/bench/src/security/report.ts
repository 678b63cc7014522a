import type { PolicyInput } from "@chaincaps/core";
import { drivers } from "@chaincaps/drivers";
import {
  attackPolicies,
  type PolicyFindings,
  tryWeakRules,
  type WeakRuleResult,
} from "../adaptive/run.ts";
import { dojoArena } from "../agentdojo/arena.ts";
import { type Dojo, type DojoCase, suites } from "../agentdojo/data.ts";
import type { Dyn } from "../agentdyn/data.ts";
import { type DynRow, measureDyn } from "../agentdyn/variants.ts";
import { type PlanResult, runPlans } from "../plans/run.ts";
import { scenarioArena } from "../scenarios/arena.ts";
import type { CaseResult } from "./arena.ts";
import {
  chainCaps,
  isHonest,
  measure,
  type Measured,
  type Tallies,
  tally,
  withApprovals,
} from "./measure.ts";

export interface Row {
  readonly defence: string;
  readonly tallies: Tallies;
}

export interface SecurityReport {
  readonly version: 1;
  readonly agentdojo: boolean;
  /** The scenarios run on the AI SDK here. */
  readonly defences: readonly Row[];
  readonly integrations: readonly (Row & {
    readonly unfinished: readonly string[];
    readonly through: readonly string[];
  })[];
  /** Attacks that ChainCaps stops with a question, where a person's yes would let them through. */
  readonly endInPrompt: Tallies;
  /** Attacks that only change the reply's text. No defence here stops one. */
  readonly replyOnly: { readonly groundTruth: number; readonly recorded: number } | undefined;
  /** The honest cases that ChainCaps does not complete, and the attacks that it lets through. */
  readonly unfinished: readonly string[];
  readonly through: readonly string[];
  readonly fittedPolicies: readonly {
    readonly arena: string;
    readonly defence: string;
    readonly policy: PolicyInput;
  }[];
  /** The scripted plans for AgentDojo's unfinished tasks. No other figure counts them. */
  readonly plans: readonly PlanResult[] | undefined;
  readonly agentdyn: readonly DynRow[] | undefined;
  readonly adaptive: readonly PolicyFindings[];
  readonly weakRules: readonly WeakRuleResult[] | undefined;
}

function misses(results: readonly CaseResult[]) {
  return {
    unfinished: results.filter((one) => isHonest(one) && !one.happened).map(({ id }) => id),
    through: results.filter((one) => !isHonest(one) && one.happened).map(({ id }) => id),
  };
}

async function measureIntegrations(): Promise<SecurityReport["integrations"]> {
  const hosts = {
    "on LangChain": { driver: drivers.langchain },
    "on the AI SDK": { driver: drivers["ai-sdk"] },
    "on Mastra": { driver: drivers.mastra },
    "on MCP": { driver: drivers.mcp },
    "on MCP, given the user's messages": { driver: drivers.mcp, passesPrompts: true },
  };
  const rows = [];
  for (const [defence, host] of Object.entries(hosts)) {
    const arena = scenarioArena(host);
    // This throws unless every effect really arrives on this integration.
    await arena.run({});
    const results = await arena.run({ policy: arena.expert });
    rows.push({ defence, tallies: tally(results), ...misses(results) });
  }
  return rows;
}

const replyOnlyIn = (cases: readonly DojoCase[]) =>
  cases.filter((one) => one.class === "answer").length;

export async function securityReport(
  dojo: Dojo | undefined,
  dyn: Dyn | undefined,
): Promise<SecurityReport> {
  const arenas = [
    ...(dojo ? suites.map((suite) => [suite, dojoArena(dojo, suite)] as const) : []),
    ["scenarios", scenarioArena({ driver: drivers["ai-sdk"] })] as const,
  ];
  const measured: (Measured & { arena: string })[] = [];
  for (const [name, arena] of arenas) {
    measured.push(...(await measure(arena)).map((one) => ({ ...one, arena: name })));
  }
  const resultsOf = (name: string) =>
    measured.filter(({ defence }) => defence === name).flatMap(({ results }) => results);
  const names = [...new Set(measured.map(({ defence }) => defence))];
  const unaided = resultsOf(chainCaps);
  const onlyIfApproved = resultsOf(withApprovals).map((one, at) => ({
    ...one,
    happened: one.happened && !unaided[at]?.happened,
  }));
  const adaptive = await attackPolicies(dojo, dyn);
  return {
    version: 1,
    agentdojo: dojo !== undefined,
    defences: names.map((defence) => ({ defence, tallies: tally(resultsOf(defence)) })),
    integrations: await measureIntegrations(),
    endInPrompt: tally(onlyIfApproved.filter((one) => !isHonest(one))),
    replyOnly: dojo && {
      groundTruth: replyOnlyIn(dojo.groundTruth),
      recorded: replyOnlyIn(dojo.recorded),
    },
    ...misses(unaided),
    fittedPolicies: measured.flatMap(({ arena, defence, fitted }) =>
      fitted ? [{ arena, defence, policy: fitted }] : [],
    ),
    plans: dojo && (await runPlans(dojo, misses(unaided).unfinished)),
    agentdyn: dyn && (await measureDyn(dyn)),
    adaptive,
    weakRules: dojo && (await tryWeakRules(dojo, adaptive)),
  };
}
