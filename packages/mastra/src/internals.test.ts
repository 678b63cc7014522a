import { call } from "@chaincaps/testkit";
import { Agent } from "@mastra/core/agent";
import { createDurableAgent } from "@mastra/core/agent/durable";
import { RequestContext } from "@mastra/core/request-context";
import { InMemoryStore } from "@mastra/core/storage";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import * as internals from "./internals.ts";
import { guardAgent } from "./mod.ts";
import { finish, memory, office, salaries } from "./office.test-helpers.ts";

const { tools, guard, agent: build } = office();
const unguarded = (script = [], config = {}) => build(script, { options: null, ...config });

/** Notes the calls of an agent's methods, in order. */
function watch(agent, ...names) {
  const calls = [];
  for (const name of names) {
    internals.wrapMethod(agent, name, (inner) => (...args) => {
      const call = { name, args };
      calls.push(call);
      return (call.result = inner(...args));
    });
  }
  return calls;
}

test("wrapMethod finds each entrance, and refuses a method that is gone", async () => {
  const { agent } = await unguarded();
  watch(agent, "generate", "stream", "resumeGenerate", "resumeStream", "recoverResume", "getVoice");
  expect(() => watch(agent, "gone")).toThrow(/no Agent.gone/);
});

test.each(["generate", "stream"])(
  "%s gathers, renames and hooks its tools in turn",
  async (start) => {
    const { agent } = await unguarded();
    const calls = watch(agent, "convertTools", "listTools", "formatTools", "wrapToolsWithHooks");
    const options = {
      requestContext: new RequestContext(),
      runId: "run",
      toolsets: { more: {} },
      inputProcessors: [{ id: "noop", processInput: ({ messages }) => messages }],
      delegation: { enableResultReferences: false },
      hooks: { beforeToolCall() {} },
    };
    const memoryConfig = { lastMessages: 3 };
    await finish(agent[start]("Go.", { ...options, memory: { ...memory, options: memoryConfig } }));
    const [gather, list, format, hook] = calls.slice(
      calls.findIndex(({ name }) => name === "convertTools"),
    );
    expect([list, format, hook].map(({ name }) => name)).toEqual([
      "listTools",
      "formatTools",
      "wrapToolsWithHooks",
    ]);
    expect(gather.args[0]).toMatchObject({
      ...options,
      threadId: "chat",
      resourceId: "ada",
      memoryConfig,
    });
    expect(hook.args[0]).toBe(format.result);
    expect(hook.args[1]).toMatchObject(options.hooks);
    expect(await gather.result).toEqual(hook.result);
  },
);

test("onCopy is told of the copy that Mastra makes of an agent", async () => {
  const { agent } = await unguarded();
  const prepare = vi.fn();
  internals.onCopy(agent, prepare);
  const copy = agent.__fork();
  expect([copy instanceof Agent, copy === agent, copy.id]).toEqual([true, false, agent.id]);
  expect(prepare.mock.calls[0][0]).toBe(copy);
});

test.each(internals.durableOnly)("only a durable agent asks for %s", async (name) => {
  const { agent } = await unguarded();
  const asked = vi.spyOn(agent, name);
  await agent.generate("Go.");
  await finish(agent.stream("Go."));
  expect(asked).not.toHaveBeenCalled();
  await createDurableAgent({ agent }).prepare("Go.");
  expect(asked).toHaveBeenCalled();
});

test("shownName is what the model is offered", async () => {
  const names = ["plain", "albums.list", "7 days"];
  const { agent, model } = await unguarded([], {
    tools: Object.fromEntries(names.map((name) => [name, tools.read_doc])),
  });
  await agent.generate("Go.");
  const shown = names.map((name) => internals.shownName(agent, name));
  expect(shown).toEqual(["plain", "albums_list", "_7_days"]);
  expect(model.requests[0].tools.map(({ name }) => name)).toEqual(shown);
});

test("fixedMembers leaves out what depends on the request", async () => {
  const agents = { helper: (await unguarded()).agent };
  const fixed = await unguarded([], { agents });
  expect(internals.fixedMembers(fixed.agent)).toEqual({ tools, agents: ["helper"] });
  const dynamic = await unguarded([], { tools: () => tools, agents: () => agents });
  expect(internals.fixedMembers(dynamic.agent)).toEqual({ tools: {}, agents: [] });
});

test("untilStored looks again for a paused run that is not stored yet", async () => {
  const storage = new InMemoryStore();
  const { agent } = await unguarded([salaries], { storage });
  const { runId } = await agent.generate("Go.", { requireToolApproval: true });
  const load = vi.spyOn(await storage.getStore("workflows"), "loadWorkflowSnapshot");
  load.mockResolvedValueOnce(null).mockResolvedValueOnce(null);
  await internals.untilStored(agent, runId);
  expect(load.mock.settledResults.at(-1).value).toMatchObject({ runId, status: "suspended" });
});

test.each(["generate", "stream"])(
  "isDelegation tells a parent's %s from a user's",
  async (start) => {
    const { agent: helper } = await unguarded([], { id: "helper" });
    const calls = watch(helper, start);
    const script = [call("agent-helper", { prompt: "Go." })];
    const { agent } = await unguarded(script, { agents: { helper } });
    await finish(agent[start]("Go."));
    await finish(helper[start]("Go.", { context: [] }));
    expect(calls.map(({ args }) => internals.isDelegation(args[1]))).toEqual([true, false]);
  },
);

test("engineOf runs each step, and tells it of its run and of a parent workflow", async () => {
  const schemas = { inputSchema: z.any(), outputSchema: z.any() };
  const step = createStep({ id: "step", ...schemas, execute: async () => 1 });
  const inner = createWorkflow({ id: "inner", ...schemas })
    .then(step)
    .commit();
  const outer = createWorkflow({ id: "outer", ...schemas })
    .then(inner)
    .commit();
  const [ofOuter, ofInner] = [outer, inner].map((one) =>
    vi.spyOn(internals.engineOf(one), "executeStep"),
  );
  await (await outer.createRun({ runId: "run", resourceId: "ada" })).start({ inputData: {} });
  expect(ofOuter.mock.calls).toMatchObject([
    [{ step: { id: "inner", component: "WORKFLOW" }, runId: "run", resourceId: "ada" }],
  ]);
  expect(ofInner.mock.calls).toMatchObject([
    [{ step: { id: "step" }, executionContext: { parentWorkflow: expect.any(Object) } }],
  ]);
});

test("madeFrom gives the agent or the tool of a step", async () => {
  const { agent } = await unguarded();
  expect(internals.madeFrom(createStep(agent)).agent).toBe(agent);
  expect(internals.madeFrom(createStep(tools.read_doc)).tool).toBe(tools.read_doc);
});

test.each(["__getStaticAgents", "__listLLMRequestProcessors", "convertTools"])(
  "a version without %s is refused at start-up, by that name",
  async (name) => {
    const { agent } = await unguarded();
    agent[name] = undefined;
    expect(() => guardAgent(agent, { guard })).toThrow(
      expect.objectContaining({ code: "unsupported", message: expect.stringContaining(name) }),
    );
  },
);

test("engineOf refuses a workflow without an engine", () => {
  expect(() => internals.engineOf({})).toThrow(/no Workflow.executionEngine/);
});

test("parsesOnce holds on this version", async () => {
  expect(await internals.parsesOnce()).toBe(true);
});
