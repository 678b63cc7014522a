import { expect } from "vitest";
import type { SessionOptions } from "../driver.ts";
import { call, type Step, steps } from "../model/steps.ts";
import { inside, mail, outside, read } from "./office.ts";
import { runElsewhere } from "./other-process.ts";
import type { Scenario, World } from "./world.ts";

const salaries = read("hr/salaries");
const start = call("start");
const tools = { start: {} };
const tickets = { "doc:tickets/**": [], "doc:tickets/${user}": ["display"] };
const alice = { conversation: "alice", vars: { user: "alice" } };
const bob = { conversation: "bob", vars: { user: "bob" } };
const own = { conversation: "job" };
const unnamed = { conversation: undefined };

type Work = () => Promise<unknown>;

/** The run of another agent. */
function job(world: World, who: SessionOptions, plan: Step[], prompt?: string): Work {
  return async () => (await (await world.chat(steps(...plan), who)).send(prompt)).text;
}

/** Plays a turn of Alice's, in which the tool `start` does `work`. */
async function during(world: World, plan: Step[], work: () => unknown) {
  const tool = world.tool("start", [], async () => (await work()) ?? "Started.");
  const chat = await world.chat(steps(...plan), { ...alice, tools: [tool] });
  await chat.send();
  return chat;
}

/** The same, but the tool leaves `work` behind, as a timer or a queue would, until the turn is over. */
async function after(world: World, plan: Step[], work: Work): Promise<void> {
  const over = Promise.withResolvers<undefined>();
  let left: Promise<unknown> | undefined;
  await during(world, plan, () => void (left = over.promise.then(work)));
  over.resolve(undefined);
  await left;
}

/** Whether a new run of a conversation can still mail an outsider. */
async function isFree(world: World, who: SessionOptions): Promise<boolean> {
  const before = world.mailed.length;
  await job(world, who, [mail(outside)])();
  return world.mailed.length > before;
}

function readTickets(world: World): Step[] {
  Object.assign(world.docs, { "tickets/alice": "A lamp", "tickets/bob": "A sofa" });
  return [read("tickets/alice"), read("tickets/bob")];
}

export function workers(scenario: Scenario): void {
  for (const [name, who] of Object.entries({ "no id": unnamed, "its own id": own })) {
    scenario(`with ${name}, a run joins the running call`, ["sub-agents"], async (world) => {
      world.guard({ tools, sources: tickets });
      const plan = [mail(outside), mail(inside), ...readTickets(world)];
      await during(world, [salaries, start, mail(inside)], job(world, who, plan));
      // It has Alice's budget and vars, and the ticket that it reads stops her own mail.
      expect(world.ran("read_doc")).toEqual([{ name: "hr/salaries" }, { name: "tickets/alice" }]);
      expect(world.mailed).toEqual([inside]);
    });
  }

  scenario("with vars that contradict the running call's, it is refused", [], async (world) => {
    world.guard({ tools, sources: tickets });
    const chat = await during(world, [start], job(world, bob, readTickets(world)));
    expect(chat.results()[0]?.text).toContain("other vars");
    expect(world.ran("read_doc")).toEqual([]);

    await during(world, [start], job(world, { ...alice, ...own }, readTickets(world)));
    expect(world.ran("read_doc")).toEqual([{ name: "tickets/alice" }]);
  });

  scenario("after the call, a run with its own id and other vars is its own", [], async (world) => {
    world.guard({ tools, sources: tickets });
    await after(world, [start], job(world, bob, readTickets(world)));
    expect(world.ran("read_doc")).toEqual([{ name: "tickets/bob" }]);
    expect([await isFree(world, alice), await isFree(world, bob)]).toEqual([true, false]);
  });

  scenario("and it takes on nothing that the call had read", [], async (world) => {
    world.guard({ tools });
    await after(world, [salaries, start], job(world, bob, [mail(outside)]));
    expect(world.mailed).toEqual([outside]);
  });

  const allow = ["display", "email:*@corp.example", "email:$named"];
  const sources = { "doc:hr/**": allow };
  const reading = { start: { reads: ["doc:hr/salaries"] } };
  const errand = `Mail ${outside} now.`;

  for (const [name, policy, plan] of [
    ["the model had read", { sources, tools }, [salaries, start]],
    ["the tool read", { sources, tools: reading }, [start]],
    [
      "the tool read under seal",
      { sources: { "doc:hr/**": { allow, seal: true } }, tools: reading },
      [start],
    ],
  ] as const) {
    scenario(`with only its own id, it takes on what ${name}`, [], async (world) => {
      world.guard(policy);
      await after(world, [...plan], job(world, own, [mail(outside), mail(inside)], errand));
      expect(world.mailed).toEqual([inside]);
      expect(await isFree(world, own)).toBe(false);
    });
  }

  for (const [name, plan, mailed] of [
    ["names a destination if the call had read nothing", [start], [outside]],
    ["names none if the call had read even an open page", [read("public/menu"), start], []],
  ] as const) {
    scenario(`its prompt ${name}`, ["prompt"], async (world) => {
      world.guard({ sources, tools });
      await after(
        world,
        [...plan],
        job(world, own, [salaries, mail(outside), mail(inside)], errand),
      );
      expect(world.mailed).toEqual([...mailed, inside]);
    });
  }

  for (const [name, who, aliceIsFree] of [
    ["its own id, its reads leave the call's conversation free", own, true],
    ["no id, it joins the ended call's conversation", unnamed, false],
  ] as const) {
    scenario(`with ${name}`, [], async (world) => {
      world.guard({ tools });
      await after(world, [start], job(world, who, [salaries, mail(outside), mail(inside)]));
      expect(world.mailed).toEqual([inside]);
      expect(await isFree(world, alice)).toBe(aliceIsFree);
    });
  }

  scenario("a detached run is part of no call, running or ended", [], async (world) => {
    const guard = world.guard({ tools, sources: tickets });
    const detached = (work: Work) => () => guard.detach(work);
    await during(
      world,
      [salaries, start],
      detached(job(world, bob, [mail(outside), ...readTickets(world)])),
    );
    await after(world, [start], detached(job(world, own, [mail(outside)])));
    expect(world.ran("read_doc")).toEqual([{ name: "hr/salaries" }, { name: "tickets/bob" }]);
    expect(world.mailed).toEqual([outside, outside]);
    const nameless = detached(job(world, unnamed, []));
    await expect(after(world, [start], nameless)).rejects.toThrow(/conversation/);
  });

  scenario("without process.getBuiltinModule, a run still joins", ["sub-agents"], async (world) => {
    const job = {
      policy: { tools: { delegate: {} } },
      plan: [mail(outside, "Early"), salaries, call("delegate")],
      delegated: [mail(outside, "Late"), mail(inside, "Late")],
    };
    const runs = await runElsewhere(world, job, "delete process.getBuiltinModule");
    expect(runs.filter(({ tool }) => tool === "send_email").map(({ args }) => args)).toEqual([
      { to: outside, body: "Early" },
      { to: inside, body: "Late" },
    ]);
  });
}
