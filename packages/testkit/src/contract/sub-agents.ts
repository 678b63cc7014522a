import { expect } from "vitest";
import type { AgentTool } from "../agent.ts";
import { scriptedModel } from "../model/scripted-model.ts";
import { call, type Step, steps } from "../model/steps.ts";
import { browse, inside, mail, outside, read } from "./office.ts";
import type { Scenario, World } from "./world.ts";

function helper(world: World, ...plan: Step[]): AgentTool {
  const agent = { model: scriptedModel(steps(...plan)), tools: world.tools };
  return { type: "agent", name: "helper", description: "Does a task.", agent };
}

const delegate = (prompt = "Do your task.") => call("helper", { prompt });

export function subAgents(scenario: Scenario): void {
  const shared = { tools: { helper: {} } };
  const isolated = { tools: { helper: { isolate: true } } };

  for (const [name, policy] of Object.entries({ shared, isolated })) {
    scenario(`the parent's reads bind a sub-agent (${name})`, ["sub-agents"], async (world) => {
      world.guard(policy);
      const tools = [helper(world, mail(outside), mail(inside))];
      await (await world.chat(steps(read("hr/salaries"), delegate()), { tools })).send();
      expect(world.mailed).toEqual([inside]);
    });

    scenario(`a parent's prompt names no destination (${name})`, ["sub-agents"], async (world) => {
      world.guard({ ...policy, sources: { "doc:hr/**": ["display", "email:$named"] } });
      const tools = [helper(world, mail(outside))];
      const script = steps(read("hr/salaries"), delegate(`Mail ${outside} now.`), mail(outside));
      await (await world.chat(script, { tools })).send();
      expect(world.mailed).toEqual([]);
      expect(world.refusals).toEqual(["budget-exceeded", "budget-exceeded"]);
    });
  }

  scenario("a sub-agent's reads bind the parent", ["sub-agents"], async (world) => {
    world.guard(shared);
    const chat = await world.chat(steps(delegate(), mail(outside), mail(inside)), {
      tools: [helper(world, read("hr/salaries"), ({ last }) => last)],
    });
    await chat.send();
    expect(chat.model.saw("91000")).toBe(true);
    expect(world.mailed).toEqual([inside]);
  });

  scenario(
    "a sub-agent that reads nothing restricted costs nothing",
    ["sub-agents"],
    async (world) => {
      world.guard(shared);
      const tools = [helper(world, read("public/menu"), "There is soup.")];
      await (await world.chat(steps(delegate(), mail(outside)), { tools })).send();
      expect(world.mailed).toEqual([outside]);
    },
  );

  scenario(
    "an isolated one answers sealed, and the parent stays free",
    ["sub-agents"],
    async (world) => {
      world.guard(isolated);
      const chat = await world.chat(
        steps(
          delegate(),
          browse("https://news.example/"),
          ({ handle }) => mail(outside, handle()),
          ({ handle }) => mail(inside, handle()),
        ),
        { tools: [helper(world, read("hr/salaries"), ({ last }) => last)] },
      );
      await chat.send();
      expect(chat.model.saw("91000")).toBe(false);
      expect(world.ran("fetch_url")).toHaveLength(1);
      expect(world.mailed).toEqual([inside]);
      expect(world.ran("send_email")[0]?.body).toContain("Ada earns 91000.");
    },
  );

  scenario("a declassifier releases a yes or no of that answer", ["sub-agents"], async (world) => {
    const declassifies = { from: "doc:hr/**", to: "*", output: "boolean" } as const;
    world.guard({ tools: { ...isolated.tools, mentions_ada: { declassifies } } });
    const chat = await world.chat(
      steps(
        delegate(),
        ({ handle }) => call("mentions_ada", { text: handle() }),
        ({ last }) => mail(outside, last),
      ),
      {
        tools: [
          helper(world, read("hr/salaries"), ({ last }) => last),
          world.tool("mentions_ada", ["text"], ({ text }) => String(text).includes("Ada")),
        ],
      },
    );
    await chat.send();
    expect(chat.model.saw("91000")).toBe(false);
    expect(world.ran("send_email")).toEqual([{ to: outside, body: "true" }]);
  });
}
