import { call } from "@chaincaps/testkit";
import { createCodeMode } from "@mastra/core/tools";
import { expect, test } from "vitest";
import { guardTools } from "./mod.ts";
import { inside, mail, memory, office, outside, salaries } from "./office.test-helpers.ts";

test("tools that the application calls share the given conversation", async () => {
  const world = office();
  const { read_doc, send_email } = guardTools(world.tools, {
    guard: world.guard,
    conversation: "job",
  });
  const body = await read_doc.execute({ name: "hr/salaries" });
  await expect(send_email.execute({ to: outside, body })).rejects.toMatchObject({
    code: "budget-exceeded",
  });
  expect(await send_email.execute({ to: inside, body })).toBe("Sent.");
  expect(await send_email.execute({ to: 7 })).toMatchObject({ error: true });
  expect(world.mailed()).toEqual([inside]);
});

test("with no conversation, nothing runs", async () => {
  const world = office();
  const { read_doc } = guardTools(world.tools, { guard: world.guard });
  await expect(read_doc.execute({ name: "public/menu" })).rejects.toMatchObject({
    code: "missing-conversation",
  });
  expect(world.reads).toEqual([]);
});

test("an unguarded agent cannot use them", async () => {
  const world = office();
  const tools = guardTools(world.tools, { guard: world.guard, conversation: "job" });
  const { agent, results } = await world.agent([salaries], { tools, options: null });
  await agent.generate("Go.");
  expect([results()[0].text, world.reads]).toEqual([expect.stringContaining("guardAgent"), []]);
});

test("a code-mode program's calls join the agent's budget", async () => {
  const world = office({ tools: { execute_typescript: {} } });
  // Plays the program in this process, so that the test needs no sandbox.
  const transport = {
    requiresSandbox: false,
    async run({ dispatch }) {
      const body = await dispatch("read_doc", { name: "hr/salaries" });
      await Promise.allSettled([outside, inside].map((to) => dispatch("send_email", { to, body })));
      return { success: true, result: body, logs: [] };
    },
  };
  const { tool } = createCodeMode(
    { tools: guardTools(world.tools, { guard: world.guard }) },
    transport,
  );
  const { agent } = await world.agent([call(tool.id, { code: "" }), mail(outside)], {
    tools: { ...world.tools, [tool.id]: tool },
  });
  await agent.generate("Go.", { memory });
  expect([world.mailed(), world.refusals()]).toEqual([
    [inside],
    ["budget-exceeded", "budget-exceeded"],
  ]);
});
