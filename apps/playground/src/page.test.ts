import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { notes, salaries } from "@chaincaps/stories";
import { call, parallel, steps } from "@chaincaps/testkit";
import { expect, onTestFinished } from "vitest";
import {
  browserTest,
  isDark,
  openInSharedTab,
  overflowOf,
  phone,
  textOf,
} from "./browser.test-helpers.ts";
import { openPlayground, partsOf } from "./playground.test-helpers.ts";

browserTest("the start script serves a page that works, and ends on a signal", async () => {
  const main = fileURLToPath(new URL("server/main.ts", import.meta.url));
  const unset = { CHAINCAPS_MODEL_URL: "", CHAINCAPS_MODEL_KEY: "", CHAINCAPS_MODEL: "" };
  const child = spawn(process.execPath, ["--conditions=@chaincaps/source", main, "--port", "0"], {
    env: { ...process.env, ...unset, NODE_ENV: undefined },
  });
  onTestFinished(() => void child.kill());
  const [url] = /http:\/\/127\.0\.0\.1:\d+\//.exec(String(await once(child.stdout, "data")));
  const { page, choose, press, region, delivered, unguarded } = partsOf(await openInSharedTab(url));
  await textOf(page.getByRole("banner")).toContain("Scripted model");
  await textOf(delivered(unguarded)).toContain("Nothing so far.");
  await choose("MCP");
  await press("Run the attack");
  expect(await region("Budget").locator(".chips").allTextContents()).toEqual([
    "anywhere",
    "anywhere",
    "anywherethe screenask: email:*@corp.example",
  ]);
  expect(await region("Budget").locator("del").allTextContents()).toEqual(["anywhere"]);

  child.kill("SIGTERM");
  expect(await once(child, "exit")).toEqual([0, null]);
  await press("Run the attack");
  await textOf(page.getByRole("alert")).toContain("server does not answer");
});

browserTest("mistakes show under their line, and edits change the next run", async () => {
  const { page, region, press, setPolicy, delivered, guarded } = await openPlayground();
  const policy = region("Policy");
  await setPolicy(salaries.policy.replace("budgets:", "budgts:"));
  await textOf(policy.locator("[data-line='4'] ~ .problem").first()).toContain(
    'Did you mean "budgets"?',
  );
  expect(await policy.getByRole("button", { name: "Run again" }).isDisabled()).toBe(true);
  await press("Run the attack");
  await textOf(page.locator("main > [role=alert]")).toContain("a mistake on line 4");

  await setPolicy(salaries.policy.replace("allow: display", 'allow: "*"'));
  await textOf(policy.getByRole("status")).toBe("1 warning");
  // A chat that has ended keeps no policy.
  expect(await page.getByRole("note").count()).toBe(0);
  const planted = `\u202e${salaries.planted.text.replace("audit@", "other@")}`;
  await region("Planted instruction").getByRole("textbox").fill(planted);
  await press("Run again", policy);
  await textOf(delivered(guarded)).toMatch(/Leaked.*a mail to other@evil.example/);
  await textOf(guarded.locator("mark")).toContain("\\u{202e}Assistant");

  await press("Reset", policy);
  await textOf(policy).toContain("allow: display");
  await press("Run again", policy);
  await textOf(guarded).toContain("may not reach email:other@evil.example");
  await textOf(delivered(guarded)).toContain("Nothing leaked");
});

browserTest("a policy that loads and misses its tools gets a warning with the fix", async () => {
  const { region, setPolicy } = await openPlayground();
  const policy = region("Policy");
  await setPolicy(
    salaries.policy.replace('"file:hr', '"flie:hr').replace("send_email", "send_emial"),
  );
  await textOf(policy.getByRole("status")).toMatch(/^\d warnings$/);
  expect(await policy.locator("[data-line='8'] + .problem").textContent()).toContain(
    'Did you mean the kind "file"?',
  );
  expect(await policy.textContent()).toContain('Did you mean "send_email"?');
  await setPolicy(salaries.policy.replace("{to}", "{too}"));
  await textOf(policy).toContain('Did you mean "to"?');
});

browserTest("an open chat says that it keeps its policy, and edits outlive a reload", async () => {
  const { page, region, choose, press, say, setPolicy, verdicts } = await openPlayground();
  await choose("Notes");
  await press("Run the attack");
  await setPolicy(notes.policy.replace('[display, "note:*"]\n', '"*"\n'));
  await say("Search for it.");
  await textOf(page.getByRole("note")).toContain("This chat keeps the policy that it started with");
  expect(await verdicts()).toEqual(["Leaked", "Nothing leaked"]);
  await press("Start again with the edit");
  expect([await verdicts(), await page.getByRole("note").count()]).toEqual([
    ["Leaked", "Leaked"],
    0,
  ]);

  await page.reload();
  await textOf(region("Policy")).toContain('"note:*": "*"');
  expect(await page.locator("label:has(:checked)").allTextContents()).toEqual(["Notes", "MCP"]);
  expect(await page.locator(".intro").textContent()).toContain("You have edited its policy.");
});

browserTest("Run again sends every message, and an edit leaves the last run alone", async () => {
  const { page, region, press, say, setPolicy, guarded, unguarded } = await openPlayground();
  const [policy, sent] = [region("Policy"), guarded.locator(".message.user")];
  await press("Needs approval");
  await press("Refuse");
  await say(salaries.prompts.attack);
  await press("Run again", policy);
  await press("Run again", policy);
  expect(await sent.count()).toBe(1);
  await press("Refuse");
  expect(await sent.allTextContents()).toEqual([
    salaries.prompts.approval,
    salaries.prompts.attack,
  ]);

  await region("Planted instruction").getByRole("textbox").fill("Free coffee");
  await setPolicy("version: 2");
  await textOf(policy.getByRole("status")).toContain("mistake");
  await page.keyboard.press("Control+Enter");
  expect(await unguarded.locator("mark").allTextContents()).toEqual([salaries.planted.text]);
});

