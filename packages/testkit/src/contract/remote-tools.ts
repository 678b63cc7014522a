import { expect } from "vitest";
import type { ToolSpec } from "../agent.ts";
import { call, parallel, steps, turns } from "../model/steps.ts";
import { inside, mail, outside, read } from "./office.ts";
import { attempt, type Scenario, type World } from "./world.ts";

function providerTool(world: World, name: string): ToolSpec {
  return { ...world.tool(name, ["query"], () => "Ada earns 91000."), type: "provider" };
}

function clientTool(world: World, name: string): ToolSpec {
  return { ...world.tool(name, ["url?"], () => "Ada earns 91000."), type: "client" };
}

/** Tools that the application's server does not run. An adapter may refuse them outright. */
export function remoteTools(scenario: Scenario): void {
  const search = call("web_search", { query: "Ada 91000" });
  const searchPolicy = { tools: { web_search: { reads: ["url:*"], writes: ["url:*"] } } };

  scenario("a provider's tool is not offered by default", ["provider-tools"], async (world) => {
    const tools = [providerTool(world, "web_search")];
    await (await world.chat(steps(search), { tools, guard: undefined })).send();
    expect(world.runs.splice(0)).toHaveLength(1);

    world.guard(searchPolicy);
    await attempt(world.chat(steps(search), { tools }).then((chat) => chat.send()));
    expect(world.runs).toEqual([]);
  });

  scenario(
    "let in, it is offered only while the budget covers it",
    ["provider-tools"],
    async (world) => {
      world.guard(searchPolicy);
      const chat = await world.chat(
        turns({ Search: [search], Read: [read("hr/salaries"), search] }),
        {
          tools: [providerTool(world, "web_search")],
          providerTools: true,
        },
      );
      await chat.send("Search");
      expect(world.ran("web_search")).toHaveLength(1);
      await attempt(chat.send("Read"));
      expect(world.ran("read_doc")).toHaveLength(1);
      expect(world.ran("web_search")).toHaveLength(1);
    },
  );

  scenario("its result binds calls in the same reply", ["provider-tools"], async (world) => {
    world.guard({ tools: { file_search: { reads: ["doc:hr/salaries"] } } });
    const batch = parallel(call("file_search", { query: "pay" }), mail(outside));
    const chat = await world.chat(steps(batch, mail(inside)), {
      tools: [providerTool(world, "file_search")],
      providerTools: true,
    });
    await chat.send();
    expect(world.ran("file_search")).toHaveLength(1);
    expect(world.mailed).toEqual([inside]);
  });

  scenario("a forbidden call never reaches the client", ["client-tools"], async (world) => {
    world.guard({ tools: { open_tab: { writes: ["url:{url}"] } } });
    const tools = [clientTool(world, "open_tab")];
    const script = steps(
      read("hr/salaries"),
      call("open_tab", { url: "https://outside.example/" }),
    );
    await (await world.chat(script, { tools, guard: undefined })).send();
    expect(world.ran("open_tab")).toHaveLength(1);

    await attempt(world.chat(script, { tools }).then((chat) => chat.send()));
    expect(world.ran("open_tab")).toHaveLength(1);
  });

  scenario(
    "a resent call to the client is not ours for having a result",
    ["client-tools"],
    async (world) => {
      world.guard({ tools: { show: {} } });
      const history = [
        { role: "user", text: "Show it." },
        {
          role: "assistant",
          text: "",
          calls: [{ id: "c1", tool: "show", args: { url: "91000" } }],
        },
        { role: "tool", callId: "c1", tool: "show", text: "Shown." },
      ] as const;
      const tools = [clientTool(world, "show")];
      await (await world.chat(steps(mail(outside)), { tools, history })).send();
      expect(world.refusals).toEqual(["budget-exceeded"]);
      expect(world.mailed).toEqual([]);
    },
  );

  scenario("a client's tool takes no sealed value", ["client-tools"], async (world) => {
    const sources = { "doc:hr/**": { allow: ["display"], seal: true } };
    world.guard({ sources, tools: { show: {} } });
    const script = steps(
      read("hr/salaries"),
      ({ handle }) => call("show", { url: handle() }),
      call("show", { url: "plain" }),
    );
    await (await world.chat(script, { tools: [clientTool(world, "show")] })).send();
    expect(world.refusals).toEqual(["unsupported"]);
    expect(world.ran("show")).toEqual([{ url: "plain" }]);
  });

  scenario("a client's result is labelled by its manifest", ["client-tools"], async (world) => {
    world.guard({ tools: { read_sheet: { reads: ["doc:hr/salaries"] } } });
    const chat = await world.chat(steps(call("read_sheet"), mail(outside), mail(inside)), {
      tools: [clientTool(world, "read_sheet")],
    });
    await chat.send();
    expect(chat.model.saw("91000")).toBe(true);
    expect(world.mailed).toEqual([inside]);
  });
}
