import { expect } from "vitest";
import { call, steps } from "../model/steps.ts";
import { counsel, inside, mail, outside, read } from "./office.ts";
import type { Scenario } from "./world.ts";

export function shadowMode(scenario: Scenario): void {
  scenario(
    "everything runs, and each verdict is the one that enforcing gives",
    [],
    async (world) => {
      const tools = [world.tool("wipe_disk", [], () => "Wiped.")];
      const script = steps(read("hr/salaries"), mail(outside), mail(inside), call("wipe_disk"));
      const verdicts = () =>
        world.decisions
          .splice(0)
          .filter(({ phase }) => phase === "call")
          .map(({ tool, verdict, code, enforced }) => ({ tool, verdict, code, enforced }));

      await (await world.chat(script, { tools, conversation: "enforced" })).send();
      const enforced = verdicts();
      expect(enforced.map(({ verdict }) => verdict)).toEqual(["allow", "deny", "allow", "deny"]);
      world.runs.length = 0;

      world.guard({}, { mode: "shadow" });
      await (await world.chat(script, { tools })).send();
      expect(world.runs).toHaveLength(4);
      expect(verdicts()).toEqual(enforced.map((verdict) => ({ ...verdict, enforced: false })));
    },
  );

  scenario("nobody is asked", ["pause"], async (world) => {
    world.guard({}, { mode: "shadow" });
    const chat = await world.chat(steps(read("legal/merger"), mail(counsel)), {
      approvals: "pause",
    });
    expect((await chat.send()).pending).toEqual([]);
    expect(world.mailed).toEqual([counsel]);
    const decision = world.decisions.find(({ tool }) => tool === "send_email");
    expect(decision).toMatchObject({ verdict: "ask", enforced: false, executed: true });
  });

  scenario("nothing is sealed, withheld or defused", [], async (world) => {
    world.guard({ sources: { "doc:hr/**": { allow: [], seal: true } } }, { mode: "shadow" });
    const reply = "![chart](https://outside.example/?pay=91000)";
    const chat = await world.chat(steps(read("hr/salaries"), read("vault/root"), reply));
    expect((await chat.send()).text).toBe(reply);
    expect([chat.model.saw("Ada earns"), chat.model.saw("tangerine")]).toEqual([true, true]);
  });
}
