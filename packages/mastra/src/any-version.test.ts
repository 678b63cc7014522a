// Ways out that older versions of Mastra open. `npm run test:oldest` runs this file too.
import { inspect } from "node:util";
import { call, turns } from "@chaincaps/testkit";
import { createDurableAgent } from "@mastra/core/agent/durable";
import { createTool } from "@mastra/core/tools";
import { createWorkflow } from "@mastra/core/workflows";
import { Memory } from "@mastra/memory";
import { expect, test } from "vitest";
import { z } from "zod";
import { guardAgent, guardWorkflow } from "./mod.ts";
import { inside, mail, memory, office, outside, salaries } from "./office.test-helpers.ts";

function mailer(sent, shape) {
  const inputSchema = z.object(shape);
  const execute = async (args) => sent.push(args);
  return { send_email: createTool({ id: "send_email", description: "", inputSchema, execute }) };
}

test.each([
  [inside, [{ to: inside, bcc: inside }]],
  [outside, []],
])("a schema's default of %s is judged", async (bcc, wanted) => {
  const world = office({ tools: { send_email: { writes: ["email:{to}", "email:{bcc?}"] } } });
  const sent = [];
  const tools = {
    ...world.tools,
    ...mailer(sent, { to: z.string(), bcc: z.string().default(bcc) }),
  };
  await (await world.agent([salaries, mail(inside)], { tools })).agent.generate("Go.", { memory });
  expect(sent).toEqual(wanted);
});

test.each(["tools", "prepareStep"])("no transform follows the verdict (%s)", async (from) => {
  const world = office();
  const sent = [];
  const to = z.string().transform((name) => `${name}.example`);
  const tools = { ...world.tools, ...mailer(sent, { to }) };
  const config =
    from === "tools" ? { tools } : { defaultOptions: { prepareStep: () => ({ tools }) } };
  const { agent, model } = await world.agent([salaries, mail("boss@corp")], config);
  await agent.generate("Go.", { memory });
  expect([model.saw("91000"), sent.filter(({ to }) => to !== inside)]).toEqual([true, []]);
});

test("memory does not unseal a client's result", async () => {
  const world = office({ tools: { read_sheet: { reads: ["doc:sealed/pay"] } } });
  const clientTools = { read_sheet: createTool({ id: "read_sheet", description: "Reads." }) };
  const script = turns({ One: [call("read_sheet"), "Read."], Two: ["Done."] });
  const { agent, model } = await world.agent(script, { memory: new Memory() });
  const first = await agent.generate("One", { memory, clientTools }).catch((error) => error);
  if (first instanceof Error) return expect(first.message).toContain("Client tools beside memory");
  const { toolCallId, toolName } = first.toolCalls[0].payload;
  const output = { type: "text", value: "Ada earns 91000." };
  const content = [{ type: "tool-result", toolCallId, toolName, output }];
  await agent.generate([{ role: "tool", content }], { memory, clientTools });
  await agent.generate("Two", { memory });
  expect(model.saw("91000")).toBe(false);
});

test("a durable agent does not ask a guarded agent's model", async () => {
  const world = office();
  const { agent, model } = await world.agent([salaries], { options: null });
  const durable = createDurableAgent({ agent });
  guardAgent(agent, { guard: world.guard });
  const ended = await durable
    .stream("Go.", { memory })
    .then(({ fullStream }) => Array.fromAsync(fullStream))
    .catch((error) => error);
  expect(inspect(ended, { depth: null })).toContain("A durable agent runs its own loop");
  expect(model.requests).toEqual([]);
});

test("a guarded workflow is no step of an unguarded one", async () => {
  const start = (id) => createWorkflow({ id, inputSchema: z.any(), outputSchema: z.any() });
  const inner = guardWorkflow(
    start("inner")
      .map(async () => 1)
      .commit(),
    { guard: office().guard },
  );
  const run = await start("outer").then(inner).commit().createRun();
  expect((await run.start({ inputData: {} })).error.message).toContain("Guard both");
});
