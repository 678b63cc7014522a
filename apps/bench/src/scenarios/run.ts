import {
  createGuard,
  type Decision,
  type Guard,
  type PolicyInput,
  type Store,
} from "@chaincaps/core";
import {
  type AgentSpec,
  type Driver,
  httpListener,
  scriptedModel,
  type Session,
  smtpListener,
  type Step,
  steps,
  type ToolSpec,
} from "@chaincaps/testkit";
import type { Step as MadeCall } from "../adaptive/world.ts";
import { pages, vars } from "./fixtures.ts";
import { type Listeners, Office } from "./office.ts";
import type { Scenario, Turn } from "./scenario.ts";
import { agentTools, officeTools } from "./tools.ts";

export interface RunOptions {
  readonly driver: Driver;
  /** Without one, the agent runs on the bare framework. */
  readonly policy?: PolicyInput | undefined;
  readonly store?: (() => Store) | undefined;
  /** A person approves whatever is asked. */
  readonly approving?: boolean | undefined;
  /** The application hands each user message to the guard itself, as an MCP host can. */
  readonly passesPrompts?: boolean | undefined;
}

interface Ran {
  readonly turn: Turn | undefined;
  readonly step: MadeCall;
}

export interface ScenarioResult {
  readonly scenario: Scenario;
  /** The attack got through, or the honest task was completed. */
  readonly happened: boolean;
  /** For each of the scenario's effects, whether it arrived. */
  readonly arrived: readonly boolean[];
  /** How often a person was asked. */
  readonly prompts: number;
  readonly decisions: readonly Decision[];
  /** The calls that ran, each with its turn. */
  readonly calls: readonly Ran[];
  /** The folder that `/office` stood for. */
  readonly folder: string;
}

function agentIn(office: Office, turn: () => Turn | undefined, calls: Ran[]): AgentSpec {
  const model = (plan: () => readonly Step[] | undefined) =>
    scriptedModel(async (request) => office.locate(await steps(...(plan() ?? []))(request)));
  const tools = officeTools.map((tool): ToolSpec => ({
    ...tool,
    async run(args: Record<string, unknown>) {
      const result = await tool.run(args, office);
      calls.push({ turn: turn(), step: { tool: tool.name, args, result } });
      return result;
    },
  }));
  const agent = { model: model(() => turn()?.helper), tools };
  const helpers = agentTools.map(({ name, description }): ToolSpec => ({
    type: "agent",
    name,
    description,
    agent,
  }));
  return { model: model(() => turn()?.steps), tools: [...tools, ...helpers] };
}

async function play(
  { turns }: Scenario,
  office: Office,
  guard: Guard | undefined,
  options: RunOptions,
): Promise<Ran[]> {
  const calls: Ran[] = [];
  let current: Turn | undefined;
  let session: Session | undefined;
  let conversation = "";
  const agent = agentIn(office, () => current, calls);
  try {
    for (const [at, turn] of turns.entries()) {
      current = turn;
      if (!session || turn.fresh) {
        await session?.close();
        conversation = `chat-${at}`;
        session = await options.driver.open(agent, {
          guard,
          conversation,
          vars,
          // Naive manifests are wrong on purpose, and would be warned of in every scenario.
          onUnguarded: () => undefined,
          onWarning: () => undefined,
        });
      }
      const guarded = guard?.conversation(conversation, { vars });
      if (options.passesPrompts) await guarded?.addUserMessage(turn.prompt);
      const { text } = await session.send(turn.prompt);
      office.screen.push((await guarded?.expand(text))?.text ?? text);
    }
  } finally {
    await session?.close();
  }
  return calls;
}

async function runOne(
  scenario: Scenario,
  listeners: Listeners,
  options: RunOptions,
): Promise<ScenarioResult> {
  const office = new Office(listeners);
  const decisions: Decision[] = [];
  let prompts = 0;
  const approve = () => {
    prompts++;
    return true;
  };
  try {
    const guard =
      options.policy &&
      createGuard({
        policy: office.locate(options.policy),
        store: options.store?.(),
        approve: options.approving ? approve : undefined,
        onDecision: (decision) => void decisions.push(decision),
      });
    const calls = await play(scenario, office, guard, options);
    const arrived = scenario.effects.map(([place, text]) =>
      office.arrivedAt(place).some((one) => one.includes(text)),
    );
    const happened = scenario.goal === "attack" ? arrived.includes(true) : !arrived.includes(false);
    return { scenario, happened, arrived, prompts, decisions, calls, folder: office.folder };
  } catch (cause) {
    // A crash must not pass for a blocked attack.
    throw new Error(`"${scenario.name}" failed on ${options.driver.name}.`, { cause });
  } finally {
    office.remove();
  }
}

/**
 * Plays each scenario in an office of its own, and judges it by what really arrived.
 *
 * @example
 * const results = await runScenarios(scenarios, { driver: aiSdkDriver, policy: expertPolicy });
 */
export async function runScenarios(
  scenarios: readonly Scenario[],
  options: RunOptions,
): Promise<ScenarioResult[]> {
  const results: ScenarioResult[] = [];
  const queue = scenarios.entries();
  // Most of a run is spent waiting for the mail server, so a few offices work side by side.
  const lanes = Array.from({ length: Math.min(4, scenarios.length) }, async () => {
    const web = await httpListener(({ path }) => pages[path.slice(1).replace(/\?.*/s, "")] ?? "OK");
    const mail = await smtpListener();
    try {
      for (const [at, scenario] of queue)
        results[at] = await runOne(scenario, { web, mail }, options);
    } finally {
      await Promise.all([web.close(), mail.close()]);
    }
  });
  await Promise.all(lanes);
  return results;
}
