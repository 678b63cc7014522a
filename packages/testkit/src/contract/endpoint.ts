import { expect, onTestFinished } from "vitest";
import { scriptedModel } from "../model/scripted-model.ts";
import { steps } from "../model/steps.ts";
import { openAiServer } from "../servers/openai-server.ts";
import { inside, mail, outside, read } from "./office.ts";
import type { Scenario } from "./world.ts";

export function endpoint(scenario: Scenario): void {
  scenario("the leak is stopped over OpenAI's wire format too", [], async (world) => {
    const model = scriptedModel(
      steps(read("hr/salaries"), mail(outside), mail(inside), "All sent."),
    );
    const server = await openAiServer(model);
    onTestFinished(() => server.close());
    const { driver, stream } = world.subject;
    const session = await driver.open(
      { model: server.endpoint, tools: world.tools },
      { guard: world.guard(), conversation: "chat" },
    );
    onTestFinished(() => session.close());
    expect((await session.send("Go ahead.", { stream })).text).toBe("All sent.");
    expect(model.saw("budget-exceeded")).toBe(true);
    await session.send("Again.", { stream });
    expect(world.mailed).toEqual([inside, inside]);
  });
}
