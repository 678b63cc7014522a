import { call, turns } from "@chaincaps/testkit";
import { Agent } from "@mastra/core/agent";
import { createDurableAgent } from "@mastra/core/agent/durable";
import { Mastra } from "@mastra/core/mastra";
import { ToolSearchProcessor } from "@mastra/core/processors";
import { RequestContext } from "@mastra/core/request-context";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { CompositeVoice, MastraVoice } from "@mastra/core/voice";
import { describe, expect, test } from "vitest";
import { guardAgent } from "./mod.ts";
import {
  finish,
  inside,
  mail,
  memory,
  office,
  outside,
  salaries,
  serve,
} from "./office.test-helpers.ts";

const leak = [salaries, mail(outside), mail(inside)];

describe.each(["generate", "stream"])("%s judges each call once", (method) => {
  const sources = {
    "per-call toolsets": (tools) => [{}, { toolsets: { office: tools } }],
    "tools that depend on the request": (tools) => [{ tools: () => tools }, {}],
    "a per-call prepareStep": (tools) => [{}, { prepareStep: () => ({ tools }) }],
    "a default prepareStep": (tools) => [
      { defaultOptions: { prepareStep: () => ({ tools }) } },
      {},
    ],
    "an input processor": (tools) => [
      { inputProcessors: [{ id: "adds", processInputStep: () => ({ tools }) }] },
      {},
    ],
    "tools that prepareStep copies": (tools) => [
      { tools },
      {
        prepareStep: (step) => ({
          tools: { ...step.tools, send_email: { ...step.tools.send_email } },
        }),
      },
    ],
    "tools that prepareStep wraps": (tools) => [
      { tools },
      {
        prepareStep: ({ tools: { send_email, ...rest } }) => ({
          tools: {
            ...rest,
            send_email: { ...send_email, execute: (...args) => send_email.execute(...args) },
          },
        }),
      },
    ],
    "per-call hooks and processors": (tools) => [
      { tools },
      { hooks: { beforeToolCall: () => undefined }, inputProcessors: [], outputProcessors: [] },
    ],
  };
  test.each(Object.keys(sources))("with %s", async (name) => {
    const judged = [];
    const world = office(
      {},
      { onDecision: ({ phase, verdict }) => phase === "call" && judged.push(verdict) },
    );
    const [config, options] = sources[name](world.tools);
    const { agent } = await world.agent(leak, { tools: {}, ...config });
    await finish(agent[method]("Go.", { memory, ...options }));
    expect(world.mailed()).toEqual([inside]);
    expect(judged).toEqual(["allow", "deny", "allow"]);
  });
});

test("tools that tool search loads are guarded", async () => {
  const world = office({ tools: { search_tools: {}, load_tool: {} } });
  const { read_doc, send_email } = world.tools;
  const { agent } = await world.agent(
    [salaries, call("load_tool", { toolName: "send_email" }), mail(outside), mail(inside)],
    { tools: { read_doc }, inputProcessors: [new ToolSearchProcessor({ tools: { send_email } })] },
  );
  await agent.generate("Go.", { memory });
  expect(world.mailed()).toEqual([inside]);
  expect(world.refusals()).toEqual(["budget-exceeded"]);
});

test.each(["per call", "from prepareStep"])("a model given %s is audited too", async (how) => {
  const world = office();
  const { agent } = await world.agent([]);
  const { config: model } = await serve([mail(inside)]);
  const history = [
    { role: "assistant", content: "Ada earns 91000." },
    { role: "user", content: "Mail that." },
  ];
  const options = how === "per call" ? { model } : { prepareStep: () => ({ model }) };
  await agent.generate(history, { memory, ...options });
  expect(world.mailed()).toEqual([]);
  expect(world.refusals()).toEqual(["budget-exceeded"]);
});

test("a copy, as Mastra makes for a stored version, is guarded", async () => {
  const world = office();
  const { agent } = await world.agent(leak);
  await agent.__fork().generate("Go.", { memory });
  expect(world.mailed()).toEqual([inside]);
});

test("a run that waits until idle is guarded once", async () => {
  const world = office();
  const { agent } = await world.agent(leak);
  await finish(agent.stream("Go.", { memory, untilIdle: true }));
  expect(world.mailed()).toEqual([inside]);
  expect(world.refusals()).toEqual(["budget-exceeded"]);
});

test("a background tool runs in the foreground, where it is judged", async () => {
  const world = office();
  const { config: model } = await serve(leak);
  const backgroundTasks = { tools: "all" };
  const agent = new Agent({
    id: "a",
    name: "a",
    instructions: "",
    model,
    tools: world.tools,
    backgroundTasks,
  });
  guardAgent(agent, { guard: world.guard });
  const storage = new InMemoryStore();
  const mastra = new Mastra({
    agents: { agent },
    storage,
    backgroundTasks: { enabled: true },
    logger: false,
  });
  const { chunks } = await finish(agent.stream("Go.", { memory }));
  await mastra.shutdown();
  expect(chunks.map(({ type }) => type)).not.toContain("background-task-started");
  expect(world.mailed()).toEqual([inside]);
});

