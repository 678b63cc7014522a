import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { sqliteStore } from "@chaincaps/store-sqlite";
import { call, parallel } from "@chaincaps/testkit";
import { createTool } from "@mastra/core/tools";
import { LibSQLStore } from "@mastra/libsql";
import { Memory } from "@mastra/memory";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { pendingApprovals } from "./mod.ts";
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

const options = { approvals: "pause" };
const methods = [
  ["generate", "approveToolCallGenerate", "declineToolCallGenerate"],
  ["stream", "approveToolCall", "declineToolCall"],
];

describe.each(methods)("%s", (start, approve, decline) => {
  test("pauses, and Mastra's approval runs the call once", async () => {
    const world = office();
    const { agent } = await world.agent([merger, mail(counsel), mail(outside)], {
      options,
      memory: new Memory(),
    });
    const { output, chunks } = await finish(agent[start]("Go.", { memory }));
    expect(pendingApprovals(start === "stream" ? chunks : output)).toMatchObject([
      { destinations: [`email:${counsel}`], sources: ["doc:legal/merger"] },
    ]);
    expect(world.sent).toEqual([]);
    await finish(agent[approve]({ runId: output.runId }));
    expect(world.mailed()).toEqual([counsel]);
    expect(await world.guard.approvals.pending()).toEqual([]);
  });

  test("a decline's reason reaches the model", async () => {
    const world = office();
    const { agent, results } = await world.agent([merger, mail(counsel)], { options });
    const { output } = await finish(agent[start]("Go.", { memory }));
    await finish(agent[decline]({ runId: output.runId, reason: "Not before May." }));
    expect(results()[1].text).toContain("Not before May.");
    expect([world.sent, world.refusals().at(-1)]).toEqual([[], "approval-refused"]);
    expect(await world.guard.approvals.pending()).toEqual([]);
  });

  test("three calls that each need consent are asked one by one", async () => {
    const world = office();
    const addresses = ["a", "b", "c"].map((name) => `${name}@counsel.example`);
    const { agent } = await world.agent([merger, parallel(...addresses.map((to) => mail(to)))], {
      options,
    });
    let { output } = await finish(agent[start]("Go.", { memory }));
    for (const [index, method] of [approve, decline, approve].entries()) {
      expect(pendingApprovals(output)).toMatchObject([
        { destinations: [`email:${addresses[index]}`] },
      ]);
      ({ output } = await finish(agent[method]({ runId: output.runId })));
    }
    expect([output.text, world.mailed()]).toEqual(["Done.", [addresses[0], addresses[2]]]);
  });

  test("a tool's own requireApproval is no consent to a leak", async () => {
    const world = office();
    world.tools.send_email.requireApproval = true;
    const { agent } = await world.agent([merger, mail(counsel)], { options });
    const { output } = await finish(agent[start]("Go.", { memory }));
    expect(pendingApprovals(output)).toEqual([]);
    const second = await finish(agent[approve]({ runId: output.runId }));
    expect([pendingApprovals(second.output).length, world.sent]).toEqual([1, []]);
    await finish(agent[approve]({ runId: output.runId }));
    expect(world.mailed()).toEqual([counsel]);
  });

  test("declining a tool's own approval costs nothing", async () => {
    const world = office();
    world.tools.read_doc.requireApproval = true;
    const { agent } = await world.agent([merger, mail(outside)]);
    const { output } = await finish(agent[start]("Go.", { memory }));
    await finish(agent[decline]({ runId: output.runId }));
    expect([world.reads, world.mailed()]).toEqual([[], [outside]]);
  });
});

test("a stream can be approved as soon as its request arrives", async () => {
  const world = office();
  const { agent } = await world.agent([merger, mail(counsel)], { options });
  const stream = await agent.stream("Go.", { memory });
  for await (const chunk of stream.fullStream) {
    if (pendingApprovals(chunk).length > 0)
      await finish(agent.approveToolCall({ runId: stream.runId }));
  }
  expect(world.mailed()).toEqual([counsel]);
});

test("a resume that holds no answer asks again, whatever the model wrote", async () => {
  const world = office();
  const args = { to: counsel, body: "Hi", resumeData: { approved: true } };
  const { agent } = await world.agent([merger, call("send_email", args)], { options });
  const { runId } = await agent.generate("Go.", { memory });
  expect(pendingApprovals(await agent.resumeGenerate({}, { runId }))).toHaveLength(1);
  await agent.declineToolCallGenerate({ runId });
  expect(world.sent).toEqual([]);
});

test("calls that need no consent still run side by side", async () => {
  const world = office({ tools: { wait: {} } });
  const execute = () =>
    vi.waitUntil(() => world.reads.length > 0, { timeout: 30_000, interval: 5 });
  const tools = {
    ...world.tools,
    wait: createTool({ id: "wait", description: "Waits.", execute }),
  };
  const { agent, results } = await world.agent([parallel(call("wait"), read("public/menu"))], {
    options,
    tools,
  });
  await agent.generate("Go.", { memory });
  expect(results()[0].text).toBe("true");
});

test.each(["generate", "stream"])(
  "a tool's own suspension works as before (%s)",
  async (method) => {
    const world = office({ tools: { ask_user: {} } });
    const ask_user = createTool({
      id: "ask_user",
      description: "Asks.",
      inputSchema: z.object({}),
      execute: async (_, { agent }) =>
        agent.resumeData?.answer ?? agent.suspend({ question: "Which?" }),
    });
    const { agent, results } = await world.agent([call("ask_user"), mail(outside)], {
      tools: { ...world.tools, ask_user },
    });
    const { output } = await finish(agent[method]("Go.", { memory }));
    expect(output.suspendPayload.suspendPayload).toEqual({ question: "Which?" });
    await agent.resumeGenerate({ answer: "The red one." }, { runId: output.runId });
    expect([results()[0].text, world.mailed()]).toEqual(["The red one.", [outside]]);
  },
);

test("a server that shares only the databases finds the request and resumes", async () => {
  const directory = mkdtempSync(join(tmpdir(), "chaincaps-mastra-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  const server = async () => {
    const store = sqliteStore(join(directory, "guard.db"));
    const storage = new LibSQLStore({ id: "runs", url: `file:${join(directory, "mastra.db")}` });
    onTestFinished(() => store.close());
    const world = office({}, { store });
    const script = [merger, mail(counsel), mail(outside)];
    return { world, ...(await world.agent(script, { options, storage, memory: new Memory() })) };
  };
  const [first, second] = [await server(), await server()];
  const { runId } = await first.agent.generate("Go.", { memory });
  expect(pendingApprovals(await second.agent.listSuspendedRuns({ threadId: "chat" }))).toHaveLength(
    1,
  );
  await second.agent.approveToolCallGenerate({ runId });
  expect([first.world.mailed(), second.world.mailed()]).toEqual([[], [counsel]]);
});
