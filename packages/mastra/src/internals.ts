// Every touch of what Mastra keeps private. `internals.test.ts` fails when Mastra changes one.
import { ChainCapsError } from "@chaincaps/core";
import type { Agent, AgentExecutionOptions } from "@mastra/core/agent";
import type { MemoryConfig } from "@mastra/core/memory";
import type { RequestContext } from "@mastra/core/request-context";

export type RunOptions = AgentExecutionOptions;
export type Hooks = NonNullable<RunOptions["hooks"]>;

/** What Mastra has worked out about a run by the time that it gathers the tools. */
export interface Gathering {
  readonly requestContext: RequestContext;
  readonly threadId?: string | undefined;
  readonly resourceId?: string | undefined;
  readonly runId?: string | undefined;
  readonly memoryConfig?: MemoryConfig | undefined;
  readonly inputProcessors?: readonly object[] | undefined;
  readonly toolsets?: Readonly<Record<string, object>> | undefined;
  readonly delegation?: RunOptions["delegation"];
  readonly hooks?: Hooks | undefined;
}

type Entry = (first: unknown, options?: RunOptions) => Promise<unknown>;
type Tools = Readonly<Record<string, object>>;

/** The methods of an agent that we wrap. Some are private, as no hook can replace a result. */
interface Seams {
  generate: Entry;
  stream: Entry;
  resumeGenerate: Entry;
  resumeStream: Entry;
  recoverResume: (options: RunOptions) => Promise<unknown>;
  listTools: (options?: object) => Promise<object>;
  getVoice: (options?: object) => Promise<unknown>;
  /** Gathers a run's tools, and then calls the next two. */
  convertTools: (gathering: Gathering) => Promise<Tools>;
  /** Renames the tools whose names a provider would refuse. */
  formatTools: (tools: Tools) => Tools;
  wrapToolsWithHooks: (tools: Tools, hooks: Hooks | undefined) => Tools;
  __fork: () => Agent;
}

export function wrapMethod<Name extends keyof Seams>(
  agent: Agent,
  name: Name,
  around: (inner: Seams[Name]) => Seams[Name],
): void {
  const inner: unknown = Reflect.get(agent, name);
  if (typeof inner !== "function")
    throw new ChainCapsError("unsupported", `This version of Mastra has no Agent.${name}.`);
  Reflect.set(agent, name, around(inner.bind(agent) as Seams[Name]));
}

/** Mastra runs a stored version of an agent on a copy. */
export function onCopy(agent: Agent, prepare: (copy: Agent) => void): void {
  wrapMethod(agent, "__fork", (fork) => () => {
    const copy = fork();
    prepare(copy);
    return copy;
  });
}

/** Only a durable agent asks for these. It ignores an error from gathering the tools, and goes on. */
export const durableOnly = ["__getNotificationConfig", "__listLLMRequestProcessors"];

/** The name under which the model is offered a tool. */
export function shownName(agent: Agent, name: string): string {
  const [shown = name] = Object.keys((agent as unknown as Seams).formatTools({ [name]: {} }));
  return shown;
}

/** The tools and sub-agents that do not depend on the request. */
export function fixedMembers(agent: Agent): { tools: Tools; agents: string[] } {
  const { tools } = agent.__getOverridableFields();
  const agents = Object.keys(agent.__getStaticAgents() ?? {});
  return { tools: typeof tools === "function" ? {} : tools, agents };
}

/** Waits for a run that has announced its pause but is not stored yet. */
export async function untilStored(agent: Agent, runId: string): Promise<void> {
  await agent.__getSuspendedRunRequestContextValue({ runId, key: "" });
}

/** Whether these are the options with which one agent hands a task to another. */
export function isDelegation({ context, backgroundTaskPolicy }: RunOptions): boolean {
  return context !== undefined && backgroundTaskPolicy?.allowDelegationDispatch === false;
}

/** The object whose `executeStep` runs each step of a workflow. */
export function engineOf(workflow: object): object {
  return Reflect.get(workflow, "executionEngine") as object;
}

/** The agent or the tool that a step was made from. */
export function madeFrom(step: object): { agent?: object; tool?: { readonly id: string } } {
  const { __agentRef, __toolRef } = step as { __agentRef?: object; __toolRef?: { id: string } };
  return { agent: __agentRef, tool: __toolRef };
}
