import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { call, turns } from "@chaincaps/testkit";
import { InMemoryStore } from "@mastra/core/storage";
import { LibSQLVector } from "@mastra/libsql";
import { Memory } from "@mastra/memory";
import { describe, expect, onTestFinished, test } from "vitest";
import { memoryReach } from "./memory.ts";
import { finish, inside, mail, office, outside, read, salaries } from "./office.test-helpers.ts";

const at = (thread, resource = "ada") => ({ memory: { thread, resource } });
const remember = (text) => call("updateWorkingMemory", { memory: text });
const script = turns({
  Read: [salaries, "Pay is 91000."],
  Menu: [{ ...read("public/menu"), text: "One moment." }, remember("Likes soup.")],
  Note: [salaries, remember("Pay is 91000.")],
  Mail: [mail(outside), mail(inside)],
});

test.each(["generate", "stream"])(
  "a thread's stored history counts as ours (%s)",
  async (method) => {
    const world = office();
    const { agent, model } = await world.agent(script, { memory: new Memory() });
    for (const text of ["Menu", "Mail", "Read", "Mail"])
      await finish(agent[method](text, at("one")));
    expect(model.requests.at(-1).messages.filter(({ role }) => role === "user")).toHaveLength(4);
    expect(world.mailed()).toEqual([outside, inside, inside]);
  },
);

describe("working memory", () => {
  const working = (more) => ({
    memory: new Memory({ options: { workingMemory: { enabled: true, ...more } } }),
  });
  const mayRemember = { "doc:hr/**": ["display", "email:*@corp.example", "memory:*"] };

  test("carries its label to the resource's other threads, and to no other resource", async () => {
    const world = office({ sources: mayRemember, tools: { updateWorkingMemory: {} } });
    const { agent, model } = await world.agent(script, working());
    await agent.generate("Note", at("one"));
    await agent.generate("Mail", at("two"));
    expect(JSON.stringify(model.requests.at(-1))).toContain("91000");
    expect(world.mailed()).toEqual([inside]);
    await agent.generate("Mail", at("three", "Ada"));
    expect(world.mailed()).toEqual([inside, outside, inside]);
  });

  test("a denial that it causes does not advise a new thread", async () => {
    const world = office({ sources: mayRemember });
    const { agent, model } = await world.agent(script, working());
    const told = async (thread, resource) => {
      await agent.generate("Mail", at(thread, resource));
      return JSON.stringify(model.requests.at(-1));
    };
    await agent.generate("Read", at("own", "bo"));
    expect(await told("own", "bo")).toContain("start a new conversation");
    await agent.generate("Note", at("one"));
    const fromMemory = await told("two");
    expect(fromMemory).toContain("forget its label");
    expect(fromMemory).not.toContain("start a new conversation");

    await world.guard.forget("memory:mastra/ada/working");
    await told("three");
    expect(world.mailed().slice(-2)).toEqual([outside, inside]);
  });

  test("takes nothing that the budget keeps out of it", async () => {
    const world = office();
    const { agent, model } = await world.agent(script, working());
    await agent.generate("Menu", at("one"));
    await agent.generate("Note", at("two"));
    expect(world.refusals()).toEqual(["budget-exceeded"]);
    await agent.generate("Mail", at("three"));
    const prompt = JSON.stringify(model.requests.at(-1));
    expect([prompt.includes("Likes soup."), prompt.includes("91000")]).toEqual([true, false]);
    expect(world.mailed()).toEqual([outside, inside]);
  });

  test("of one thread needs no permission", async () => {
    const world = office();
    const { agent } = await world.agent(script, working({ scope: "thread" }));
    await agent.generate("Note", at("one"));
    await agent.generate("Mail", at("two"));
    expect([world.refusals(), world.mailed()]).toEqual([[], [outside, inside]]);
  });
});

