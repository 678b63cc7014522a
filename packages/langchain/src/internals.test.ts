import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import { load } from "@langchain/core/load";
import { AIMessage } from "@langchain/core/messages";
import { ensureConfig, Runnable, RunnableLambda } from "@langchain/core/runnables";
import { fakeModel } from "@langchain/core/testing";
import { DynamicStructuredTool, StructuredTool, tool } from "@langchain/core/tools";
import {
  Command,
  getWriter,
  interrupt,
  MemorySaver,
  MessagesAnnotation,
  StateGraph,
} from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, createMiddleware, initChatModel } from "langchain";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import * as internals from "./internals.ts";
import { guardMiddleware, guardTools } from "./mod.ts";
import { call, collect, office, say, script, thread } from "./office.test-helpers.ts";

afterEach(() => vi.unstubAllEnvs());

/** A graph of one node, which is given its config. */
function graphOf(node, checkpointer = new MemorySaver()) {
  return new StateGraph(MessagesAnnotation)
    .addNode("node", async (_, config) => void (await node(config)))
    .addEdge("__start__", "node")
    .compile({ checkpointer });
}

const schema = z.object({ n: z.number().default(1) });
const double = () => tool(({ n }) => 2 * n, { name: "double", schema });
const openAi = () => new ChatOpenAI({ model: "any", apiKey: "unused" });

test("scratchpadOf gives one object for the whole of a task", async () => {
  const pads = [];
  const note = (config) => pads.push(internals.scratchpadOf(config));
  await graphOf(
    (config) => note(config) && RunnableLambda.from((_, inner) => note(inner)).invoke(0),
  ).invoke(say(), thread);
  expect(pads[0]).toMatchObject({ resume: [], interruptCounter: -1 });
  expect(pads[1]).toBe(pads[0]);
});

test("nextResumeValue foretells what interrupt does", async () => {
  let seen;
  const graph = graphOf((config) => {
    seen = [];
    for (;;) {
      seen.push(internals.nextResumeValue(config));
      seen.push(interrupt("More?"));
    }
  });
  await graph.invoke(say(), thread);
  expect(seen).toEqual([undefined]);
  for (const resume of ["a", "b"]) await graph.invoke(new Command({ resume }), thread);
  expect(seen).toEqual(["a", "a", "b", "b", undefined]);
});

test("hasCheckpointer tells whether a graph has one", async () => {
  const seen = [];
  for (const checkpointer of [new MemorySaver(), false])
    await graphOf((config) => seen.push(internals.hasCheckpointer(config)), checkpointer).invoke(
      say(),
      thread,
    );
  expect(seen).toEqual([true, false]);
});

test("isResuming tells a resumed run from a new one", async () => {
  const seen = [];
  const graph = graphOf((config) => seen.push(internals.isResuming(config)) && interrupt("Go on?"));
  for (const input of [say(), new Command({ resume: true })]) await graph.invoke(input, thread);
  expect(seen).toEqual([false, true]);
});

test("a callback put on nodeConfig hears of the node's model and tools", async () => {
  const heard = [];
  const handleChatModelStart = () => heard.push("model");
  const handleToolStart = () => heard.push("tool");
  const listen = (request, handler) => {
    internals.nodeConfig().callbacks = [
      { handleChatModelStart, handleToolStart, ...internals.blockingHandler },
    ];
    return handler(request);
  };
  const middleware = [
    createMiddleware({ name: "listen", wrapModelCall: listen, wrapToolCall: listen }),
  ];
  await createAgent({ model: script(call("double")), tools: [double()], middleware }).invoke(say());
  expect(heard).toEqual(["model", "tool", "model"]);
});

test("withConfig hands a config to the runnables within", () => {
  expect(internals.withConfig({ tags: ["ours"] }, () => ensureConfig().tags)).toEqual(["ours"]);
});

test("unobserved keeps work out of a run's streams and callbacks", async () => {
  const work = (text) => async (config) => {
    config.writer(`${text} by config`);
    getWriter()(`${text} by getWriter`);
    await fakeModel()
      .respond(new AIMessage(`${text} by a model`))
      .invoke("Go.");
    const reply = { messages: [new AIMessage(`${text} by a graph`)] };
    await new StateGraph(MessagesAnnotation)
      .addNode("inner", () => reply)
      .addEdge("__start__", "inner")
      .compile()
      .invoke(say());
  };
  const graph = graphOf(async (config) => {
    await internals.unobserved(config, work("hidden"));
    await work("shown")(config);
  });
  const streamMode = ["custom", "messages", "updates"];
  const seen = JSON.stringify(
    await collect(graph.stream(say(), { ...thread, streamMode, subgraphs: true })),
  );
  for (const way of ["config", "getWriter", "a model", "a graph"])
    expect(seen).toContain(`shown by ${way}`);
  expect(seen).not.toContain("hidden");
});

