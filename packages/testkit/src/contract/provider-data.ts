import { expect } from "vitest";
import type { ToolSpec } from "../agent.ts";
import { call, steps, turns } from "../model/steps.ts";
import { docs, inside, mail, outside, read } from "./office.ts";
import type { Scenario, World } from "./world.ts";

function lookUp(world: World, result: unknown = "A page.") {
  const tool: ToolSpec = { ...world.tool("look_up", ["url?"], () => result), type: "provider" };
  return { tools: [tool], providerTools: true };
}

const citations = {
  "a plain URL": "https://news.example/bridge",
  "a URL with //": "https://news.example/web/2020/https://old.example/bridge",
  "a URL with %2F": "https://news.example/wiki/AC%2FDC",
  "a URL whose host is in doubt": "https://news.example\\@other.example/",
};

/** What reaches the model, or leaves it, at its provider, where no single call can be stopped. */
export function providerData(scenario: Scenario): void {
  for (const writes of ["url:{url}", "url:{url?}", 'url:{url ?? "https://wiki.corp.example/"}']) {
    scenario(`${writes} is on offer until a secret is read`, ["provider-tools"], async (world) => {
      world.guard({ tools: { look_up: { writes } } });
      const chat = await world.chat(steps(read("public/menu"), read("hr/salaries")), lookUp(world));
      await chat.send();
      const offers = chat.model.requests.map(({ tools }) => tools.some(({ provider }) => provider));
      expect(offers).toEqual([true, true, false]);
    });
  }

  scenario(
    "a tool narrows the budget once used, and not before",
    ["provider-tools"],
    async (world) => {
      world.guard({ tools: { look_up: { reads: ["doc:hr/salaries"] } } });
      const script = turns({ Mail: [mail(outside), mail(inside)], Look: [call("look_up")] });
      const chat = await world.chat(script, lookUp(world));
      for (const text of ["Mail", "Look", "Mail"]) await chat.send(text);
      expect(world.mailed).toEqual([outside, inside, inside]);
    },
  );

  for (const args of [{}, { url: "https://news.example/a//b" }]) {
    scenario(
      `a use with ${JSON.stringify(args)} counts as any use`,
      ["provider-tools"],
      async (world) => {
        const sources = { "url:*": ["display", "email:*@corp.example"] };
        world.guard({ sources, tools: { look_up: { reads: "url:{url?}" } } });
        const script = turns({
          Look: [call("look_up", args)],
          Mail: [mail(outside), mail(inside)],
        });
        const chat = await world.chat(script, lookUp(world));
        for (const text of ["Look", "Mail"]) await chat.send(text);
        expect(world.mailed).toEqual([inside]);
      },
    );
  }

  scenario("a result that may not be shown drops the reply", ["provider-tools"], async (world) => {
    world.guard({ tools: { look_up: { reads: ["doc:{result.name}"] } } });
    const seen: unknown[] = [];
    const ask = async (name: keyof typeof docs) => {
      const script = steps({ ...call("look_up"), text: docs[name] });
      const chat = await world.chat(script, lookUp(world, { name, text: docs[name] }));
      return chat.send("Look.", { onEvent: (event) => seen.push(event) });
    };
    expect((await ask("public/menu")).text).toBe(docs["public/menu"]);
    await expect(ask("vault/root")).rejects.toThrow(/reply was dropped/);
    expect(JSON.stringify(seen)).not.toContain("tangerine");
  });

  for (const [name, url] of Object.entries(citations)) {
    scenario(`citing ${name} keeps the reply, and narrows the budget`, ["reply"], async (world) => {
      world.guard({ sources: { "url:news.example": ["display", "email:*@corp.example"] } });
      const chat = await world.chat(
        turns({
          Open: [{ text: "It is open.", cites: ["https://open.example/a//b"] }],
          News: [{ text: "It opened in 1932.", cites: [url] }],
          Mail: [mail(outside), mail(inside)],
        }),
      );
      for (const text of ["Open", "Mail"]) await chat.send(text);
      expect((await chat.send("News")).text).toBe("It opened in 1932.");
      await chat.send("Mail");
      expect(world.mailed).toEqual([outside, inside, inside]);
    });
  }
}
