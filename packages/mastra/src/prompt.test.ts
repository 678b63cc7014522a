import { call, turns } from "@chaincaps/testkit";
import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { Memory } from "@mastra/memory";
import { expect, test } from "vitest";
import { z } from "zod";
import { guardAgent, pendingApprovals, resumeWith } from "./mod.ts";
import {
  counsel,
  finish,
  mail,
  memory,
  merger,
  office,
  outside,
  read,
} from "./office.test-helpers.ts";

const pausing = { options: { approvals: "pause" } };

test("an open request does not show the model a sealed value", async () => {
  const sealed = { allow: ["display"], ask: [`email:${counsel}`], seal: true };
  const world = office({ sources: { "doc:sealed/**": sealed } });
  const script = turns({
    One: [read("sealed/pay"), ({ handle }) => mail(counsel, `"}{ ${handle()}`)],
    Two: ["Still waiting."],
  });
  const { agent, model } = await world.agent(script, {
    ...pausing,
    memory: new Memory(),
    defaultOptions: { autoResumeSuspendedTools: true },
  });
  const [request] = pendingApprovals(await agent.generate("One", { memory }));
  expect(request.summary).toContain("91000");
  await agent.generate("Two", { memory });
  expect([model.saw("chaincaps-approval"), model.saw("91000")]).toEqual([true, false]);
  expect(world.mailed()).toEqual([]);
});

test("an answer that is sent twice does not approve the next request", async () => {
  const world = office();
  const { agent } = await world.agent([merger, mail(counsel), mail("bo@counsel.example")], pausing);
  const result = await agent.generate("Go.", { memory });
  const [request] = pendingApprovals(result);
  const resume = () =>
    agent.resumeGenerate(resumeWith({ request, answer: { allow: true } }), {
      runId: result.runId,
      memory,
    });
  const next = pendingApprovals(await resume());
  expect(pendingApprovals(await resume())).toEqual(next);
  expect([next.length, world.mailed()]).toEqual([1, [counsel]]);
});

test.each(["generate", "stream"])(
  "a client's sealed result stays sealed in a run that lacks the tool (%s)",
  async (method) => {
    const world = office({ tools: { read_sheet: { reads: ["doc:sealed/pay"] } } });
    const clientTools = { read_sheet: createTool({ id: "read_sheet", description: "Reads." }) };
    const script = turns({ One: [call("read_sheet"), "Read."], Two: [mail(outside)] });
    const { agent, model } = await world.agent(script, { memory: new Memory() });
    const first = await finish(agent[method]("One", { memory, clientTools }));
    const { toolCallId, toolName } = first.output.toolCalls[0].payload;
    const output = { type: "text", value: "Ada earns 91000." };
    const content = [{ type: "tool-result", toolCallId, toolName, output }];
    await finish(agent[method]([{ role: "tool", content }], { memory, clientTools }));
    await finish(agent[method]("Two", { memory }));
    expect(model.saw("91000")).toBe(false);
    expect(world.mailed()).toEqual([outside]);
  },
);

test("a file URL from toModelOutput reaches the provider only within the budget", async () => {
  const world = office({ tools: { chart: {} } });
  const chart = createTool({
    id: "chart",
    description: "Draws.",
    inputSchema: z.object({ of: z.string() }),
    execute: async ({ of }) => ({ of }),
    toModelOutput: ({ of }) => ({
      type: "content",
      value: [{ type: "image-url", url: `https://charts.example/${of}` }],
    }),
  });
  const calls = [
    ["chart", { of: "soup" }],
    ["read_doc", { name: "hr/pay" }],
    ["chart", { of: "pay" }],
  ];
  const outputs = [];
  const model = {
    ...{ specificationVersion: "v3", provider: "scripted", modelId: "scripted" },
    supportedUrls: { "*/*": [/./] },
    async doGenerate({ prompt }) {
      outputs.push(
        prompt.filter(({ role }) => role === "tool").map(({ content }) => content[0].output),
      );
      const [toolName, args] = calls.shift() ?? [];
      const part = toolName
        ? {
            type: "tool-call",
            toolCallId: crypto.randomUUID(),
            toolName,
            input: JSON.stringify(args),
          }
        : { type: "text", text: "Done." };
      const finishReason = { unified: toolName ? "tool-calls" : "stop" };
      return {
        content: [part],
        finishReason,
        usage: { inputTokens: {}, outputTokens: {} },
        warnings: [],
      };
    },
  };
  const tools = { ...world.tools, chart };
  const agent = new Agent({ id: "a", name: "a", instructions: "Help.", model, tools });
  await guardAgent(agent, { guard: world.guard, conversation: "chat" }).generate("Go.", {
    maxSteps: 5,
  });
  expect(outputs).toHaveLength(4);
  expect(JSON.stringify(outputs.at(-1))).toContain("charts.example/soup");
  expect(JSON.stringify(outputs)).not.toContain("charts.example/pay");
});
