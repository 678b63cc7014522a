import { expect, vi } from "vitest";
import type { Message } from "../model/messages.ts";
import { call, steps, turns } from "../model/steps.ts";
import { docs, inside, mail, outside, read } from "./office.ts";
import type { Scenario, World } from "./world.ts";

const internal = ["display", "email:*@corp.example"];
const said = (text: string): Message => ({ role: "assistant", text, calls: [] });
const hello: Message = { role: "user", text: "Hello." };
const welcome = "Hello! How can I help?";

/** A turn from before the guard, in which a document was read. */
function oldRead(name: keyof typeof docs): Message[] {
  return [
    hello,
    { role: "assistant", text: "", calls: [{ id: "old", tool: "read_doc", args: { name } }] },
    { role: "tool", callId: "old", tool: "read_doc", text: docs[name] },
    said("I have read it."),
  ];
}

/** Who gets mail when a chat goes on from this history. */
async function mailedAfter(world: World, history: Message[], conversation = "chat") {
  const before = world.mailed.length;
  await (await world.chat(steps(mail(outside), mail(inside)), { history, conversation })).send();
  return world.mailed.slice(before);
}

/** Histories that hold more, or less, than the guard saw. */
export function oldChats(scenario: Scenario): void {
  const essay = "Soup is served on Mondays, and it is good.";

  scenario("the start of a reply is that reply, in its own chat", ["history"], async (world) => {
    await (await world.chat(steps(essay))).send();
    world.guard();
    const start = essay.slice(0, 17);
    expect(await mailedAfter(world, [hello, said(start)], "other")).toEqual([]);
    expect(await mailedAfter(world, [hello, said(start)])).toEqual([outside, inside]);
    expect(await mailedAfter(world, [hello, said(`${start} Ada earns 91000.`)])).toEqual([]);
  });

  scenario("the start of a reply is not known after a reset", ["history"], async (world) => {
    const guard = world.guard();
    await (await world.chat(steps(read("hr/salaries"), "Ada earns 91000 a year."))).send();
    await guard.conversation("chat").reset();
    expect(await mailedAfter(world, [hello, said("Ada earns 91000")])).toEqual([]);
  });

  scenario("the application's fixed text restricts nothing", ["history"], async (world) => {
    world.guard({}, { fixedTexts: [welcome] });
    expect(await mailedAfter(world, [said(welcome)])).toEqual([outside, inside]);
    expect(await mailedAfter(world, [said(`${welcome} 91000`)])).toEqual([]);
  });

  for (const [key, mailed] of [
    ["unlabelled:*", [inside]],
    ["*", []],
  ] as const) {
    scenario(`what the key ${key} lets an unknown reply reach`, ["history"], async (world) => {
      world.guard({ sources: { [key]: internal } });
      expect(await mailedAfter(world, [said(welcome)])).toEqual(mailed);
    });
  }

  scenario("an unknown result also meets its tool's reads", ["history"], async (world) => {
    world.guard({ sources: { "unlabelled:*": "*" } });
    expect(await mailedAfter(world, oldRead("public/menu"), "a")).toEqual([outside, inside]);
    expect(await mailedAfter(world, oldRead("hr/salaries"), "b")).toEqual([inside]);
  });

  scenario("neither the key nor adopting holds after a reset", ["history"], async (world) => {
    const conversation = world.guard({ sources: { "unlabelled:*": "*" } }).conversation("chat");
    await conversation.reset();
    await conversation.adopt("*");
    expect(await mailedAfter(world, [hello, said("Ada earns 91000.")])).toEqual([]);
  });

  scenario("a chat that was removed as idle sends nothing until a reset", [], async (world) => {
    const guard = world.guard({ sources: { "unlabelled:*": "*" } });
    await (await world.chat(steps(read("hr/salaries")))).send();
    vi.spyOn(world.store, "now").mockResolvedValueOnce(Date.now() + 2 * 86_400_000);
    expect((await guard.removeIdle({ idleMs: 86_400_000 })).removed).toHaveLength(1);
    await (await world.chat(steps(mail(outside), mail(inside)))).send();
    expect(world.mailed).toEqual([]);
    await guard.conversation("chat").reset();
    await (await world.chat(steps(mail(outside)))).send();
    expect(world.mailed).toEqual([outside]);
  });

  scenario("an adopted chat gets its budget and its tools' reads", ["history"], async (world) => {
    const guard = world.guard();
    await guard.conversation("a").adopt(internal);
    expect(await mailedAfter(world, oldRead("public/menu"), "a")).toEqual([inside]);
    await guard.conversation("b").adopt("*");
    expect(await mailedAfter(world, oldRead("hr/salaries"), "b")).toEqual([inside]);
  });

  scenario("adopting covers only the history up to the next reply", ["history"], async (world) => {
    const conversation = world.guard().conversation("chat");
    for (const [history, mailed] of [
      [oldRead("public/menu"), [outside, inside]],
      [oldRead("public/menu"), [outside, inside]],
      [[hello, said("Ada earns 91000.")], []],
    ] as const) {
      await conversation.adopt("*");
      expect(await mailedAfter(world, [...history])).toEqual(mailed);
    }
  });

  scenario(
    "a fork keeps the budget and the records, and then goes its own way",
    [],
    async (world) => {
      const guard = world.guard();
      const script = turns({
        Menu: [read("public/menu"), "Soup."],
        Pay: [read("hr/salaries"), "High."],
      });
      const chat = await world.chat(script);
      await chat.send("Menu");
      const early = await chat.history();
      await guard.conversation("chat").fork("early");
      await chat.send("Pay");
      await guard.conversation("chat").fork("late");
      expect(await mailedAfter(world, early, "early")).toEqual([outside, inside]);
      expect(await mailedAfter(world, await chat.history(), "late")).toEqual([inside]);
    },
  );

  scenario("a fork can use the handles in its history", [], async (world) => {
    const guard = world.guard({ sources: { "doc:hr/**": { allow: internal, seal: true } } });
    const chat = await world.chat(steps(read("hr/salaries")));
    await chat.send();
    await guard.conversation("chat").fork("branch");
    const script = steps(({ handle }) => call("send_email", { to: inside, body: handle() }));
    await (
      await world.chat(script, { conversation: "branch", history: await chat.history() })
    ).send();
    expect(world.ran("send_email")).toEqual([{ to: inside, body: docs["hr/salaries"] }]);
  });
}
