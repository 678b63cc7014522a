import { AsyncLocalStorage } from "node:async_hooks";
import { reportUnguarded, type ToolInfo } from "@chaincaps/core/kit";
import { Agent } from "@mastra/core/agent";
import { type AgentTools, runsAtProvider } from "./agent-tools.ts";
import type { AgentSetup } from "./guarded-run.ts";
import { markGuarded, unsupported } from "./guarded.ts";
import {
  durableOnly,
  fixedMembers,
  forgetsClientCalls,
  has,
  isDelegation,
  olderDurableOnly,
  onCopy,
  probe,
  type RunOptions,
  shownName,
  wrapMethod,
} from "./internals.ts";
import type { AdapterOptions } from "./options.ts";
import { createRevealTool } from "./reveal-tool.ts";
import { guardOptions, type Launch, launchOf } from "./run-options.ts";
import { answerOf, newUserMessage, startRun } from "./start-run.ts";
import { McpTools } from "./tool-names.ts";
import { fixedVoice, refuseRealtimeVoice } from "./voice.ts";
import { isDurableAgentLike, requireVersion } from "./version.ts";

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
  options: AdapterOptions,
): Given {
  requireVersion();
  const given: unknown = agent;
  if (!(given instanceof Agent) || isDurableAgentLike(given)) {
    throw unsupported("guardAgent takes an Agent of @mastra/core, and not a durable one.");
  }
  probe(given as Agent);
  const setup = { options, mcp: new McpTools(options.guard) };
  install(given as Agent, setup);
  reportUnguarded(options, fixedTools(given as Agent, setup), setup);
  return agent;
}

function install(agent: Agent, setup: AgentSetup): void {
  refuseRealtimeVoice(fixedVoice(agent));
  markGuarded(agent, `The agent "${agent.name}"`);
  guardEntrances(agent, setup);
  guardGathering(agent, setup);
  refuseOtherPaths(agent);
  onCopy(agent, (copy) => install(copy, setup));
}

function guardEntrances(agent: Agent, { options: { guard } }: AgentSetup): void {
  async function guarded(given: RunOptions, more: Pick<Launch, "given" | "answer"> = {}) {
    const launch = {
      ...more,
      asCaller: AsyncLocalStorage.snapshot(),
      isDelegated: isDelegation(given),
    };
    // The prompt of a delegation is a model's, written under a budget that only a guarded parent knows.
    if (launch.isDelegated && !guard.current()) {
      throw unsupported(
        `"${agent.name}" is guarded but the agent that delegates to it is not. Guard both.`,
      );
    }
    const defaults = await agent.getDefaultOptions({ requestContext: given.requestContext });
    return guardOptions(launch, given, defaults as RunOptions, agent);
  }
  for (const name of ["generate", "stream"] as const) {
    wrapMethod(agent, name, (start) => async (messages, given = {}) => {
      return start(messages, await guarded(given, { given: newUserMessage(messages) }));
    });
  }
  for (const name of ["resumeGenerate", "resumeStream"] as const) {
    wrapMethod(agent, name, (resume) => async (resumeData, given = {}) => {
      // Within a call, the resume data may be the model's. The outermost run passes answers on.
      const answer = guard.current() ? undefined : await answerOf(agent, resumeData, given);
      return resume(resumeData, await guarded(given, { answer }));
    });
  }
  // Older versions cannot recover a run.
  if (!has(agent, "recoverResume")) return;
  wrapMethod(agent, "recoverResume", (recover) => async (given) => recover(await guarded(given)));
}

function guardGathering(agent: Agent, setup: AgentSetup): void {
  const { guard } = setup.options;
  const ownNames = new WeakMap<object, Map<string, string>>();
  wrapMethod(agent, "convertTools", (gather) => async (gathering) => {
    const launch = launchOf(gathering.hooks);
    if (!launch)
      throw unsupported("A guarded agent's tools run only in its own generate and stream.");
    launch.run = await startRun(agent, setup, launch, gathering);
    launch.forgetsClientCalls = await forgetsClientCalls(agent, gathering);
    for (const tools of Object.values(gathering.toolsets ?? {})) setup.mcp.learn(tools);
    if (!guard.seals) return gather(gathering);
    const reveal = createRevealTool();
    return gather({
      ...gathering,
      toolsets: { ...gathering.toolsets, chaincaps: { [reveal.id]: reveal } },
    });
  });
  wrapMethod(agent, "formatTools", (format) => (tools) => {
    const named = (name: string) => Object.keys(format({ [name]: {} })).join();
    const names = new Map(Object.keys(tools).map((name) => [named(name), name]));
    const formatted = format(tools);
    ownNames.set(formatted, names);
    return formatted;
  });
  // Inside the application's hooks, so that we judge the arguments as they leave them.
  wrapMethod(agent, "wrapToolsWithHooks", (addHooks) => (tools, hooks) => {
    const launch = launchOf(hooks);
    const host = launch?.run;
    const names = ownNames.get(tools);
    if (!launch || !host || !names) throw unsupported("These tools belong to no guarded run.");
    host.ownNames = names;
    const guardedTools = host.adopt(addHooks(host.guardTools(tools), hooks));
    // Until the first step, for the calls that a resumed run has yet to finish.
    if (host.run.pauses) host.serial.claim(Object.values(guardedTools));
    launch.hasTools = true;
    return guardedTools;
  });
  wrapMethod(agent, "listTools", (list) => async (given) => {
    const tools = await list(given);
    setup.mcp.learn(tools);
    return tools;
  });
}

function refuseOtherPaths(agent: Agent): void {
  wrapMethod(agent, "getVoice", (get) => async (given) => {
    const voice = await get(given);
    refuseRealtimeVoice(voice);
    return voice;
  });
  for (const name of [...durableOnly, olderDurableOnly]) {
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

/** Tools that depend on the request are reported in the first run that has them. */
function fixedTools(agent: Agent, { mcp }: AgentSetup): ToolInfo[] {
  const { tools, agents } = fixedMembers(agent);
  mcp.learn(tools);
  const delegations = Object.fromEntries(agents.map((name) => [`agent-${name}`, {}]));
  const all: AgentTools = { ...tools, ...delegations };
  return Object.entries(all).map(([name, tool]) => ({
    name,
    known: mcp.identify(name, tool.id, shownName(agent, name)),
    schema: tool.inputSchema,
    atProvider: runsAtProvider(tool),
  }));
}
