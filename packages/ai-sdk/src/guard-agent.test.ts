import { ToolLoopAgent } from "ai";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import { call, inside, mail, mockModel, outside, read, setUp } from "./agent.test-helpers.ts";
import { guardAgent } from "./mod.ts";

test("one agent serves many conversations, by its call options", async () => {
  const { guard, tools, mailed } = setUp();
  const model = mockModel(read(), [], mail(outside), [], mail(outside));
  const callOptionsSchema = z.object({ id: z.string().optional() });
  const agent = guardAgent(new ToolLoopAgent({ model, tools, callOptionsSchema }), {
    guard,
    conversation: ({ options }) => options.id,
  });
  const generate = (id) => agent.generate({ prompt: "Go ahead.", options: { id } });
  await generate("alice");
  await generate("alice");
  expect(mailed).toEqual([]);
  await generate("bob");
  expect(mailed).toEqual([outside]);
  await expect(generate(undefined)).rejects.toMatchObject({ code: "missing-conversation" });
});

test("neither prepareCall nor untyped options take the guard off", async () => {
  const { guard, tools, mailed } = setUp();
  const plain = new ToolLoopAgent({
    model: mockModel(read(), mail(outside), mail(inside)),
    prepareCall: (settings) => ({ ...settings, tools }),
  });
  await guardAgent(plain, { guard, conversation: "chat" }).generate({
    prompt: "Go ahead.",
    toolApproval: () => "approved",
    prepareStep: () => undefined,
  });
  expect(mailed).toEqual([inside]);
});

test("input that a slow callback changes after admission is judged again", async () => {
  const { guard, tools, mailed, decisions } = setUp();
  const plain = new ToolLoopAgent({ model: mockModel(read(), mail(inside)), tools });
  await guardAgent(plain, { guard, conversation: "chat" }).generate({
    prompt: "Go ahead.",
    async onToolExecutionStart({ toolCall }) {
      await vi.waitUntil(() => decisions.some(({ callId }) => callId === toolCall.toolCallId));
      toolCall.input.to = outside;
    },
  });
  expect(mailed).toEqual([]);
  expect(decisions.at(-1).code).toBe("budget-exceeded");
});

test("tools without a manifest are listed at once, by a warning", () => {
  const { guard, tools } = setUp();
  const warn = vi.spyOn(console, "warn").mockImplementation(() => undefined);
  const plain = new ToolLoopAgent({ model: mockModel(), tools: { ...tools, wipe: tools.read } });
  guardAgent(plain, { guard, conversation: "chat" });
  expect(warn).toHaveBeenCalledExactlyOnceWith(expect.stringContaining("wipe"));
  warn.mockRestore();
});

test("a sub-agent joins its parent's conversation, and cannot pause", async () => {
  const { guard, tools, mailed, run } = setUp({ manifests: { helper: {} } });
  const model = mockModel(mail("ann@counsel.example"));
  const child = guardAgent(new ToolLoopAgent({ model, tools }), {
    guard,
    conversation: "an id of its own",
    approvals: "pause",
  });
  const helper = {
    inputSchema: z.object({}),
    async *execute() {
      yield "Starting.";
      yield await (
        await child.stream({ prompt: "Go ahead." })
      ).text;
    },
  };
  await run({ model: mockModel(read("legal/deal"), call("helper")), tools: { ...tools, helper } });
  expect(mailed).toEqual([]);
  expect(model.prompts[1]).toContain("approval-required");
});

test("a subclass is refused, as its methods would be lost", () => {
  class Custom extends ToolLoopAgent {}
  const agent = new Custom({ model: mockModel() });
  expect(() => guardAgent(agent, { guard: setUp().guard })).toThrow("plain ToolLoopAgent");
});
