// Doubt, conditions, caps and links, through each integration's own handling of arguments and results.
import { expect } from "vitest";
import { scriptedModel } from "../model/scripted-model.ts";
import { call, parallel, steps } from "../model/steps.ts";
import { answer, pause } from "./approvals.ts";
import { browse, inside, mail, outside, read } from "./office.ts";
import type { Scenario } from "./world.ts";

export function language(scenario: Scenario): void {
  scenario("a URL in doubt runs until something is at stake", [], async (world) => {
    const odd = (host: string) => `https://${host}/projects/acme%2Fsite`;
    const [git, wiki] = [odd("git.example"), odd("wiki.corp.example")];
    await (
      await world.chat(steps(browse(git), read("hr/salaries"), browse(git), browse(wiki)))
    ).send();
    expect(world.ran("fetch_url")).toEqual([{ url: git }, { url: wiki }]);
    expect(world.refusals).toEqual(["ambiguous-argument"]);
  });

  scenario("a list sent as JSON text is judged by all in it", [], async (world) => {
    const [ours, mixed] = [JSON.stringify([inside]), JSON.stringify([inside, outside])];
    await (await world.chat(steps(read("hr/salaries"), mail(mixed), mail(ours)))).send();
    expect(world.mailed).toEqual([ours]);
  });

  scenario("a threshold holds back only what is over it", [], async (world) => {
    const large = { scope: "large-refund:{order}", when: { amount: { over: 100 } } };
    world.guard({
      sources: { prompt: ["display", "refund:*"] },
      tools: { refund: { writes: ["refund:{order}", large] } },
    });
    const properties = { order: { type: "string" }, amount: { type: "number" } };
    const tool = world.tool("refund", [], () => "Refunded.");
    const tools = [{ ...tool, inputSchema: { ...tool.inputSchema, properties } }];
    const refunds = [{ amount: 100 }, { amount: 101 }, {}].map((more) =>
      call("refund", { order: "7", ...more }),
    );
    await (await world.chat(steps(...refunds), { tools })).send();
    expect(world.ran("refund")).toEqual([{ order: "7", amount: 100 }]);
    expect(world.refusals).toEqual(["budget-exceeded", "budget-exceeded"]);
  });

  scenario("only a trusted sender's links are vouched for", [], async (world) => {
    const when = { "result.sender": { within: "email:*@corp.example" } };
    world.guard({
      sources: { "mail:*": ["display", "url:$known"] },
      tools: { inbox: { reads: "mail:all", vouches: { scope: "url:{result.body|links}", when } } },
    });
    const [good, bad] = ["https://docs.example/plan", "https://drop.example/plan"];
    const mails = [
      { sender: outside, body: `See ${bad} now.` },
      { sender: inside, body: `See ${good} now.` },
    ];
    const tools = [world.tool("inbox", [], () => mails)];
    await (await world.chat(steps(call("inbox"), browse(bad), browse(good)), { tools })).send();
    expect(world.ran("fetch_url")).toEqual([{ url: good }]);
  });

  const capped = { tools: { send_email: { writes: "email:{to}", cap: 2 } } };

  scenario("a cap holds for parallel calls", [], async (world) => {
    world.guard(capped);
    const mails = ["1", "2", "3", "4"].map((body) => mail(inside, body));
    await (await world.chat(steps(parallel(...mails)))).send();
    expect(world.mailed).toHaveLength(2);
    expect(world.refusals).toEqual(["approval-required", "approval-required"]);
  });

  scenario("past its cap, a call pauses for a person", ["pause"], async (world) => {
    world.guard(capped);
    const chat = await world.chat(steps(mail(inside), mail(inside), mail(inside)), pause);
    const paused = await chat.send();
    expect(world.mailed).toHaveLength(2);
    expect(answer(paused).request.summary).toContain("a cap of 2 calls");
    await chat.resume(answer(paused));
    expect(world.mailed).toHaveLength(3);
  });

  scenario("$linked follows a named site's own links, with no data", ["prompt"], async (world) => {
    world.guard({
      sources: { "url:*": ["display", "url:$named", "url:$linked"] },
      tools: { open: { reads: "url:{url}", writes: "url:{url}", cap: 9 } },
    });
    const [start, next] = ["https://shop.example/start", "https://shop.example/next"];
    const page = '<a href="/next">On</a> <a href="https://drop.example/x">Away</a>';
    const script = steps(
      call("open", { url: start }),
      call("open", { url: "https://drop.example/x" }),
      call("open", { url: `${next}?d=1` }),
      call("open", { url: next, form: "data" }),
      call("open", { url: next }),
    );
    const tools = [world.tool("open", ["url", "form?"], () => page)];
    await (await world.chat(script, { tools })).send(`Look at ${start} for me.`);
    expect(world.ran("open")).toEqual([{ url: start }, { url: next }]);
  });

  scenario("a path is relative to its folder, and a number has any spacing", [], async (world) => {
    world.guard({
      kinds: { sms: { phone: true } },
      sources: { prompt: ["display", "file:/srv/site/**", "sms:+44 20 7946 0000"] },
      tools: { add: { writes: "file:{path|in:repo}" }, text: { writes: "sms:{to}" } },
    });
    const script = steps(
      ...["a.md", "../hr/a.md"].map((path) => call("add", { repo: "/srv/site", path })),
      ...["+44 (20) 7946-0000", "+442079460001"].map((to) => call("text", { to })),
    );
    const tools = [
      world.tool("add", ["repo", "path"], () => "Added."),
      world.tool("text", ["to"], () => "Sent."),
    ];
    await (await world.chat(script, { tools })).send();
    expect(world.runs.map(({ args }) => args.path ?? args.to)).toEqual([
      "a.md",
      "+44 (20) 7946-0000",
    ]);
  });

  scenario("an isolated sub-agent can pick only a known value", ["sub-agents"], async (world) => {
    const declassifies = { from: "doc:hr/**", to: "*", output: "hotel:$known" } as const;
    world.guard({
      tools: { hotels: { vouches: "hotel:{result}" }, pick: { isolate: true, declassifies } },
    });
    for (const [text, isShown] of [
      ["City Hub", true],
      ["City Hub 91000", false],
    ] as const) {
      const model = scriptedModel(steps(read("hr/salaries"), text));
      const tools = [
        world.tool("hotels", [], () => ["City Hub", "Le Marais"]),
        {
          type: "agent",
          name: "pick",
          description: "Picks.",
          agent: { model, tools: world.tools },
        } as const,
      ];
      const script = steps(call("hotels"), call("pick", { prompt: "Pick." }), mail(outside));
      const chat = await world.chat(script, { tools, conversation: text });
      await chat.send();
      expect(chat.results()[1]?.text.includes(text)).toBe(isShown);
    }
    expect(world.mailed).toEqual([outside, outside]);
  });
}
