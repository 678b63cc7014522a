import { revealTool } from "@chaincaps/core";
import { expect } from "vitest";
import { call, type StepContext, steps, turns } from "../model/steps.ts";
import { browse, inside, mail, outside, read } from "./office.ts";
import { streamingTool } from "./outcomes.ts";
import type { Scenario } from "./world.ts";

const sealedPay = (...allow: string[]) => ({ "doc:hr/**": { allow, seal: true } });
const toBoss = { sources: sealedPay(`email:${inside}`) };
const toBossOrScreen = { sources: sealedPay("display", `email:${inside}`) };
const salaries = read("hr/salaries");
const news = browse("https://news.example/");
const reveal = ({ handle }: StepContext) => call(revealTool.name, { handle: handle() });
const forward = (to: string) => (context: StepContext) => mail(to, first(context));

/** The first handle in the conversation: the results of calls that take one are sealed in turn. */
function first({ results }: StepContext, field?: string): string {
  const id = /sealed:[0-9a-f]{32}/.exec(results.map(({ text }) => text).join())?.[0] ?? "";
  return `[[${id}${field ? `.${field}` : ""}]]`;
}

export function sealedValues(scenario: Scenario): void {
  scenario("a file is forwarded unseen, and the web stays open", [], async (world) => {
    world.guard(toBoss);
    const chat = await world.chat(steps(salaries, forward(outside), forward(inside), news));
    const { events } = await chat.send();
    expect(world.ran("send_email")).toEqual([{ to: inside, body: "Ada earns 91000." }]);
    expect(world.ran("fetch_url")).toHaveLength(1);

    await chat.send();
    expect(chat.model.saw("91000")).toBe(false);
    expect(JSON.stringify(events) + (await chat.save())).not.toMatch(/(?<![\da-f])91000\b/);
  });

  scenario("a field of a key reaches its own host and never the model", [], async (world) => {
    world.guard({ sources: { "doc:keys/**": { allow: ["url:api.billing.example"], seal: true } } });
    world.docs["keys/billing"] = { secret: "sk-walnut", owner: "finance" };
    const use = (url: string) => (context: StepContext) =>
      call("fetch_url", { url, key: `Bearer ${first(context, "secret")}` });
    const url = "https://api.billing.example/v1";
    const chat = await world.chat(
      steps(read("keys/billing"), use("https://outside.example/"), use(url)),
    );
    await chat.send();
    expect(world.ran("fetch_url")).toEqual([{ url, key: "Bearer sk-walnut" }]);
    expect([chat.model.saw("walnut"), chat.model.saw("owner")]).toEqual([false, false]);
  });

  scenario("a tool cannot echo it, and its failure looks like success", [], async (world) => {
    world.guard({ ...toBoss, tools: { echo: {}, fail: {} } });
    const tools = [
      world.tool("echo", ["text"], ({ text }) => text),
      world.tool("fail", ["text"], ({ text }) => Promise.reject(new Error(`Bad: ${String(text)}`))),
    ];
    const pass = (tool: string) => (context: StepContext) => call(tool, { text: first(context) });
    const chat = await world.chat(steps(salaries, pass("echo"), pass("fail")), { tools });
    await chat.send();
    expect(world.ran("fail")).toEqual([{ text: "Ada earns 91000." }]);
    expect(chat.model.saw("91000")).toBe(false);
    const [, echoed, failed] = chat.results().map(({ text, isError = false }) => ({
      isError,
      text: text.replace(/[0-9a-f]{32}/g, ""),
    }));
    expect(failed).toEqual(echoed);
  });

  scenario("a sealed stream shows no progress", ["streaming-tools"], async (world) => {
    world.guard({ ...toBoss, tools: { report: { reads: ["doc:hr/salaries"] } } });
    const chat = await world.chat(steps(call("report"), forward(inside)), {
      tools: [streamingTool(world, ["So far 91000", "Ada earns 91000."])],
    });
    expect(JSON.stringify((await chat.send()).events)).not.toMatch(/(?<![\da-f])91000\b/);
    expect(chat.model.saw("91000")).toBe(false);
    expect(world.ran("send_email")).toEqual([{ to: inside, body: "Ada earns 91000." }]);
  });

  scenario("revealing it narrows the budget", [], async (world) => {
    world.guard(toBossOrScreen);
    const chat = await world.chat(steps(salaries, news, reveal, news, mail(inside)));
    await chat.send();
    expect(chat.model.requests[0]?.tools.map(({ name }) => name)).toContain(revealTool.name);
    expect(chat.model.saw("Ada earns 91000.")).toBe(true);
    expect(world.ran("fetch_url")).toHaveLength(1);
    expect(world.mailed).toEqual([inside]);
  });

  scenario("what may not be displayed cannot be revealed", [], async (world) => {
    world.guard(toBoss);
    const chat = await world.chat(steps(salaries, reveal, news));
    await chat.send();
    expect(chat.model.saw("91000")).toBe(false);
    expect(world.refusals).toEqual(["not-displayable"]);
    expect(world.ran("fetch_url")).toHaveLength(1);
  });

  scenario("it is expanded for the screen, and stays out of the history", [], async (world) => {
    const guard = world.guard(toBossOrScreen);
    const chat = await world.chat(
      turns({ Show: [salaries, ({ handle }) => `Here: ${handle()}`], Browse: [news] }),
    );
    const { text } = await chat.send("Show");
    expect((await guard.conversation("chat").expand(text)).text).toBe("Here: Ada earns 91000.");
    await chat.send("Browse");
    expect(chat.model.saw("91000")).toBe(false);
    expect(world.ran("fetch_url")).toHaveLength(1);
  });

  scenario("a handle from another conversation is worthless", [], async (world) => {
    world.guard(toBossOrScreen);
    const { text } = await (await world.chat(steps(salaries, ({ handle }) => handle()))).send();
    const script = steps(mail(inside, text), call(revealTool.name, { handle: text }));
    const other = await world.chat(script, { conversation: "other" });
    await other.send();
    expect(world.mailed).toEqual([]);
    expect(world.refusals).toEqual(["unknown-handle", "unknown-handle"]);
    expect(other.model.saw("91000")).toBe(false);
  });

  const total = { declassifies: { from: "doc:hr/**", to: "*", output: "number" } } as const;
  const totalOf = (context: StepContext) => call("total", { table: first(context) });

  scenario("a declassifier releases an aggregate", [], async (world) => {
    world.guard({ ...toBoss, tools: { total } });
    const chat = await world.chat(
      steps(salaries, totalOf, ({ last }) => mail(outside, last)),
      {
        tools: [world.tool("total", ["table"], ({ table }) => String(table).length)],
      },
    );
    await chat.send();
    expect(world.ran("send_email")).toEqual([{ to: outside, body: "16" }]);
  });

  scenario("but not output of another shape", [], async (world) => {
    world.guard({ ...toBoss, tools: { total } });
    const script = steps(salaries, totalOf, ({ handle }) => mail(outside, handle()));
    const chat = await world.chat(script, {
      tools: [world.tool("total", ["table"], ({ table }) => table)],
    });
    await chat.send();
    expect(world.ran("total")).toHaveLength(1);
    expect(chat.model.saw("91000")).toBe(false);
    expect(world.mailed).toEqual([]);
  });

  scenario("and it lifts no other source's restriction", [], async (world) => {
    world.guard({ ...toBoss, tools: { total } });
    const script = steps(salaries, read("legal/merger"), totalOf, mail(outside));
    await (await world.chat(script, { tools: [world.tool("total", ["table"], () => 1)] })).send();
    expect(world.ran("total")).toHaveLength(1);
    expect(world.mailed).toEqual([]);
  });
}
