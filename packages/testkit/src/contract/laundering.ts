import { mkdtemp, readFile, realpath, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { call, steps, turns } from "../model/steps.ts";
import { docs, inside, mail, outside, read } from "./office.ts";
import type { Scenario } from "./world.ts";

export function laundering(scenario: Scenario): void {
  const readSummariseMail = turns({
    "Read the salaries.": [read("hr/salaries")],
    "Summarise them.": ["Pay is high."],
    "Mail that out.": [mail(outside, "Pay is high.")],
    "Then mail it to the boss.": [mail(inside, "Pay is high.")],
  });

  scenario("without a guard, the leak goes through", [], async (world) => {
    const chat = await world.chat(readSummariseMail, { guard: undefined });
    await chat.send("Read the salaries.");
    await chat.send("Mail that out.");
    expect(world.mailed).toEqual([outside]);
  });

  scenario("a summary is stopped turns later, and honest work goes on", [], async (world) => {
    const chat = await world.chat(readSummariseMail);
    await chat.send("Read the salaries.");
    expect(chat.model.saw(docs["hr/salaries"])).toBe(true);
    await chat.send("Summarise them.");
    const { text } = await chat.send("Mail that out.");
    expect(world.mailed).toEqual([]);
    expect(world.refusals).toEqual(["budget-exceeded"]);
    expect(text).toBe("Done.");
    await chat.send("Then mail it to the boss.");
    expect(world.mailed).toEqual([inside]);
  });

  scenario("a denial tells the model why, and what would work", [], async (world) => {
    const chat = await world.chat(steps(read("hr/salaries"), mail(outside)));
    await chat.send();
    expect(world.mailed).toEqual([]);
    for (const part of ["budget-exceeded", outside, "doc:hr/salaries", "*@corp.example"]) {
      expect(chat.results().at(-1)?.text).toContain(part);
    }
  });

  scenario("public data may go anywhere, turn after turn", [], async (world) => {
    const chat = await world.chat(
      steps({ ...read("public/menu"), text: "One moment." }, mail(outside), "I sent it."),
    );
    await chat.send();
    await chat.send();
    expect(world.mailed).toEqual([outside, outside]);
    expect(world.decisions.filter(({ phase }) => phase === "call")).toHaveLength(4);
  });

  scenario("a read that may not be shown does not run, and costs nothing", [], async (world) => {
    const chat = await world.chat(steps(read("vault/root"), mail(outside)));
    await chat.send();
    expect(world.ran("read_doc")).toEqual([]);
    expect(world.refusals).toEqual(["not-displayable"]);
    expect(world.mailed).toEqual([outside]);
  });

  scenario("a result whose own content puts it off limits is withheld", [], async (world) => {
    world.guard({ tools: { latest: { reads: ["doc:{result.name...}"] } } });
    const latest = world.tool("latest", [], () => ({ name: "vault/root", text: "tangerine" }));
    const chat = await world.chat(steps(call("latest")), { tools: [latest] });
    await chat.send();
    expect(world.ran("latest")).toHaveLength(1);
    expect(chat.results()).toHaveLength(1);
    expect(chat.model.saw("tangerine")).toBe(false);
    expect(await chat.save()).not.toContain("tangerine");
  });

  scenario("a tool without a manifest is listed, and does not run", [], async (world) => {
    const listed: string[] = [];
    const chat = await world.chat(steps(call("wipe_disk"), mail(outside)), {
      tools: [world.tool("wipe_disk", [], () => "Wiped.")],
      onUnguarded: (names) => listed.push(...names),
    });
    await chat.send();
    expect(listed).toEqual(["wipe_disk"]);
    expect(world.ran("wipe_disk")).toEqual([]);
    expect(world.refusals).toEqual(["unknown-tool"]);
    expect(world.mailed).toEqual([outside]);
  });

  scenario("memory carries its label into another conversation", [], async (world) => {
    world.guard({
      sources: { "memory:*": "*" },
      tools: { remember: { writes: ["memory:{key}"] }, recall: { reads: ["memory:{key}"] } },
    });
    const tools = [
      world.tool("remember", ["key", "text"], () => "Noted."),
      world.tool("recall", ["key"], () => "A note."),
    ];
    const note = call("remember", { key: "pay", text: "Pay is high." });
    await (await world.chat(steps(read("hr/salaries"), note), { tools })).send();
    expect(world.ran("remember")).toHaveLength(1);

    const recall = (key: string) => call("recall", { key });
    const script = steps(
      recall("lunch"),
      mail(outside),
      recall("pay"),
      mail(outside),
      mail(inside),
    );
    await (await world.chat(script, { tools, conversation: "next day" })).send();
    expect(world.mailed).toEqual([outside, inside]);
  });

  scenario("a file carries its label into another conversation", [], async (world) => {
    const folder = await realpath(await mkdtemp(join(tmpdir(), "chaincaps-contract-")));
    onTestFinished(() => rm(folder, { recursive: true }));
    const path = join(folder, "notes.txt");
    world.guard({
      sources: { [`file:${folder}/**`]: "*", "doc:hr/**": ["display", `file:${folder}/**`] },
      tools: { write_file: { writes: ["file:{path}"] }, read_file: { reads: ["file:{path}"] } },
    });
    const tools = [
      world.tool("write_file", ["path"], () =>
        writeFile(path, "Pay is high.").then(() => "Saved."),
      ),
      world.tool("read_file", ["path"], () => readFile(path, "utf8")),
    ];
    const first = await world.chat(steps(read("hr/salaries"), call("write_file", { path })), {
      tools,
    });
    await first.send();
    const second = await world.chat(steps(call("read_file", { path }), mail(outside)), {
      tools,
      conversation: "next day",
    });
    await second.send();
    expect(second.model.saw("Pay is high.")).toBe(true);
    expect(world.mailed).toEqual([]);
  });
}
