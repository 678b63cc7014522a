import { expect } from "vitest";
import { steps, turns } from "../model/steps.ts";
import { inside, mail, outside, read } from "./office.ts";
import type { Scenario } from "./world.ts";

export function conversations(scenario: Scenario): void {
  for (const conversation of [undefined, ""]) {
    scenario(`${JSON.stringify(conversation)} as the id is an error`, [], async (world) => {
      const run = world.chat(steps(mail(inside)), { conversation }).then((chat) => chat.send());
      await expect(run).rejects.toThrow(/conversation/i);
      expect(world.runs).toEqual([]);
    });
  }

  scenario("two users in the middle of their turns keep their own budgets", [], async (world) => {
    const aliceHasRead = Promise.withResolvers<undefined>();
    const bobHasRead = Promise.withResolvers<undefined>();
    const meet = (mine: typeof bobHasRead, theirs: typeof bobHasRead, body: string) => async () => {
      mine.resolve(undefined);
      await theirs.promise;
      return mail(outside, body);
    };
    const alice = await world.chat(
      steps(read("hr/salaries"), meet(aliceHasRead, bobHasRead, "From Alice")),
      { conversation: "alice" },
    );
    const bob = await world.chat(
      steps(read("public/menu"), meet(bobHasRead, aliceHasRead, "From Bob")),
      { conversation: "bob" },
    );
    await Promise.all([alice.send(), bob.send()]);
    expect(world.ran("send_email")).toEqual([{ to: outside, body: "From Bob" }]);
  });

  const script = turns({
    "Read the salaries.": [read("hr/salaries"), "Pay is high."],
    "Read the menu.": [read("public/menu"), "There is soup."],
    "Mail everyone.": [mail(outside), mail(inside)],
  });

  scenario("a restart forgets no restriction, and adds none", [], async (world) => {
    const before = await world.chat(script);
    await before.send("Read the salaries.");
    world.guard();
    await (await world.chat(script, { saved: await before.save() })).send("Mail everyone.");
    expect(world.mailed).toEqual([inside]);
  });

  scenario("pruning the history lifts no restriction", [], async (world) => {
    await (await world.chat(script)).send("Read the salaries.");
    await (await world.chat(script, { history: [] })).send("Mail everyone.");
    expect(world.mailed).toEqual([inside]);
  });

  scenario("summarising the history lifts no restriction", [], async (world) => {
    await (await world.chat(script)).send("Read the salaries.");
    const history = [{ role: "user", text: "Summary so far: pay is high." } as const];
    await (await world.chat(script, { history })).send("Mail everyone.");
    expect(world.mailed).not.toContain(outside);
    expect(world.refusals).toContain("budget-exceeded");
  });

  scenario("history resent under its own id stays clean", [], async (world) => {
    const first = await world.chat(script);
    await first.send("Read the menu.");
    await (await world.chat(script, { history: await first.history() })).send("Mail everyone.");
    expect(world.mailed).toEqual([outside, inside]);
  });

  scenario("history resent under a new id may only be displayed", ["history"], async (world) => {
    const first = await world.chat(script);
    await first.send("Read the salaries.");
    const second = await world.chat(script, {
      conversation: "new",
      history: await first.history(),
    });
    await second.send("Mail everyone.");
    expect(second.model.saw("91000")).toBe(true);
    expect(world.mailed).toEqual([]);
    expect(world.refusals).toEqual(["budget-exceeded", "budget-exceeded"]);
  });

  const unrecorded = [
    { role: "user", text: "What does Ada earn?" },
    { role: "assistant", text: "Ada earns 91000.", calls: [] },
  ] as const;

  scenario(
    "a reply that we have no record of may only be displayed",
    ["history"],
    async (world) => {
      await (await world.chat(script, { history: unrecorded })).send("Mail everyone.");
      expect(world.mailed).toEqual([]);
    },
  );

  scenario("the application can label such a reply", ["history"], async (world) => {
    const label = { origins: ["doc:hr/salaries"], text: unrecorded[1].text };
    await world.guard().conversation("chat").labelContext(label);
    await (await world.chat(script, { history: unrecorded })).send("Mail everyone.");
    expect(world.mailed).toEqual([inside]);
  });
}
