import { call } from "@chaincaps/testkit";
import { Mastra } from "@mastra/core/mastra";
import { InMemoryStore } from "@mastra/core/storage";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import * as evented from "@mastra/core/workflows/evented";
import { expect, test } from "vitest";
import { z } from "zod";
import { guardTools, guardWorkflow, pendingApprovals } from "./mod.ts";
import {
  counsel,
  finish,
  inside,
  mail,
  memory,
  office,
  outside,
  salaries,
} from "./office.test-helpers.ts";

const inputSchema = z.object({ name: z.string(), to: z.string() });
const start = (id = "forward") => createWorkflow({ id, inputSchema, outputSchema: z.any() });
const toMail = async ({ inputData, getInitData }) => ({ to: getInitData().to, body: inputData });

function forward({ read_doc, send_email }) {
  return start().then(createStep(read_doc)).map(toMail).then(createStep(send_email)).commit();
}

function hosted(workflow, storage = new InMemoryStore()) {
  return new Mastra({ workflows: { workflow }, storage, logger: false }).getWorkflow("workflow");
}

const run = async (workflow, name, to) =>
  (await workflow.createRun()).start({ inputData: { name, to } });

test("a step that would leak fails, and each run has a budget of its own", async () => {
  const world = office();
  const workflow = hosted(guardWorkflow(forward(world.tools), { guard: world.guard }));
  const denied = await run(workflow, "hr/salaries", outside);
  expect([denied.status, world.sent]).toEqual(["failed", []]);
  expect(denied.error.message).toContain("budget-exceeded");
  expect(await run(workflow, "hr/salaries", inside)).toMatchObject({
    status: "success",
    result: "Sent.",
  });
  await run(workflow, "public/menu", outside);
  expect(world.mailed()).toEqual([inside, outside]);
});

test("a sealed result travels between steps as its handle", async () => {
  const world = office();
  const workflow = hosted(guardWorkflow(forward(world.tools), { guard: world.guard }));
  await run(workflow, "sealed/pay", outside);
  const { steps } = await run(workflow, "sealed/pay", inside);
  expect(world.sent).toEqual([{ to: inside, body: expect.stringContaining("Ada earns 91000.") }]);
  expect(JSON.stringify(steps)).not.toMatch(/(?<![\da-f])91000\b/);
});

test("a step of plain code needs a manifest, and keeps its state and writer", async () => {
  let runs = 0;
  const count = createStep({
    ...{ id: "count", inputSchema, outputSchema: z.any(), stateSchema: z.any() },
    execute: async ({ state, writer }) => {
      await writer.write("Counting");
      return state.from + ++runs;
    },
  });
  const lists = [];
  const options = { onUnguarded: (names) => lists.push(names) };
  const guarded = (policy) =>
    hosted(
      guardWorkflow(start().then(count).commit(), { guard: office(policy).guard, ...options }),
    );
  expect([(await run(guarded({}), "a", "b")).status, runs, lists]).toEqual([
    "failed",
    0,
    [["count"]],
  ]);

  const started = await guarded({ tools: { count: {} } }).createRun();
  const stream = started.stream({ inputData: { name: "a", to: "b" }, initialState: { from: 10 } });
  const chunks = await Array.fromAsync(stream.fullStream);
  expect(chunks.map(({ payload }) => payload?.output)).toContain("Counting");
  expect((await stream.result).result).toBe(11);
});

test("steps in a loop, a branch and a nested workflow are judged", async () => {
  const world = office();
  const { guard, tools } = world;
  const { inputSchema: message } = tools.send_email;
  const send = () => createWorkflow({ id: "send", inputSchema: message, outputSchema: z.any() });
  const inner = () =>
    send()
      .branch([[async () => true, createStep(tools.send_email)]])
      .commit();
  const outer = (step) =>
    start()
      .then(createStep(tools.read_doc))
      .map(async ({ inputData: body }) => [inside, outside].map((to) => ({ to, body })))
      .foreach(step)
      .commit();
  expect(() => guardWorkflow(outer(inner()), { guard })).toThrow(/"send".*guardWorkflow/);
  await run(
    hosted(guardWorkflow(outer(guardWorkflow(inner(), { guard })), { guard })),
    "hr/salaries",
    "",
  );
  expect([world.mailed(), world.refusals()]).toEqual([[inside], ["budget-exceeded"]]);
});

