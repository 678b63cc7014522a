import { customProvider, generateText, tool, ToolLoopAgent, toolSearch } from "ai";
import { afterEach, expect, test, vi } from "vitest";
import { z } from "zod";
import { mockModel } from "./agent.test-helpers.ts";
import { isBuiltInSearch, isToolSearch, probe, resolveModel, settingsOf } from "./internals.ts";

afterEach(() => vi.unstubAllGlobals());

const tools = [toolSearch(), toolSearch({ search: () => [] }), tool({ inputSchema: z.object({}) })];

test("settingsOf gives what an agent was built with", () => {
  const settings = {
    model: mockModel(),
    instructions: "Help.",
    tools: {},
    prepareCall: (call) => call,
  };
  expect(settingsOf(new ToolLoopAgent(settings))).toMatchObject(settings);
});

test("isToolSearch knows both kinds of search from other tools", () => {
  expect(tools.map(isToolSearch)).toEqual([true, true, false]);
});

test("isBuiltInSearch knows the SDK's search from the application's", () => {
  expect(tools.map(isBuiltInSearch)).toEqual([true, false, false]);
});

test("resolveModel takes a name for the model that the SDK would ask", async () => {
  expect(resolveModel("acme/small")).toMatchObject({ provider: "gateway", modelId: "acme/small" });
  const small = mockModel();
  vi.stubGlobal("AI_SDK_DEFAULT_PROVIDER", customProvider({ languageModels: { small } }));
  // Should the SDK stop reading that global, it must not reach its gateway.
  vi.stubGlobal("fetch", () => Promise.reject(new Error("The gateway was asked.")));
  await generateText({ model: "small", prompt: "Hello.", maxRetries: 0 });
  expect(small.prompts).toHaveLength(1);
  expect([resolveModel("small"), resolveModel(small)]).toEqual([small, small]);
});

test("a change to a private member is refused by its name", () => {
  const marked = { [Symbol.for("vercel.ai.toolSearch")]: true };
  expect(() => probe()).not.toThrow();
  for (const [member, start] of [
    ["ToolLoopAgent.settings.", () => settingsOf({})],
    ["toolSearch.", () => probe(() => ({}))],
    ["toolSearch.search.", () => probe(({ search }) => ({ ...marked, [Symbol()]: search }))],
  ]) {
    const refusal = { code: "unsupported", message: expect.stringContaining(member) };
    expect(start).toThrow(expect.objectContaining(refusal));
  }
});
