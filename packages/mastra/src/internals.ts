// Every touch of what Mastra keeps private. `internals.test.ts` fails when Mastra changes one.
import { setTimeout } from "node:timers/promises";
import { ChainCapsError } from "@chaincaps/core";
import type { Agent, AgentExecutionOptions } from "@mastra/core/agent";
import { noopLogger } from "@mastra/core/logger";
import type { MemoryConfig } from "@mastra/core/memory";
import { RequestContext } from "@mastra/core/request-context";
import { createTool } from "@mastra/core/tools";
import { makeCoreTool } from "@mastra/core/utils";
import { validateToolInput } from "./version.ts";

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

export function has(agent: Agent, method: string): boolean {
  return typeof Reflect.get(agent, method) === "function";
}

function changed(member: string): ChainCapsError {
  return new ChainCapsError("unsupported", `This version of Mastra has no ${member}.`);
}

function requireMethod(agent: Agent, method: string): void {
  if (!has(agent, method)) throw changed(`Agent.${method}`);
}

/** Refuses a version without the methods that we call or block. `wrapMethod` checks its own. */
export function probe(agent: Agent): void {
  const called = ["__getOverridableFields", "__getStaticAgents"];
  for (const method of [...called, "__listLLMRequestProcessors"]) requireMethod(agent, method);
}

export function wrapMethod<Name extends keyof Seams>(
  agent: Agent,
  name: Name,
  around: (inner: Seams[Name]) => Seams[Name],
): void {
  requireMethod(agent, name);
  const inner = Reflect.get(agent, name) as () => unknown;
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

/** Older versions ignore errors from those too. Their durable agent asks for this before its model. */
export const olderDurableOnly = "__getDrainPendingSignals";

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
  if (has(agent, "__getSuspendedRunRequestContextValue")) {
    await agent.__getSuspendedRunRequestContextValue({ runId, key: "" });
    return;
  }
  // Older versions wait in this way only within the resume itself, which is too late.
  const store = await agent.getMastraInstance()?.getStorage()?.getStore("workflows");
  for (let reads = 1; store && reads <= 80; reads++) {
    const run = await store.loadWorkflowSnapshot({ workflowName: "agentic-loop", runId });
    if (run ? !["running", "pending"].includes(run.status) : reads >= 3) return;
    await setTimeout(25);
  }
}

/**
 * Older versions can store a client's result without our mark on its call, and a later run would
 * show it unsealed. Nothing tells them apart but a method that came at about the same time.
 */
export async function forgetsClientCalls(agent: Agent, { requestContext }: Gathering) {
  return !has(agent, "recoverResume") && (await agent.getMemory({ requestContext })) !== undefined;
}

/** Whether these are the options with which one agent hands a task to another. */
export function isDelegation({ context, backgroundTaskPolicy }: RunOptions): boolean {
  return context !== undefined && backgroundTaskPolicy?.allowDelegationDispatch === false;
}

/** The object whose `executeStep` runs each step of a workflow. */
export function engineOf(workflow: object): object {
  const engine = Reflect.get(workflow, "executionEngine") as object | undefined;
  if (!engine) throw changed("Workflow.executionEngine");
  return engine;
}

/** Calls `check` when a workflow is run as another's step, of which older versions tell no step. */
export function beforeNested(
  workflow: { execute: (...args: never[]) => unknown },
  check: () => void,
): void {
  const execute = workflow.execute.bind(workflow);
  workflow.execute = (...args) => {
    check();
    return execute(...args);
  };
}

/** The agent or the tool that a step was made from. */
export function madeFrom(step: object): { agent?: object; tool?: { readonly id: string } } {
  const { __agentRef, __toolRef } = step as { __agentRef?: object; __toolRef?: { id: string } };
  return { agent: __agentRef, tool: __toolRef };
}

type Validated = { success: true; value: unknown } | { success: false; error: Error };

/** Where a tool keeps its schema: once Mastra has built it, and before. */
export interface Schemas {
  readonly validateInput?: ((args: unknown) => { data?: unknown; error?: unknown }) | undefined;
  readonly parameters?:
    | {
        readonly jsonSchema?: { readonly properties?: object };
        readonly validate?: (value: unknown) => Validated | PromiseLike<Validated>;
      }
    | undefined;
  readonly inputSchema?: Parameters<typeof validateToolInput>[0];
}

function schemaOf(
  json: object,
  validate: (value: unknown) => { value: unknown } | { issues: Error[] },
) {
  const jsonSchema = { input: () => ({ ...json }), output: () => ({ ...json }) };
  return { "~standard": { version: 1, vendor: "chaincaps", jsonSchema, validate } } as const;
}

/** A tool's `validateInput`, or the nearest to it. */
export function parserOf(name: string, tool: Schemas): NonNullable<Schemas["validateInput"]> {
  const { jsonSchema, validate } = tool.parameters ?? {};
  const schema =
    jsonSchema && validate
      ? schemaOf(jsonSchema, (value) => {
          const result = validate(value);
          // Mastra applies no schema that it would have to wait for.
          if ("then" in result) return { value };
          return result.success ? { value: result.value } : { issues: [result.error] };
        })
      : tool.inputSchema;
  return tool.validateInput ?? ((args) => validateToolInput(schema, args, name));
}

let knownParsing: Promise<boolean> | undefined;

/** Whether a built tool gets just what its `validateInput` gives. Older versions may parse twice. */
export function parsesOnce(): Promise<boolean> {
  return (knownParsing ??= (async () => {
    let times = 0;
    const inputSchema = schemaOf({ type: "object" }, (value) => {
      times++;
      return { value };
    });
    const execute = () => Promise.resolve();
    const tool = createTool({ id: "probe", description: "", inputSchema, execute });
    const built = makeCoreTool(tool, {
      name: tool.id,
      requestContext: new RequestContext(),
      logger: noopLogger,
    });
    await built.execute?.({}, { toolCallId: "probe", messages: [] });
    return times === 1 && "validateInput" in built;
  })());
}