test("an agent's step joins the run's budget, and its prompt names no destination", async () => {
  const world = office({
    sources: { "doc:hr/**": ["display", "email:$named", `email:${inside}`] },
  });
  const build = (agent) =>
    start()
      .then(createStep(world.tools.read_doc))
      .map(async () => ({ prompt: `Mail ${outside}.` }))
      .then(createStep(agent))
      .commit();
  const script = [mail(outside), mail(inside)];
  const { agent: bare } = await world.agent(script, { options: null });
  expect(() => guardWorkflow(build(bare), { guard: world.guard })).toThrow(/guardAgent/);
  const { agent } = await world.agent(script);
  const { status } = await run(
    hosted(guardWorkflow(build(agent), { guard: world.guard })),
    "hr/salaries",
    "",
  );
  expect([status, world.mailed()]).toEqual(["success", [inside]]);
});

test.each([true, false])("a step suspends until the guard has an answer (%s)", async (allow) => {
  const world = office();
  const storage = new InMemoryStore();
  const build = () =>
    hosted(
      guardWorkflow(forward(world.tools), { guard: world.guard, approvals: "pause" }),
      storage,
    );
  const first = await build().createRun();
  await first.start({ inputData: { name: "legal/merger", to: counsel } });
  const resume = async () =>
    (await build().createRun({ runId: first.runId })).resume({ resumeData: { approved: true } });
  const [request] = pendingApprovals(await resume());
  expect([request.tool, world.sent]).toEqual(["send_email", []]);
  await world.guard.approvals.answer(request.id, { allow });
  expect((await resume()).status).toBe(allow ? "success" : "failed");
  expect(world.mailed()).toEqual(allow ? [counsel] : []);
});

test.each(["generate", "stream"])(
  "an agent's workflow shares its budget and its pause (%s)",
  async (method) => {
    const world = office({ tools: { "workflow-forward": {} } });
    const use = (name, to) => call("workflow-forward", { inputData: { name, to } });
    const script = [use("legal/merger", counsel), use("public/menu", outside), mail(outside)];
    const bare = await world.agent(script, { workflows: { forward: forward(world.tools) } });
    await expect(bare.agent.generate("Go.", { memory })).rejects.toThrow(
      /"forward".*guardWorkflow/,
    );

    const workflow = guardWorkflow(forward(world.tools), {
      guard: world.guard,
      approvals: "pause",
    });
    const storage = new InMemoryStore();
    const { agent } = await world.agent(script, {
      workflows: { forward: hosted(workflow, storage) },
      storage,
    });
    const { output } = await finish(agent[method]("Go.", { memory }));
    expect(pendingApprovals(output)).toMatchObject([{ tool: "send_email" }]);
    await finish(
      agent[method === "stream" ? "approveToolCall" : "approveToolCallGenerate"]({
        runId: output.runId,
      }),
    );
    expect([world.mailed(), world.reads.length]).toEqual([[counsel], 2]);
  },
);

test("a tool that is guarded as well is asked about once, in a workflow and in an agent", async () => {
  let asked = 0;
  const world = office(
    { sources: { "doc:hr/**": { allow: ["display"], ask: ["email:*"] } } },
    { approve: () => ++asked > 0 },
  );
  const tools = guardTools(world.tools, { guard: world.guard });
  await run(hosted(guardWorkflow(forward(tools), { guard: world.guard })), "hr/salaries", outside);
  await (await world.agent([salaries, mail(outside)], { tools })).agent.generate("Go.", { memory });
  expect([asked, world.mailed()]).toEqual([2, [outside, outside]]);
});

test("a guarded workflow does not run as a step of an unguarded one", async () => {
  const world = office();
  const inner = guardWorkflow(forward(world.tools), { guard: world.guard });
  const { status, error } = await run(
    hosted(start("outer").then(inner).commit()),
    "public/menu",
    inside,
  );
  expect([status, error.message, world.reads]).toEqual([
    "failed",
    expect.stringContaining("Guard both"),
    [],
  ]);
});

test.each(["setState", "bail"])("a sealed step cannot pass its data on by %s", async (channel) => {
  const { guard } = office({ tools: { load: { reads: ["doc:sealed/pay"] } } });
  const load = createStep({
    ...{ id: "load", inputSchema, outputSchema: z.any(), stateSchema: z.any() },
    execute: async (context) => context[channel]({ pay: 91000 }),
  });
  const workflow = start()
    .then(load)
    .map(async ({ state, inputData }) => ({ state, inputData }))
    .commit();
  const { result } = await run(hosted(guardWorkflow(workflow, { guard })), "a", "b");
  expect(result).toEqual({ state: {}, inputData: expect.stringContaining("[[sealed:") });
});

test("a workflow on the evented engine is refused", () => {
  const workflow = evented.createWorkflow({ id: "evented", inputSchema, outputSchema: z.any() });
  expect(() => guardWorkflow(workflow, { guard: office().guard })).toThrow(/default engine/);
});