describe("semantic recall", () => {
  function recalling(storage) {
    const directory = mkdtempSync(join(tmpdir(), "chaincaps-recall-"));
    onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
    const vector = new LibSQLVector({
      id: "vectors",
      url: `file:${join(directory, "vectors.db")}`,
    });
    // Scripted: every text is as near to the query as any other.
    const embedder = {
      ...{
        specificationVersion: "v2",
        provider: "scripted",
        modelId: "scripted",
        maxEmbeddingsPerCall: 99,
      },
      doEmbed: async ({ values }) => ({ embeddings: values.map(() => [1, 0, 0]) }),
    };
    return (scope) => ({
      storage,
      memory: new Memory({
        storage,
        vector,
        embedder,
        options: { semanticRecall: { topK: 20, messageRange: 2, scope } },
      }),
    });
  }

  test("carries the budget to the resource's other threads, and to no other resource", async () => {
    const world = office();
    const { agent, model } = await world.agent(script, recalling(new InMemoryStore())());
    await agent.generate("Read", at("one"));
    await agent.generate("Mail", at("two"));
    expect(JSON.stringify(model.requests.at(-1))).toContain("91000");
    expect(world.mailed()).toEqual([inside]);
    await agent.generate("Mail", at("three", "bob"));
    expect(world.mailed()).toEqual([inside, outside, inside]);
  });

  test.each([12, 1])(
    "takes on what another agent saved, in a run of %i steps",
    async (maxSteps) => {
      const world = office();
      const storage = new InMemoryStore();
      const withScope = recalling(storage);
      const writer = await world.agent(
        turns({ Read: [salaries], Mail: [mail(outside)] }),
        withScope("thread"),
      );
      await writer.agent.generate("Read", { ...at("one"), maxSteps });
      const { agent } = await world.agent(script, withScope("resource"));
      await agent.generate("Mail", at("two"));
      expect(world.mailed()).toEqual([inside]);
    },
  );

  test("lets the user name a destination after the read", async () => {
    const world = office({ sources: { "doc:hr/**": ["display", "email:$named"] } });
    const config = recalling(new InMemoryStore())();
    await (await world.agent(script, config)).agent.generate("Read", at("one"));
    const { agent } = await world.agent([mail(outside), mail(inside)], config);
    await agent.generate(`Send it to ${inside}.`, at("one"));
    expect(world.mailed()).toEqual([inside]);
  });

  test("binds a sub-agent that inherits it, and blocks none of its work", async () => {
    const world = office({ tools: { "agent-helper": {} } });
    const { agent: helper } = await world.agent([mail(outside), mail(inside)], { id: "helper" });
    const { agent } = await world.agent([salaries, call("agent-helper", { prompt: "Mail." })], {
      ...recalling(new InMemoryStore())(),
      agents: { helper },
    });
    await agent.generate("Go.", at("one"));
    expect(world.mailed()).toEqual([inside]);
  });

  test("is refused under a budget for each thread", async () => {
    const options = { conversation: ({ threadId }) => threadId };
    const { agent, model } = await office().agent(script, {
      ...recalling(new InMemoryStore())(),
      options,
    });
    await expect(agent.generate("Read", at("one"))).rejects.toThrow(/share one budget/);
    expect(model.requests).toEqual([]);
  });

  test("within a thread leaves the others free", async () => {
    const world = office();
    const { agent } = await world.agent(script, recalling(new InMemoryStore())("thread"));
    await agent.generate("Read", at("one"));
    await agent.generate("Mail", at("two"));
    expect(world.mailed()).toEqual([outside, inside]);
  });
});

test.each([
  [{ observationalMemory: true }, false],
  [{ observationalMemory: { scope: "resource" } }, true],
  [{ observationalMemory: { retrieval: true } }, true],
  [{ observationalMemory: { retrieval: { scope: "thread" } } }, false],
  [{ observationalMemory: true, workingMemory: { enabled: true } }, true],
  [{ observationalMemory: { enabled: false, scope: "resource" } }, false],
])("whether %j carries messages between threads", (options, crosses) => {
  const config = new Memory().getMergedThreadConfig(options);
  expect(memoryReach(config, []).messages).toBe(crosses);
});