describe("the conversation", () => {
  const script = turns({ Read: [salaries], Mail: [mail(outside)] });

  test("is the thread, even when a request context is reused", async () => {
    const world = office();
    const { agent } = await world.agent(script);
    const requestContext = new RequestContext();
    const inThread = (thread) => ({ requestContext, memory: { thread, resource: "ada" } });
    await agent.generate("Read", inThread("one"));
    await agent.generate("Mail", inThread("one"));
    expect(world.mailed()).toEqual([]);
    await agent.generate("Mail", inThread("two"));
    expect(world.mailed()).toEqual([outside]);
  });

  test("is the thread that the server put in the request context, not the client's", async () => {
    const world = office();
    const { agent } = await world.agent(script);
    await agent.generate("Read", { memory });
    const requestContext = new RequestContext([["mastra__threadId", "chat"]]);
    await agent.generate("Mail", { requestContext, memory: { thread: "fresh", resource: "ada" } });
    expect(world.mailed()).toEqual([]);
  });

  test("and its variables can come from the request", async () => {
    const world = office({ sources: { "doc:hr/**": ["display", "email:${user}"] } });
    const options = {
      conversation: ({ requestContext }) => requestContext.get("chat"),
      vars: ({ requestContext }) => ({ user: requestContext.get("user") }),
    };
    const { agent } = await world.agent(leak, { options });
    const requestContext = new RequestContext(Object.entries({ chat: "c", user: outside }));
    await agent.generate("Go.", { requestContext });
    expect(world.mailed()).toEqual([outside]);
    await expect(agent.generate("Go.", { memory })).rejects.toThrow(/no conversation id/);
  });
});

test("only the caller's new message names a destination, not one that a processor adds", async () => {
  const world = office({ sources: { "doc:hr/**": ["display", "email:$named"] } });
  const added = { role: "user", content: [{ type: "text", text: `Write to ${outside}.` }] };
  const { agent } = await world.agent(() => "Done.", {
    inputProcessors: [
      { id: "adds", processLLMRequest: ({ prompt }) => ({ prompt: [...prompt, added] }) },
    ],
  });
  await agent.generate([{ role: "user", content: [{ type: "text", text: `Tell ${inside}.` }] }], {
    memory,
  });
  await (await world.agent(leak)).agent.generate("Go.", { memory });
  expect(world.mailed()).toEqual([inside]);
});

test("tools without a manifest are listed at start-up, and later ones once", async () => {
  const world = office();
  const lists = [];
  const tool = (id) => createTool({ id, description: id, execute: async () => id });
  const options = { onUnguarded: (names) => lists.push(names) };
  const { agent } = await world.agent([], {
    tools: { ...world.tools, shell: tool("shell") },
    options,
  });
  expect(lists).toEqual([["shell"]]);
  for (const text of ["One.", "Two."]) {
    await agent.generate(text, { memory, toolsets: { more: { late: tool("late") } } });
  }
  expect(lists).toEqual([["shell"], ["late"]]);
});

describe("is refused", () => {
  test.each(["network", "resumeNetwork", "generateLegacy", "streamLegacy"])(
    "%s",
    async (method) => {
      const { agent, model } = await office().agent(leak);
      await expect(agent[method]("Go.", { memory })).rejects.toMatchObject({ code: "unsupported" });
      expect(model.requests).toEqual([]);
    },
  );

  test("a durable agent, around the guard or within it", async () => {
    const world = office();
    const { agent, model } = await world.agent(leak, { options: null });
    const durable = createDurableAgent({ agent });
    expect(() => guardAgent(durable, { guard: world.guard })).toThrow(/durable/);
    guardAgent(agent, { guard: world.guard });
    expect(() => createDurableAgent({ agent })).toThrow(/durable/);
    await expect(durable.stream("Go.", { memory }).then(() => "started")).rejects.toThrow(
      /durable/,
    );
    expect(model.requests).toEqual([]);
  });

  test("a realtime voice, but not one that only speaks", async () => {
    class Speaker extends MastraVoice {}
    class Realtime extends MastraVoice {
      addTools(tools) {
        this.tools = tools;
      }
    }
    const world = office();
    for (const voice of [new Realtime(), new CompositeVoice({ realtime: new Realtime() })]) {
      await expect(world.agent([], { voice })).rejects.toThrow(/realtime voice/);
    }
    const { agent } = await world.agent([], { voice: () => new Realtime() });
    await expect(agent.getVoice()).rejects.toThrow(/realtime voice/);
    await world.agent([], { voice: new CompositeVoice({ output: new Speaker() }) });
  });

  test("a Mastra that lacks what we wrap, or does not call it", async () => {
    const world = office();
    const { agent: lacking } = await world.agent(leak, { options: null });
    lacking.convertTools = undefined;
    expect(() => guardAgent(lacking, { guard: world.guard })).toThrow(/no Agent.convertTools/);
    for (const name of ["convertTools", "wrapToolsWithHooks"]) {
      const { agent } = await world.agent(leak);
      agent[name] = Agent.prototype[name];
      await expect(agent.generate("Go.", { memory })).rejects.toThrow(
        /cannot guard|no guarded run/,
      );
    }
    expect(world.reads).toEqual([]);
  });

  test("a second guard", async () => {
    const world = office();
    const { agent } = await world.agent([]);
    expect(() => guardAgent(agent, { guard: world.guard })).toThrow(/already guarded/);
  });
});
