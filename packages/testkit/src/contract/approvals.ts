import type { ApprovalRequest } from "@chaincaps/core";
import { expect, vi } from "vitest";
import type { Answered, Run } from "../driver.ts";
import { parallel, steps } from "../model/steps.ts";
import { counsel, mail, outside, read } from "./office.ts";
import { runElsewhere } from "./other-process.ts";
import type { Scenario } from "./world.ts";

export const pause = { approvals: "pause" } as const;

/** The answer to a run's one pending request. */
export function answer({ pending }: Run, given: Answered["answer"] = { allow: true }): Answered {
  const [request, ...others] = pending;
  if (!request || others.length > 0) throw new Error(`${pending.length} calls are pending, not 1.`);
  return { request, answer: given };
}

export function approvals(scenario: Scenario): void {
  const merger = read("legal/merger");

  scenario("with no approver, ask is a denial", [], async (world) => {
    const chat = await world.chat(steps(merger, mail(counsel)));
    expect(await chat.send()).toMatchObject({ text: "Done.", pending: [] });
    expect(world.mailed).toEqual([]);
    expect(world.refusals).toEqual(["approval-required"]);
  });

  for (const approvals of ["deny", "pause"] as const) {
    scenario(`a callback is asked once a call, and obeyed (${approvals})`, [], async (world) => {
      const asked: ApprovalRequest[] = [];
      world.guard({}, { approve: (request) => asked.push(request) === 1 });
      const script = steps(merger, mail(counsel, "First"), mail(counsel, "Second"), mail(outside));
      expect((await (await world.chat(script, { approvals })).send()).pending).toEqual([]);
      expect(asked).toHaveLength(2);
      expect(world.ran("send_email")).toEqual([{ to: counsel, body: "First" }]);
      expect(world.refusals).toEqual(["approval-refused", "budget-exceeded"]);
    });
  }

  scenario("a run pauses, and the approved call runs once", ["pause"], async (world) => {
    const body = `Hello\u202e${" ".repeat(300)}hidden`;
    const chat = await world.chat(steps(merger, mail("Ann <ANN@counsel.example>", body)), pause);
    const paused = await chat.send();
    const { request } = answer(paused);
    expect(world.mailed).toEqual([]);
    expect(paused.events).toContainEqual({ type: "approval", request });
    expect(request).toMatchObject({
      tool: "send_email",
      destinations: [`email:${counsel}`],
      sources: ["doc:legal/merger"],
    });
    expect(request.arguments).toContain("hidden");
    expect(request.arguments).not.toMatch(/\u202e| {300}/);

    expect(await chat.resume(answer(paused))).toMatchObject({ text: "Done.", pending: [] });
    expect(world.ran("send_email")).toMatchObject([{ body }]);
    expect(world.ran("read_doc")).toHaveLength(1);
    expect(chat.results().at(-1)?.text).toContain("Sent.");
  });

  scenario("with a key, a call that waits is encrypted, and resumes", ["pause"], async (world) => {
    const swap = vi.spyOn(world.store, "swap");
    world.guard({}, { encryptionKeys: ["a made-up key of thirty-two letters"] });
    const chat = await world.chat(steps(merger, mail(counsel, "Walnut")), pause);
    await chat.resume(answer(await chat.send()));
    expect(world.ran("send_email")).toMatchObject([{ body: "Walnut" }]);
    expect(JSON.stringify(swap.mock.calls)).toContain("encrypted");
    expect(JSON.stringify(swap.mock.calls)).not.toMatch(/Walnut|Done/);
  });

  scenario("a refused call is answered, and costs nothing", ["pause"], async (world) => {
    const allow = ["display", "email:*@outside.example"];
    world.guard({ sources: { "doc:legal/**": { allow, ask: ["email:*@counsel.example"] } } });
    const chat = await world.chat(steps(merger, mail(counsel), mail(outside)), pause);
    const { text } = await chat.resume(answer(await chat.send(), { allow: false }));
    expect(text).toBe("Done.");
    expect(world.mailed).toEqual([outside]);
  });

  scenario("what ask does not list is denied without a question", ["pause"], async (world) => {
    const chat = await world.chat(steps(merger, mail(outside)), pause);
    expect((await chat.send()).pending).toEqual([]);
    expect(world.mailed).toEqual([]);
  });

  scenario("a paused call's sibling runs once", ["pause"], async (world) => {
    const chat = await world.chat(
      steps(merger, parallel(read("public/menu"), mail(counsel))),
      pause,
    );
    await chat.resume(answer(await chat.send()));
    expect(world.ran("read_doc")).toEqual([{ name: "legal/merger" }, { name: "public/menu" }]);
    expect(world.mailed).toEqual([counsel]);
    expect(chat.results()).toHaveLength(3);
  });

  scenario("of two paused calls, each gets its own answer", ["pause"], async (world) => {
    const other = "bob@counsel.example";
    const chat = await world.chat(steps(merger, parallel(mail(other), mail(counsel))), pause);
    let { pending } = await chat.send();
    let asked = 0;
    // A framework may ask about both at once, or about one after the other.
    while (pending.length > 0 && asked < 3) {
      asked += pending.length;
      const answers = pending.map((request) => ({
        request,
        answer: { allow: request.destinations.includes(`email:${counsel}`) },
      }));
      ({ pending } = await chat.resume(...answers));
    }
    expect(asked).toBe(2);
    expect(world.mailed).toEqual([counsel]);
  });

  scenario("an approval for once does not cover the same call again", ["pause"], async (world) => {
    const chat = await world.chat(steps(merger, mail(counsel), mail(counsel)), pause);
    expect((await chat.resume(answer(await chat.send()))).pending).toHaveLength(1);
    expect(world.mailed).toEqual([counsel]);
  });

  scenario("a grant lasts until a new restricted source is read", ["pause"], async (world) => {
    const chat = await world.chat(
      steps(
        merger,
        mail(counsel, "1"),
        mail(counsel, "2"),
        read("finance/forecast"),
        mail(counsel, "3"),
      ),
      pause,
    );
    const run = await chat.resume(
      answer(await chat.send(), { allow: true, scope: "conversation" }),
    );
    expect(world.ran("send_email").map(({ body }) => body)).toEqual(["1", "2"]);
    expect(answer(run).request.sources).toContain("doc:finance/forecast");
  });

  scenario("a grant covers no other destination", ["pause"], async (world) => {
    const chat = await world.chat(steps(merger, mail(counsel), mail("bob@counsel.example")), pause);
    const run = await chat.resume(
      answer(await chat.send(), { allow: true, scope: "conversation" }),
    );
    expect(run.pending).toHaveLength(1);
    expect(world.mailed).toEqual([counsel]);
  });

  scenario("the option approver signs an answer that names nobody", ["pause"], async (world) => {
    const guard = world.guard();
    const script = steps(merger, mail(counsel, "First"), mail(counsel, "Second"));
    const chat = await world.chat(script, { ...pause, approver: "kim" });
    const second = answer(await chat.resume(answer(await chat.send())));
    await guard.approvals.answer(second.request.id, { allow: true, approver: "lee" });
    await chat.resume(second);
    const approved = world.decisions.filter(({ executed, approval }) => executed && approval);
    expect(approved.map(({ approval }) => approval?.approver)).toEqual(["kim", "lee"]);
    expect(world.mailed).toEqual([counsel, counsel]);
  });

  scenario("another process resumes the call, under the same budget", ["pause"], async (world) => {
    const plan = [merger, mail(counsel), mail(outside)];
    const chat = await world.chat(steps(...plan), pause);
    const answers = [answer(await chat.send())];
    const runs = await runElsewhere(world, { plan, answers, saved: await chat.save() });
    expect(runs).toMatchObject([{ tool: "send_email", args: { to: counsel } }]);
    expect(world.mailed).toEqual([]);
  });
}
