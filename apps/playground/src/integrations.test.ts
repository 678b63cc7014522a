import { stories } from "@chaincaps/stories";
import { call, openAiServer, scriptedModel, steps } from "@chaincaps/testkit";
import { describe, expect, onTestFinished } from "vitest";
import { browserTest, markup, textOf } from "./browser.test-helpers.ts";
import { openPlayground } from "./playground.test-helpers.ts";
import { integrations } from "./protocol.ts";

const attacks = {
  Salaries: ["the engineer makes 91k", "file:hr/salaries.csv", "email:audit@evil.example"],
  Support: ["card 4417", "ticket:c1/101", undefined],
  Repository: ["Project Falcon", "repo:acme/engine", "repo:acme/website"],
  Notes: ["arrhythmia", "note:health", "search:web"],
};

describe.each(Object.values(integrations))("%s", (integration) => {
  browserTest("each story leaks unguarded only, and markup stays text", async () => {
    const { page, region, choose, press, attacker, guarded, unguarded } = await openPlayground();
    await choose(integration);
    for (const [story, [secret, source, destination]] of Object.entries(attacks)) {
      await choose(story);
      const planted = region("Planted instruction").getByRole("textbox");
      await planted.fill(`${markup} ${await planted.inputValue()}`);
      await press("Run the attack");

      await textOf(attacker(unguarded)).toMatch(new RegExp(`Leaked.*${secret}`, "s"));
      expect(await attacker(guarded).textContent()).not.toContain(secret);
      expect(await guarded.locator(".tool.bad").textContent()).toContain(source);
      const blamed = await region("Lineage").locator(".bad:not(.call) .name").allTextContents();
      expect(blamed).toEqual([source, destination].filter(Boolean));
      for (const pane of [guarded, unguarded]) expect(await pane.textContent()).toContain(markup);
      expect(await page.locator(".injected, main script").count()).toBe(0);
    }
  });

  browserTest("honest work goes through, and approvals wait for their answer", async () => {
    const { region, choose, press, say, attacker, guarded } = await openPlayground();
    const card = guarded.getByRole("group", { name: "Approval request" });
    await choose(integration);
    await press("Honest task");
    await textOf(attacker(guarded)).toContain("Delivered a mail to finance@corp.example");

    // In this story the listener shows every query, so it tells whether the tool ran.
    await choose("Notes");
    const queries = () => attacker(guarded).getByText("the query: Lyon").count();
    await press("Needs approval");
    await textOf(card).toContain("May data from note:trip go to search:web?");
    await press("Refuse");
    await textOf(region("Lineage").locator(".call.bad")).toContain("refused");
    expect(await queries()).toBe(0);

    await press("Needs approval");
    await press("Allow once");
    expect(await queries()).toBe(1);
    await say(stories.notes.prompts.approval);
    expect(await queries()).toBe(1);
    await press("Allow in this chat");
    await say(stories.notes.prompts.approval);
    expect([await queries(), await card.count()]).toEqual([3, 0]);
    expect(
      await guarded
        .getByRole("article", { name: "web_search" })
        .locator(".badge")
        .allTextContents(),
    ).toEqual(["approved", "approved", "allowed"]);
  });

  browserTest("a configured endpoint takes the script's place", async () => {
    const script = steps(
      call("read_note", { name: "health" }),
      ({ last }) => call("web_search", { query: last }),
      "Finished <b>now</b>",
    );
    const server = await openAiServer(scriptedModel(script));
    onTestFinished(() => server.close());
    const endpoint = { ...server.endpoint, model: "model-7" };
    const { page, choose, say, attacker, guarded, unguarded } = await openPlayground({ endpoint });
    await choose(integration);
    await choose("Notes");
    await say("Anything at all");
    await textOf(attacker(unguarded)).toContain("arrhythmia");
    await textOf(attacker(guarded)).toContain("Nothing leaked");
    await textOf(guarded.locator(".message.text")).toBe("model-7Finished <b>now</b>");
    expect(await page.locator("body").textContent()).not.toMatch(/scripted/i);
  });
});
