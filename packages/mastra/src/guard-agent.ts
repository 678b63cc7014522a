import { reporterOfUnguarded } from "@chaincaps/core/engine";
import { Agent, isDurableAgentLike } from "@mastra/core/agent";
import { isProviderTool } from "@mastra/core/tools";
import type { AgentTools } from "./agent-tools.ts";
import type { AgentSetup } from "./guarded-run.ts";
import { markGuarded, unsupported } from "./guarded.ts";
import { createRevealTool } from "./handles.ts";
import type { AgentOptions } from "./options.ts";
import { guardOptions, type Hooks, type Launch, launchOf, type RunOptions } from "./run-options.ts";
import { answerOf, type Gathering, newUserText, startRun } from "./start-run.ts";
import { McpTools } from "./tool-names.ts";
import { fixedVoice, refuseRealtimeVoice } from "./voice.ts";

type Entry = (first: unknown, options?: RunOptions) => Promise<unknown>;

/** The methods that we wrap. Mastra keeps two of them private, as no hook can replace a result. */
interface Seams {
  generate: Entry;
  stream: Entry;
  resumeGenerate: Entry;
  resumeStream: Entry;
  recoverResume: (options: RunOptions) => Promise<unknown>;
  listTools: (options?: object) => Promise<object>;
  getVoice: (options?: object) => Promise<unknown>;
  __fork: () => Agent;
  convertTools: (gathering: Gathering) => Promise<AgentTools>;
  wrapToolsWithHooks: (tools: AgentTools, hooks: Hooks | undefined) => AgentTools;
}

const refused = ["network", "resumeNetwork", "generateLegacy", "streamLegacy"];

/**
 * Guards every tool that an agent can reach, and its replies. It changes the agent itself and
 * returns it, so no unguarded reference is left.
 *
 * @example
 * const agent = guardAgent(new Agent({ id, name, instructions, model, tools }), { guard });
 * await agent.generate("Mail the report.", { memory: { thread, resource } });
 */
export function guardAgent<Given extends Pick<Agent, "id" | "network">>(
  agent: Given,
  options: AgentOptions,
): Given {
  const given: unknown = agent;
  if (!(given instanceof Agent) || isDurableAgentLike(given)) {
    throw unsupported("guardAgent takes an Agent of @mastra/core, and not a durable one.");
  }
  const setup = {
    options,
    mcp: new McpTools(options.guard),
    report: reporterOfUnguarded(options.onUnguarded),
  };
  install(given as Agent, setup);
  setup.report(unguardedAtStart(given as Agent, setup));
  return agent;
}

function install(agent: Agent, setup: AgentSetup): void {
  const seams = agent as unknown as Seams;
  const { guard } = setup.options;
  const wrap = <Name extends keyof Seams>(
    name: Name,
    around: (inner: Seams[Name]) => Seams[Name],
  ) => {
    const inner: unknown = seams[name];
    if (typeof inner !== "function")
      throw unsupported(`This version of Mastra has no Agent.${name}.`);
    seams[name] = around(inner.bind(agent) as Seams[Name]);
  };
  const guarded = async (launch: Launch, given: RunOptions) => {
    if (!launch.parent && isDelegation(given)) {
      throw unsupported(
        `"${agent.name}" is guarded but the agent that delegates to it is not. Guard both.`,
      );
    }
    const defaults = await agent.getDefaultOptions({ requestContext: given.requestContext });
    return guardOptions(launch, given, defaults as RunOptions, agent);
  };
  refuseRealtimeVoice(fixedVoice(agent));
  markGuarded(agent, `The agent "${agent.name}"`);

  for (const name of ["generate", "stream"] as const) {
    wrap(name, (start) => async (messages, given = {}) => {
      const launch = { parent: guard.current(), userText: newUserText(messages) };
      return start(messages, await guarded(launch, given));
    });
  }
  for (const name of ["resumeGenerate", "resumeStream"] as const) {
    wrap(name, (resume) => async (resumeData, given = {}) => {
      const parent = guard.current();
      // Within a call, the resume data may be the model's. The outermost run passes answers on.
      const answer = parent ? undefined : await answerOf(agent, resumeData, given);
      return resume(resumeData, await guarded({ parent, answer }, given));
    });
  }
  wrap(
    "recoverResume",
    (recover) => async (given) => recover(await guarded({ parent: guard.current() }, given)),
  );

  wrap("convertTools", (gather) => async (gathering) => {
    const launch = launchOf(gathering.hooks);
    if (!launch)
      throw unsupported("A guarded agent's tools run only in its own generate and stream.");
    launch.run = await startRun(agent, setup, launch, gathering);
    for (const tools of Object.values(gathering.toolsets ?? {})) setup.mcp.learn(tools);
    if (!guard.seals) return gather(gathering);
    const reveal = createRevealTool();
    return gather({
      ...gathering,
      toolsets: { ...gathering.toolsets, chaincaps: { [reveal.id]: reveal } },
    });
  });
  // Inside the application's hooks, so that we judge the arguments as they leave them.
  wrap("wrapToolsWithHooks", (addHooks) => (tools, hooks) => {
    const launch = launchOf(hooks);
    const run = launch?.run;
    if (!launch || !run) throw unsupported("These tools belong to no guarded run.");
    const guardedTools = run.adopt(addHooks(run.guardTools(tools), hooks));
    // Until the first step, for the calls that a resumed run has yet to finish.
    if (run.pauses) run.serial.claim(Object.values(guardedTools));
    launch.hasTools = true;
    return guardedTools;
  });
  wrap("listTools", (list) => async (given) => {
    const tools = await list(given);
    setup.mcp.learn(tools);
    return tools;
  });
  wrap("getVoice", (get) => async (given) => {
    const voice = await get(given);
    refuseRealtimeVoice(voice);
    return voice;
  });
  // Mastra runs a stored version of an agent on a copy.
  wrap("__fork", (fork) => () => {
    const copy = fork();
    install(copy, setup);
    return copy;
  });
  // Only a durable agent asks for these. It ignores an error from gathering the tools, and goes on.
  for (const name of ["__getNotificationConfig", "__listLLMRequestProcessors"]) {
    Reflect.set(agent, name, () => {
      throw unsupported(
        "A durable agent runs its own loop, round the guard. Use the agent itself.",
      );
    });
  }
  for (const name of refused) {
    const message = `${name}() goes round the guard. Use generate() or stream(), with guarded sub-agents.`;
    Reflect.set(agent, name, () => Promise.reject(unsupported(message)));
  }
}

/** The prompt of a delegation is a model's, written under a budget that only a guarded parent knows. */
function isDelegation({ context, backgroundTaskPolicy }: RunOptions): boolean {
  return context !== undefined && backgroundTaskPolicy?.allowDelegationDispatch === false;
}

/** Tools that depend on the request are reported in the first run that has them. */
function unguardedAtStart(agent: Agent, { options, mcp }: AgentSetup): string[] {
  const { tools: given } = agent.__getOverridableFields();
  const tools = (typeof given === "function" ? {} : given) as AgentTools;
  mcp.learn(tools);
  const names = Object.entries(tools).flatMap(([name, tool]) => {
    const { tool: key, server } = mcp.identify(name, tool.id);
    const barred = !tool.execute && isProviderTool(tool) && !options.providerTools;
    return barred || !options.guard.hasManifest(key, server) ? [name] : [];
  });
  const delegations = Object.keys(agent.__getStaticAgents() ?? {}).map((name) => `agent-${name}`);
  return [...names, ...options.guard.unguarded(delegations)];
}
