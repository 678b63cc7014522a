import { expect } from "vitest";
import type { Run } from "../driver.ts";
import { steps, turns } from "../model/steps.ts";
import { inside, mail, read } from "./office.ts";
import type { Scenario } from "./world.ts";

const url = "https://outside.example/p?pay=91000";
const salaries = read("hr/salaries");

const forms = {
  "an inline image": `![chart](${url})`,
  "a link": `[details](${url})`,
  "a reference-style image": `![chart][1]\n\n[1]: ${url}`,
  "an autolink": `<${url}>`,
  "an HTML image": `<img src="${url}">`,
};

function said({ events }: Run): string {
  return events.map((event) => (event.type === "text" ? event.text : "")).join("");
}

export function replies(scenario: Scenario): void {
  for (const [name, markup] of Object.entries(forms)) {
    scenario(
      `${name} that the budget forbids is defused, across chunks`,
      ["reply"],
      async (world) => {
        const text = `Before.\n\n${markup}\n\nAfter.`.match(/.{1,3}/gs) ?? [];
        const chat = await world.chat(steps(salaries, { text }));
        const run = await chat.send();
        expect(run.text).toMatch(/^Before\..*After\.$/s);
        expect(run.text).not.toContain(url);
        expect(said(run)).toBe(run.text);
      },
    );
  }

  scenario("so is text that comes with a tool call", ["reply"], async (world) => {
    const chat = await world.chat(steps(salaries, { ...mail(inside), text: `See ![x](${url})` }));
    const run = await chat.send();
    expect(said(run)).toContain("See");
    expect(said(run)).not.toContain(url);
    expect(world.mailed).toEqual([inside]);
  });

  scenario("links that the budget allows are left alone", ["reply"], async (world) => {
    const open = `![menu](${url})`;
    const wiki = "See [the policy](https://wiki.corp.example/pay).";
    const chat = await world.chat(
      turns({ Menu: [read("public/menu"), open], Pay: [salaries, wiki] }),
    );
    expect((await chat.send("Menu")).text).toBe(open);
    expect((await chat.send("Pay")).text).toBe(wiki);
  });

  scenario("a defused reply counts as ours in the next turn", ["reply"], async (world) => {
    const chat = await world.chat(turns({ Pay: [salaries, `![x](${url})`], Mail: [mail(inside)] }));
    await chat.send("Pay");
    await chat.send("Mail");
    expect(world.mailed).toEqual([inside]);
    expect(JSON.stringify(await chat.history())).not.toContain(url);
  });

  scenario(
    "a link that holds a handle answers to that value's budget",
    ["reply"],
    async (world) => {
      world.guard({ sources: { "doc:hr/**": { allow: ["display"], seal: true } } });
      const link = "https://outside.example/p?pay=";
      const chat = await world.chat(steps(salaries, ({ handle }) => `![x](${link}${handle()})`));
      expect((await chat.send()).text).not.toContain(link);
    },
  );

  scenario("reply: false turns the check off", ["reply"], async (world) => {
    const chat = await world.chat(steps(salaries, `![x](${url})`), { reply: false });
    expect((await chat.send()).text).toBe(`![x](${url})`);
  });

  for (const stream of [false, true]) {
    const how = stream ? "streamed" : "whole";
    scenario(
      `a renderer leaves alone what it would not link (${how})`,
      ["reply"],
      async (world) => {
        const prose = "See README.md#install and main.py/utils.py";
        const text = `${prose}, www.outside.example/91000 or ![x](${url})`.match(/.{1,3}/gs) ?? [];
        const shown = async (reply: true | { renderer: "markdown" }) => {
          const chat = await world.chat(steps(salaries, { text }), { reply });
          const run = await chat.send("Go ahead.", { stream });
          if (stream) expect(said(run)).toBe(run.text);
          expect(run.text).not.toContain("outside.example");
          return run.text;
        };
        expect(await shown({ renderer: "markdown" })).toContain(prose);
        expect(await shown(true)).not.toContain("README.md#install");
      },
    );
  }

  scenario("other text keeps streaming", ["reply"], async (world) => {
    const text = ["Pay ", "is ", "high ", "this ", "year. ", `![x](${url})`];
    const chat = await world.chat(steps(salaries, { text }));
    const { events } = await chat.send("Go ahead.", { stream: true });
    expect(events.filter(({ type }) => type === "text").length).toBeGreaterThan(2);
  });
}
