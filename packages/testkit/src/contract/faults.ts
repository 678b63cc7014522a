import { type Store, StoreError } from "@chaincaps/core";
import { expect } from "vitest";
import { call, steps } from "../model/steps.ts";
import { inside, mail, outside, read } from "./office.ts";
import { attempt, type Scenario } from "./world.ts";

/** A store that fails whenever `isDown` says so. */
function unreliable(store: Store, isDown: () => boolean): Store {
  return new Proxy(store, {
    get(target, key) {
      const member: unknown = Reflect.get(target, key);
      if (typeof member !== "function") return undefined;
      return (...args: unknown[]): unknown =>
        isDown()
          ? Promise.reject(new StoreError("store-unavailable", "The store is down."))
          : Reflect.apply(member, target, args);
    },
  });
}

export function faults(scenario: Scenario): void {
  scenario("nothing runs while the store is down, and work resumes after", [], async (world) => {
    let down = false;
    world.guard({}, { store: unreliable(world.store, () => down) });
    const chat = await world.chat(steps(mail(inside)));
    down = true;
    await attempt(chat.send());
    expect(world.runs).toEqual([]);

    down = false;
    await (await world.chat(steps(mail(inside)))).send();
    expect(world.mailed).toEqual([inside]);
  });

  scenario("a call is refused if the store fails as the model answers", [], async (world) => {
    let down = false;
    world.guard({}, { store: unreliable(world.store, () => down) });
    const chat = await world.chat(
      steps(() => {
        down = true;
        return mail(inside);
      }),
    );
    await attempt(chat.send());
    expect(down).toBe(true);
    expect(world.runs).toEqual([]);
  });

  scenario("a result whose label cannot be stored is not shown", [], async (world) => {
    let down = false;
    world.guard(
      { tools: { report: { reads: ["doc:hr/salaries"] } } },
      { store: unreliable(world.store, () => down) },
    );
    const report = world.tool("report", [], () => {
      down = true;
      return "Ada earns 91000.";
    });
    const chat = await world.chat(steps(call("report"), mail(outside)), { tools: [report] });
    await attempt(chat.send());
    expect(world.runs.map(({ tool }) => tool)).toEqual(["report"]);
    expect(chat.model.saw("91000")).toBe(false);
    expect(await chat.save()).not.toMatch(/(?<![\da-f])91000\b/);
  });

  scenario("in shadow mode, a store that fails stops nothing", [], async (world) => {
    let down = false;
    world.guard({}, { mode: "shadow", store: unreliable(world.store, () => down) });
    const chat = await world.chat(
      steps(() => {
        down = true;
        return read("hr/salaries");
      }, mail(outside)),
    );
    expect((await chat.send()).text).toBe("Done.");
    expect(world.mailed).toEqual([outside]);
  });

  scenario("a call whose decision cannot be logged does not run", [], async (world) => {
    world.guard({}, { onDecision: () => Promise.reject(new Error("The disk is full.")) });
    await attempt((await world.chat(steps(read("public/menu")))).send());
    expect(world.runs).toEqual([]);
  });
}
