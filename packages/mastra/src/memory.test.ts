import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { call, turns } from "@chaincaps/testkit";
import { InMemoryStore } from "@mastra/core/storage";
import { LibSQLVector } from "@mastra/libsql";
import { Memory } from "@mastra/memory";
import { describe, expect, onTestFinished, test } from "vitest";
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

  test("within a thread leaves the others free", async () => {
    const world = office();
    const { agent } = await world.agent(script, recalling(new InMemoryStore())("thread"));
    await agent.generate("Read", at("one"));
    await agent.generate("Mail", at("two"));
    expect(world.mailed()).toEqual([outside, inside]);
  });
});
