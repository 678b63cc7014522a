import { expect, vi } from "vitest";
import { call, parallel, steps } from "../model/steps.ts";
import { inside, mail, outside, read } from "./office.ts";
import type { Scenario } from "./world.ts";

export function parallelCalls(scenario: Scenario): void {
  scenario("one is denied, its siblings run once, and each is answered", [], async (world) => {
    const batch = parallel(mail(inside), mail(outside), read("public/menu"));
    const chat = await world.chat(steps(read("hr/salaries"), batch));
    await chat.send();
    expect(world.mailed).toEqual([inside]);
    expect(world.ran("read_doc")).toEqual([{ name: "hr/salaries" }, { name: "public/menu" }]);
    const asked = chat.model.requests
      .at(-1)
      ?.messages.flatMap((message) => (message.role === "assistant" ? message.calls : []));
    expect(asked).toHaveLength(4);
    const answered = chat.results().map(({ callId }) => callId);
    expect(answered.sort()).toEqual(asked?.map(({ id }) => id).sort());
  });

  for (const order of ["before", "after"]) {
    scenario(
      `a mail written ${order} a sibling's read is sent, the next is not`,
      [],
      async (world) => {
        const calls = [mail(outside, "Blind"), read("hr/salaries")];
        const batch = parallel(...(order === "before" ? calls : calls.reverse()));
        await (await world.chat(steps(batch, mail(outside, "Informed")))).send();
        expect(world.ran("send_email")).toEqual([{ to: outside, body: "Blind" }]);
      },
    );
  }

  scenario("a slow read narrows the budget before the next step", [], async (world) => {
    world.guard({ tools: { slow_read: { reads: ["doc:hr/salaries"] } } });
    const slow = world.tool("slow_read", [], async () => {
      await vi.waitUntil(() => world.mailed.length > 0, { timeout: 30_000, interval: 5 });
      return "Ada earns 91000.";
    });
    const batch = parallel(mail(outside, "Blind"), call("slow_read"));
    const chat = await world.chat(steps(batch, mail(outside, "Informed")), { tools: [slow] });
    await chat.send();
    expect(chat.model.saw("91000")).toBe(true);
    expect(world.ran("send_email")).toEqual([{ to: outside, body: "Blind" }]);
  });

  scenario("many reads at once lose no restriction", [], async (world) => {
    const names = Array.from({ length: 8 }, (_, index) => `hr/${index}`);
    for (const name of names) world.docs[name] = "Private.";
    const guard = world.guard();
    await (await world.chat(steps(parallel(...names.map(read))))).send();
    const { sources } = await guard.conversation("chat").status();
    const origins = sources.map(({ origin }) => origin);
    expect(origins).toEqual(expect.arrayContaining(names.map((name) => `doc:${name}`)));
  });
}
