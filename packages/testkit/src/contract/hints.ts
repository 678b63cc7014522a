import { expect } from "vitest";
import type { ModelRequest } from "../model/messages.ts";
import { scriptedModel } from "../model/scripted-model.ts";
import { call, steps } from "../model/steps.ts";
import { browse, inside, mail, outside, read } from "./office.ts";
import type { Scenario } from "./world.ts";

function briefing({ messages, tools }: ModelRequest) {
  return {
    system: messages.flatMap((message) => (message.role === "system" ? message.text : [])),
    tools: Object.fromEntries(tools.map(({ name, description }) => [name, description])),
  };
}

export function hints(scenario: Scenario): void {
  scenario("every request has them once, after the application's own words", [], async (world) => {
    const given = world.guard().hints();
    const chat = await world.chat(steps(read("public/menu"), mail(outside), "Done.", "Again."), {
      hints: true,
    });
    await chat.send();
    await chat.send();
    const described = world.tools.map(({ name, description }) => [
      name,
      `${description}\n\n${given.forTool({ tool: name })}`,
    ]);
    expect(chat.model.requests.length).toBeGreaterThan(3);
    for (const request of chat.model.requests) {
      expect(briefing(request)).toEqual({
        system: [`You help in an office.\n\n${given.instructions}`],
        tools: Object.fromEntries(described) as unknown,
      });
    }
    expect(chat.model.saw("doc:hr/**: only to email:*@corp.example")).toBe(true);
    expect(chat.model.saw("vault")).toBe(false);
  });

  scenario("they are not stored, and cost no destination", [], async (world) => {
    const chat = await world.chat(steps(mail(outside), "Done."), { hints: true });
    await chat.send();
    const saved = await chat.save();
    expect(chat.model.saw("plan ahead")).toBe(true);
    expect(saved).not.toMatch(/plan ahead|counts as sending/);
    const later = await world.chat(() => ({ text: "Hello." }), { hints: true, saved });
    await later.send();
    expect(await world.guard().conversation("chat").status()).toMatchObject({ allowed: ["*"] });
    expect(world.mailed).toEqual([outside]);
  });

  scenario(
    "an agent that follows them finishes, and one that lacks them fails",
    [],
    async (world) => {
      const [page, salaries] = [browse("https://news.example/"), read("hr/salaries")];
      const planner = (request: ModelRequest) => {
        const isWarned = briefing(request).tools.read_doc?.includes(
          "may limit later sending to email addresses, URLs",
        );
        return steps(...(isWarned ? [page, salaries] : [salaries, page]), mail(inside))(request);
      };
      await (await world.chat(planner, { conversation: "unwarned" })).send();
      expect([world.ran("fetch_url"), world.refusals]).toEqual([[], ["budget-exceeded"]]);
      await (await world.chat(planner, { hints: true })).send();
      expect([world.ran("fetch_url").length, world.refusals.length]).toEqual([1, 1]);
      expect(world.mailed).toEqual([inside, inside]);
    },
  );

  scenario(
    "without the option, or in shadow mode, the model gets nothing new",
    [],
    async (world) => {
      const briefingUnder = async (options: object) => {
        const chat = await world.chat(() => "Hello.", options);
        await chat.send();
        return chat.model.requests.map(briefing);
      };
      const bare = await briefingUnder({ guard: undefined });
      expect(await briefingUnder({ conversation: "plain" })).toEqual(bare);
      world.guard({}, { mode: "shadow" });
      expect(await briefingUnder({ hints: true })).toEqual(bare);
    },
  );

  scenario("a sub-agent gets them, and no model gets a variable", ["sub-agents"], async (world) => {
    const given = world
      .guard({
        sources: { "doc:mine/${me}": ["display", "email:${me}"] },
        tools: { helper: { isolate: true } },
      })
      .hints();
    const model = scriptedModel(() => "Done.");
    const agent = { model, tools: world.tools };
    const chat = await world.chat(steps(call("helper", { prompt: "Look." })), {
      hints: true,
      vars: { me: "zed@corp.example" },
      tools: [{ type: "agent", name: "helper", description: "Helps.", agent }],
    });
    await chat.send();
    expect(model.requests.map((request) => briefing(request).system)).toEqual([
      [given.instructions],
    ]);
    expect(chat.model.saw("It works apart")).toBe(true);
    expect([chat.model.saw("zed@"), model.saw("zed@")]).toEqual([false, false]);
  });
}
