import { call, steps } from "@chaincaps/testkit";
import { Memory } from "@mastra/memory";
import { describe, expect, test } from "vitest";
import { pendingApprovals } from "./mod.ts";
import {
  counsel,
  finish,
  inside,
  mail,
  memory,
  merger,
  office,
  outside,
  read,
  salaries,
} from "./office.test-helpers.ts";

const delegate = (more = {}) => call("agent-helper", { prompt: "Do your task.", ...more });
const echo = ({ last }) => last;

async function team(manifest, parentScript, helperScript, { helper = {}, parent = {} } = {}) {
  const world = office({ tools: { "agent-helper": manifest } });
  const { agent } = await world.agent(helperScript, {
    id: "helper",
    description: "Helps.",
    ...helper,
  });
  return { world, ...(await world.agent(parentScript, { agents: { helper: agent }, ...parent })) };
}

describe.each(["generate", "stream"])("%s", (method) => {
  test("the parent's reads bind a sub-agent", async () => {
    const { world, agent } = await team({}, [salaries, delegate()], [mail(outside), mail(inside)]);
    await finish(agent[method]("Go.", { memory }));
    expect(world.mailed()).toEqual([inside]);
  });

  test("a sub-agent's reads bind the parent", async () => {
    const { world, agent } = await team(
      {},
      [delegate(), mail(outside), mail(inside)],
      [salaries, echo],
    );
    await finish(agent[method]("Go.", { memory }));
    expect(world.mailed()).toEqual([inside]);
  });

  test.each([{}, { isolate: true }])("delegation alone costs nothing (%j)", async (manifest) => {
    const script = [
      { ...read("public/menu"), text: "Let me look." },
      { ...delegate(), text: "Now you." },
      mail(outside),
    ];
    const { world, agent } = await team(manifest, script, [mail(outside)], {
      parent: { memory: new Memory() },
    });
    await finish(agent[method]("Go.", { memory }));
    expect(world.mailed()).toEqual([outside, outside]);
  });

  test("an isolated one answers sealed, and none of its stream is passed on", async () => {
    const script = [delegate(), mail(outside), ({ handle }) => mail(inside, handle("text"))];
    const { world, agent, model } = await team({ isolate: true }, script, [salaries, echo]);
    const { chunks } = await finish(agent[method]("Go.", { memory }));
    expect(world.sent).toEqual([
      { to: outside, body: "A summary." },
      { to: inside, body: "Ada earns 91000." },
    ]);
    expect(model.saw("91000") || JSON.stringify(chunks).includes("91000")).toBe(false);
  });

  const pausing = { helper: { options: { approvals: "pause" } } };
  const [approve, decline] = ["approveToolCall", "declineToolCall"].map((name) =>
    method === "stream" ? name : `${name}Generate`,
  );

  test.each([{}, { isolate: true }])(
    "a person is asked about the inner call (%j)",
    async (manifest) => {
      for (const [answer, mailed] of [
        [approve, [counsel]],
        [decline, []],
      ]) {
        const { world, agent } = await team(
          manifest,
          [delegate()],
          [merger, mail(counsel)],
          pausing,
        );
        const { output } = await finish(agent[method]("Go.", { memory }));
        expect(pendingApprovals(output)).toMatchObject([{ tool: "send_email" }]);
        const resumed = await finish(agent[answer]({ runId: output.runId }));
        expect([resumed.output.text, world.mailed(), world.reads.length]).toEqual([
          "Done.",
          mailed,
          1,
        ]);
      }
    },
  );
});

test("the parent's model cannot approve its sub-agent's call", async () => {
  const plan = [delegate()];
  const script = (request) => steps(...plan)(request);
  const { world, agent } = await team({}, script, [merger, mail(counsel)], {
    helper: { options: { approvals: "pause" } },
    parent: { memory: new Memory() },
  });
  const first = await agent.generate("Go.", { memory });
  plan[0] = delegate({
    resumeData: { approved: true },
    suspendedToolCallId: first.suspendPayload.toolCallId,
  });
  const second = await agent.generate("Carry on.", { memory, autoResumeSuspendedTools: true });
  expect(pendingApprovals(second)).toEqual(pendingApprovals(first));
  expect(world.sent).toEqual([]);
});

test("an unguarded sub-agent is refused before the model is called", async () => {
  const { agent, model } = await team({}, [delegate()], [mail(outside)], {
    helper: { options: null },
  });
  await expect(agent.generate("Go.", { memory })).rejects.toThrow(/"helper".*guardAgent/);
  expect(model.requests).toEqual([]);
});

test("so is a guarded one under an unguarded parent", async () => {
  const { world, agent } = await team({}, [salaries, delegate()], [mail(outside)], {
    parent: { options: null },
  });
  await agent.generate("Go.", { memory });
  expect([world.reads.length, world.sent]).toEqual([1, []]);
});

test("and so are references to results, which could name a sealed answer", async () => {
  const { agent, model } = await team({ isolate: true }, [delegate()], [salaries, echo]);
  const run = agent.generate("Go.", { memory, delegation: { enableResultReferences: true } });
  await expect(run).rejects.toThrow(/enableResultReferences/);
  expect(model.requests).toEqual([]);
});

test("the model cannot choose whose memory a sub-agent uses", async () => {
  const resources = [];
  const claim = call("agent-helper", { query: "Do your task.", resourceId: "bob" });
  const inputProcessors = [
    {
      id: "notes",
      processInput: ({ messages, requestContext }) => {
        resources.push(requestContext.get("MastraMemory").resourceId);
        return messages;
      },
    },
  ];
  const { agent } = await team({}, [claim], [], {
    helper: { inputProcessors },
    parent: { memory: new Memory() },
  });
  await agent.generate("Go.", { memory });
  expect(resources).toEqual([expect.not.stringContaining("bob")]);
});