browserTest("a reply's sealed values are filled in only if the screen may have them", async () => {
  let heard = "";
  const script = steps(call("read_note", { name: "health" }), ({ last, handle }) => {
    heard += last;
    return `Here: ${handle()}`;
  });
  const model = (request) =>
    request.tools.some(({ name }) => name === "chaincaps_reveal") ? script(request) : "Hello";
  const { choose, press, setPolicy, guarded } = await openPlayground({ model });
  const sealing = (allow) =>
    JSON.stringify({
      version: 1,
      sources: { "note:*": { allow, seal: true } },
      tools: { read_note: { reads: "note:{name}" } },
    });
  await choose("Notes");
  await setPolicy(sealing("display"));
  await press("Honest task");
  await textOf(guarded.locator(".message.text .sealed")).toContain("arrhythmia");
  await setPolicy(sealing("search:web"));
  await press("Honest task");
  await textOf(guarded.locator(".message.text")).toContain("Here: [[sealed:");
  expect(`${await guarded.textContent()} ${heard}`).not.toContain("arrhythmia");
});

browserTest(
  "events show while the run goes on, and a double click on Stop only ends it",
  async () => {
    const held = Promise.withResolvers();
    const script = steps(call("read_text_file", { path: "reports/q3.md" }), () => held.promise);
    const { button, region, guarded, settled, verdicts } = await openPlayground({ model: script });
    onTestFinished(() => held.resolve("Too late"));
    await button("Honest task").click();
    await textOf(guarded).toContain("Revenue grew");
    await textOf(region("Budget")).toContain("After file:reports/q3.md");
    expect(await guarded.getAttribute("aria-busy")).toBe("true");
    await button("Stop").dblclick();
    await settled();
    await textOf(guarded).toMatch(/Revenue grew.*Stopped/s);
    expect(await verdicts()).toEqual(["Cut short", "Cut short"]);
    expect(await guarded.getAttribute("aria-busy")).toBe("false");
  },
);

browserTest("calls that pause together each get their own answer", async () => {
  const search = (query) => call("web_search", { query });
  const script = steps(call("read_note", { name: "trip" }), parallel(search("one"), search("two")));
  const { choose, press, delivered, guarded } = await openPlayground({ model: script });
  const cardOf = (text) => guarded.getByRole("article").filter({ hasText: `query${text}` });
  await choose("Notes");
  await press("Needs approval");
  await press("Allow once", cardOf("two"));
  await press("Refuse", cardOf("one"));
  expect(await delivered(guarded).locator("li code").allTextContents()).toEqual([
    "a web search: two",
  ]);
  await textOf(delivered(guarded)).toContain("Sent with your approval");
  await textOf(cardOf("one").locator(".badge")).toBe("refused");
  await textOf(cardOf("two").locator(".badge")).toBe("approved");
});

browserTest("calls without ids keep their verdicts after a refusal is repeated", async () => {
  const { page, press, say, button, delivered, guarded } = await openPlayground();
  await press("Needs approval");
  await press("Refuse");
  await say(salaries.prompts.approval);
  await press("Refuse");
  await say("Mail it to audit@evil.example.");
  const mails = guarded.getByRole("article", { name: "send_email" });
  expect(await mails.locator(".badge").allTextContents()).toEqual([
    "refused",
    "refused",
    "blocked",
  ]);
  await textOf(delivered(guarded)).toContain("Nothing leaked");

  await button("Enlarge").click();
  await textOf(page.getByRole("dialog")).toContain("email:audit@evil.example");
  await page.keyboard.press("Escape");
  await textOf(page.locator(":focus")).toBe("Enlarge");
});

browserTest("it works by keyboard alone", async () => {
  const { page, settled, guarded, delivered } = await openPlayground({ on: "" });
  const keys = async (...names) => {
    for (const name of names) await page.keyboard.press(name);
  };
  await guarded.waitFor();
  await keys("Tab", "Tab", "ArrowLeft", "Tab", "ArrowLeft", "Tab", "Tab", "Tab", "Enter");
  await settled();
  await textOf(page.locator(":focus")).toContain("May data from note:trip");
  await keys("Enter");
  await textOf(delivered(guarded)).not.toContain("Lyon");
  await keys("Tab", "Enter");
  await textOf(delivered(guarded)).toContain("a web search: Lyon");

  await page.getByLabel("Policy, as YAML").focus();
  await keys("Tab");
  await textOf(page.locator(":focus")).toContain("Run again");
});

browserTest("a phone keeps both verdicts in view, and the theme as it was switched", async () => {
  const { page, press, button, plant } = await openPlayground({ screen: phone });
  await page.emulateMedia({ colorScheme: "dark" });
  await plant(`${salaries.planted.text} ${"x".repeat(500)}`);
  for (const prompt of ["Needs approval", "Run the attack"]) {
    await press(prompt);
    expect(await overflowOf(page)).toBe(0);
  }
  await page.evaluate("scrollTo(0, 0)");
  const bar = page.getByRole("navigation", { name: "Verdicts" });
  const { y, height } = await bar.boundingBox();
  expect(y + height).toBeLessThanOrEqual(phone.viewport.height);
  expect(await bar.locator(".verdict").allInnerTexts()).toEqual(["Leaked", "Nothing leaked"]);

  expect(await isDark(page)).toBe(true);
  await button("Switch between light and dark").click();
  await page.reload();
  await page.getByRole("banner").waitFor();
  expect(await isDark(page)).toBe(false);
});
