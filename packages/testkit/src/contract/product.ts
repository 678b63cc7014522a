import type { Wording } from "@chaincaps/core";
import { expect } from "vitest";
import { call, steps } from "../model/steps.ts";
import { inside, mail, outside, read } from "./office.ts";
import type { Scenario } from "./world.ts";

/** What a developer and their customers are told. */
export function product(scenario: Scenario): void {
  for (const [hole, runs] of [
    ["{ccs?}", false],
    ["{cc?}", true],
  ] as const) {
    scenario(`a tool with cc, under a manifest with ${hole}`, [], async (world) => {
      world.guard({ tools: { post: { writes: ["email:{to}", `email:${hole}`, "email:{via?}"] } } });
      const tools = [world.tool("post", ["to", "cc?"], () => "Sent.")];
      const warnings: string[] = [];
      const onWarning = (message: string) => warnings.push(message);
      const script = steps(call("post", { to: inside, cc: inside }));
      await (await world.chat(script, { tools, onWarning })).send();
      expect(world.ran("post")).toHaveLength(runs ? 1 : 0);
      expect(warnings.map((one) => /post.*ccs.*"cc"/.test(one))).toEqual(runs ? [] : [true]);
    });
  }

  scenario("an address that no template covers is warned of, once", [], async (world) => {
    world.guard({ tools: { post: { writes: "email:{to}" } } });
    const tools = [world.tool("post", ["to", "bcc?"], () => "Sent.")];
    const warnings: string[] = [];
    const onWarning = (message: string) => warnings.push(message);
    const chat = await world.chat(steps(call("post", { to: inside })), { tools, onWarning });
    await chat.send();
    expect(world.ran("post")).toHaveLength(1);
    expect(warnings).toEqual([expect.stringContaining('add "email:{bcc?}"')]);
  });

  scenario("the application words a denial", [], async (world) => {
    const wording: Wording = {
      denial: ({ destinations, reasons }) =>
        `Sorry: ${reasons[0]?.source?.origin ?? ""} stays away from ${destinations.join()}.`,
    };
    world.guard({}, { wording });
    const chat = await world.chat(steps(read("hr/salaries"), mail(outside)));
    await chat.send();
    const told = chat.results().at(-1)?.text;
    expect(told).toContain(`Sorry: doc:hr/salaries stays away from email:${outside}.`);
    expect(told).not.toContain("Rewording");
    expect(world.mailed).toEqual([]);
  });

  scenario("the application words an approval request", ["pause"], async (world) => {
    const sources = { "doc:hr/**": { allow: "display", ask: "email:*" } };
    const wording: Wording = {
      approval: ({ destinations }, { tool }) => `${tool}: ${destinations.join()}?`,
    };
    world.guard({ sources }, { wording });
    const chat = await world.chat(steps(read("hr/salaries"), mail(outside)), {
      approvals: "pause",
    });
    const { pending } = await chat.send();
    expect(pending.map(({ summary }) => summary)).toEqual([`send_email: email:${outside}?`]);
  });
}