test("boundTools finds tools however they were bound", async () => {
  const tools = [{ type: "web_search" }];
  const configurable = await initChatModel("openai:any", { apiKey: "unused" });
  const holders = [
    openAi().bindTools(tools),
    openAi().withConfig({ tools }),
    openAi().bindTools(tools).withRetry(),
    configurable.bindTools(tools),
    RunnableLambda.from(() => "").withConfig({ tools }),
  ];
  for (const holder of holders) expect(internals.boundTools(holder)).toContainEqual(tools[0]);
  expect(internals.boundTools(openAi())).toEqual([]);
});

test("isChatModel tells a model from what leads to one", () => {
  const runnables = [openAi(), fakeModel(), fakeModel().withRetry(), fakeModel().withConfig({})];
  expect(runnables.map(internals.isChatModel)).toEqual([true, true, false, false]);
});

test("with throughInvoke, a runnable's asTool() has no way round invoke", async () => {
  const ran = vi.fn();
  const wrapped = RunnableLambda.from(ran).asTool({ name: "ran", schema });
  const harmless = ["constructor", "getName", "invoke", "_concatOutputChunks"];
  const overridden = Object.getOwnPropertyNames(
    Object.getPrototypeOf(Object.getPrototypeOf(wrapped)),
  ).filter((name) => name in Runnable.prototype && !harmless.includes(name));
  expect(Object.keys(internals.throughInvoke).sort()).toEqual(overridden.sort());
  Object.assign(wrapped, internals.throughInvoke, { invoke: async () => "ours" });
  const outputs = [
    await wrapped.batch([{}]),
    await collect(wrapped.stream({})),
    [await wrapped.withConfig({}).invoke({})],
  ];
  expect(outputs).toEqual([["ours"], ["ours"], ["ours"]]);
  expect(ran).not.toHaveBeenCalled();
});

test("bodyOf runs a tool without its schema", async () => {
  expect(await internals.bodyOf(double())({ n: "4" })).toBe(8);
});

test("replaceBody comes after the schema, and before the event with the output", async () => {
  class Bare extends StructuredTool {
    name = "bare";
    schema = schema;
  }
  for (const given of [double(), new Bare()]) {
    internals.replaceBody(given, async ({ n }, run, { tags }) =>
      [n, typeof run.handleToolEvent, ...tags].join(),
    );
    const events = await collect(given.streamEvents({}, { version: "v2", tags: ["ours"] }));
    expect(events.at(-1)).toMatchObject({
      event: "on_tool_end",
      data: { output: "1,function,ours" },
    });
  }
});

test("replaceContent lasts through serialisation", async () => {
  const message = new AIMessage("Before.");
  internals.replaceContent(message, "After.");
  expect(JSON.stringify([message, { ...message }])).not.toContain("Before.");
  expect((await load(JSON.stringify(message))).content).toBe("After.");
});

test("a blockingHandler is awaited, and its error stops the run", async () => {
  vi.stubEnv("LANGCHAIN_CALLBACKS_BACKGROUND", "true");
  class Stop extends BaseCallbackHandler {
    name = "stop";
    handleToolStart = () => Promise.reject(new Error("Stopped."));
  }
  // Raising errors implies waiting, which would hide a change to the other flag.
  expect(new Stop({ ...internals.blockingHandler, raiseError: false }).awaitHandlers).toBe(true);
  const handler = new Stop(internals.blockingHandler);
  await expect(double().invoke({}, { callbacks: [handler] })).rejects.toThrow("Stopped.");
});

test("a version without a private member is refused at start-up, by its name", () => {
  const { guard } = office();
  const { prototype } = DynamicStructuredTool;
  const { _call } = prototype;
  onTestFinished(() => void Object.assign(prototype, { _call }));
  prototype._call = undefined;
  const message = expect.stringContaining("DynamicStructuredTool._call");
  const refusal = expect.objectContaining({ code: "unsupported", message });
  expect(() => guardMiddleware({ guard })).toThrow(refusal);
  expect(() => guardTools([], { guard })).toThrow(refusal);
});

test("recoversToolErrors holds on this version", () => {
  expect(internals.recoversToolErrors()).toBe(true);
});
