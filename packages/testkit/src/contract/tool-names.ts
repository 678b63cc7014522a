import { expect } from "vitest";
import { call, type StepContext, turns } from "../model/steps.ts";
import { inside, mail, outside } from "./office.ts";
import type { Scenario } from "./world.ts";

/** Calls a tool by the name under which it is offered, as a framework may replace its dots. */
const callOffered =
  (name: string) =>
  ({ tools }: StepContext) =>
    call(tools.find((tool) => tool.name.replaceAll("_", ".") === name)?.name ?? name);

export function toolNames(scenario: Scenario): void {
  for (const [type, needs] of [
    ["function", []],
    ["client", ["client-tools"]],
    ["provider", ["provider-tools"]],
  ] as const) {
    scenario(
      `a dotted name finds its own manifest before a glob (${type})`,
      needs,
      async (world) => {
        world.guard({ tools: { "staff*": {}, "staff.pay": { reads: ["doc:hr/salaries"] } } });
        const names = ["staff.count", "staff.pay"];
        const tools = names.map((name) => ({ ...world.tool(name, [], () => "A figure."), type }));
        const script = turns({
          Count: [callOffered("staff.count")],
          Pay: [callOffered("staff.pay")],
          Mail: [mail(outside), mail(inside)],
        });
        const chat = await world.chat(script, { tools, providerTools: true });
        for (const text of ["Count", "Mail", "Pay", "Mail"]) await chat.send(text);
        expect(names.map((name) => world.ran(name).length)).toEqual([1, 1]);
        expect(world.mailed).toEqual([outside, inside, inside]);
      },
    );

    scenario(`a result under a repeated call id is labelled (${type})`, needs, async (world) => {
      // A provider's tool is offered only if all that it could read may be shown.
      world.guard({
        tools: { open_doc: { reads: ["doc:{name}"] } },
        sources: { "doc:vault/**": "*" },
      });
      const tool = world.tool("open_doc", ["name"], ({ name }) => world.docs[String(name)]);
      const open = (name: string) => ({
        calls: [{ id: "call_0", tool: tool.name, args: { name } }],
      });
      const script = turns({
        Menu: [open("public/menu")],
        Pay: [open("hr/salaries")],
        Mail: [mail(outside), mail(inside)],
      });
      const chat = await world.chat(script, { tools: [{ ...tool, type }], providerTools: true });
      for (const text of ["Menu", "Mail", "Pay", "Mail"]) await chat.send(text);
      expect(chat.model.saw("91000")).toBe(true);
      expect(world.mailed).toEqual([outside, inside, inside]);
    });
  }
}
