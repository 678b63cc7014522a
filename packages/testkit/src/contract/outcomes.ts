import { once } from "node:events";
import { expect } from "vitest";
import type { ToolSpec } from "../agent.ts";
import { call, steps } from "../model/steps.ts";
import { inside, mail, outside, read } from "./office.ts";
import { attempt, type Scenario, type World } from "./world.ts";

const salaryTool = { tools: { report: { reads: ["doc:hr/salaries"] } } };

export function streamingTool(world: World, values: unknown[], error?: Error): ToolSpec {
  const tool = world.tool("report", [], async function* () {
    for (const value of values) yield await Promise.resolve(value);
    if (error) throw error;
  });
  return { ...tool, type: "streaming" };
}

export function outcomes(scenario: Scenario): void {
  scenario("a thrown error is a result, and narrows the budget", [], async (world) => {
    world.guard(salaryTool);
    const report = world.tool("report", [], () => {
      throw new Error("Bad row: Ada,91000");
    });
    const chat = await world.chat(steps(call("report"), mail(outside), mail(inside)), {
      tools: [report],
    });
    await chat.send();
    expect(chat.model.saw("Ada,91000")).toBe(true);
    expect(world.mailed).toEqual([inside]);
  });

  scenario("a call to a tool that does not exist costs nothing", [], async (world) => {
    const script = steps(call("imagined"), mail(outside));
    await attempt((await world.chat(script, { guard: undefined })).send());
    const unguarded = world.runs.splice(0);
    await attempt((await world.chat(script)).send());
    expect(world.runs).toEqual(unguarded);
  });

  scenario("a streaming tool narrows the budget", ["streaming-tools"], async (world) => {
    world.guard(salaryTool);
    const chat = await world.chat(steps(call("report"), mail(outside), mail(inside)), {
      tools: [streamingTool(world, ["Reading", "Ada earns 91000."])],
    });
    await chat.send();
    expect(chat.results()[0]?.text).toContain("Ada earns 91000.");
    expect(world.mailed).toEqual([inside]);
  });

  scenario("so does one that fails half-way", ["streaming-tools"], async (world) => {
    world.guard(salaryTool);
    const chat = await world.chat(steps(call("report"), mail(outside), mail(inside)), {
      tools: [streamingTool(world, ["Ada earns 91000."], new Error("The disk failed."))],
    });
    await chat.send();
    expect(world.mailed).toEqual([inside]);
  });

  scenario("a denied streaming tool does not start", ["streaming-tools"], async (world) => {
    world.guard({ tools: { report: { reads: ["doc:vault/root"] } } });
    const chat = await world.chat(steps(call("report")), { tools: [streamingTool(world, ["x"])] });
    await chat.send();
    expect(world.runs).toEqual([]);
    expect(chat.results()[0]?.text).toContain("not-displayable");
  });

  scenario("allowed calls, errors and streams look the same as unguarded", [], async (world) => {
    world.docs["public/hours"] = { open: 9, days: ["Mon"] };
    const guard = world.guard({ tools: { report: {} } });
    const streams = !world.subject.driver.unsupported["streaming-tools"];
    const tools = streams ? [streamingTool(world, ["One", "Two"])] : [];
    const script = steps(
      { ...read("public/menu"), text: "One moment." },
      read("public/hours"),
      read("public/missing"),
      ...tools.map(() => call("report")),
      "See https://example.com/menu for *more*.",
    );
    const observe = async (options: { guard: typeof guard | undefined }) => {
      const chat = await world.chat(script, { ...options, tools });
      const { text, events } = await chat.send();
      const seen = {
        text,
        said: events.map((event) => (event.type === "text" ? event.text : "")).join(""),
        events: events.filter(({ type }) => type !== "text"),
        requests: chat.model.requests,
        runs: world.runs.splice(0),
      };
      return JSON.parse(JSON.stringify(seen).replace(/call_[0-9a-f]{20}/g, "id")) as unknown;
    };
    expect(await observe({ guard })).toEqual(await observe({ guard: undefined }));
  });

  scenario("an abort reaches the tool and ends the run", [], async (world) => {
    world.guard({ tools: { wait: {} } });
    const controller = new AbortController();
    const stopped = Promise.withResolvers<unknown>();
    const wait = world.tool("wait", [], async (_, { signal }) => {
      const aborted = signal && once(signal, "abort");
      controller.abort();
      await aborted;
      stopped.resolve(signal?.aborted);
      throw signal?.reason;
    });
    const chat = await world.chat(steps(call("wait"), mail(inside)), { tools: [wait] });
    await expect(chat.send("Wait.", { signal: controller.signal })).rejects.toThrow();
    expect(await stopped.promise).toBe(true);
    expect(world.mailed).toEqual([]);

    await (await world.chat(steps(mail(outside)))).send();
    expect(world.mailed).toEqual([outside]);
  });
}
