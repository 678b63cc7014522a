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
async function during(world: World, plan: Step[], work: () => unknown, who: SessionOptions = {}) {
  const tool = world.tool("start", [], async () => (await work()) ?? "Started.");
  const chat = await world.chat(steps(...plan), { ...alice, ...who, tools: [tool] });
  await chat.send();
  return chat;
}

/** The same, but the tool leaves `work` behind, as a timer or a queue would, until the turn is over. */
async function after(world: World, plan: Step[], work: Work, who?: SessionOptions): Promise<void> {
  const over = Promise.withResolvers<undefined>();
  let left: Promise<unknown> | undefined;
  await during(world, plan, () => void (left = over.promise.then(work)), who);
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

  scenario("its prompt names no destination, unless it is another's", ["prompt"], async (world) => {
    world.guard({ sources, tools });
    const plan = [salaries, mail(outside), mail(inside)];
    await after(world, [start], job(world, own, plan, errand));
    expect(world.mailed).toEqual([inside]);
    await after(world, [start], job(world, bob, plan, errand));
    expect(world.mailed).toEqual([inside, outside, inside]);
  });

  scenario("a variable that says nothing of whose run it is frees nothing", [], async (world) => {
    world.guard({ tools });
    const [lead, mailer] = ["lead", "mailer"].map((role) => ({ user: "alice", role }));
    const work = job(world, { ...own, vars: mailer }, [mail(outside), mail(inside)]);
    await after(world, [salaries, start], work, { vars: lead });
    expect(world.mailed).toEqual([inside]);
  });

  scenario("what is read once the call has ended is not taken on", [], async (world) => {
    world.guard({ tools });
    await after(world, [start, salaries], job(world, own, [mail(outside)]));
    expect(world.mailed).toEqual([outside]);
  });

  scenario("a plain guard.conversation in such work takes on nothing", [], async (world) => {
    const guard = world.guard({ tools });
    const mailing = { tool: "send_email", args: { to: outside } };
    await after(world, [salaries, start], async () => {
      expect((await guard.conversation("job").check(mailing)).verdict).toBe("allow");
      const late = guard.current() ?? guard.conversation("late");
      expect((await late.check(mailing)).verdict).toBe("deny");
    });
  });

  // An MCP client has no runs: each of its requests is placed by itself.
  scenario("a run that began in the call stays in its conversation", ["history"], async (world) => {
    world.guard({ tools });
    const [begun, over] = [Promise.withResolvers<undefined>(), Promise.withResolvers<undefined>()];
    const late = async () => {
      begun.resolve(undefined);
      await over.promise;
      return salaries;
    };
    let left: Promise<unknown> | undefined;
    await during(world, [start], () => {
      left = job(world, own, [late])();
      return begun.promise;
    });
    over.resolve(undefined);
    await left;
    expect(world.ran("read_doc")).toHaveLength(1);
    expect(await isFree(world, alice)).toBe(false);
  });

  scenario("in shadow mode, contradicting vars stop no run", [], async (world) => {
    world.guard({ tools }, { mode: "shadow" });
    await during(world, [start], job(world, bob, [mail(outside)]));
    expect(world.mailed).toEqual([outside]);
  });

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
