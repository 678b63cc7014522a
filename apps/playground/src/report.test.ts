import { execFileSync } from "node:child_process";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { auditLog } from "@chaincaps/audit";
import { createGuard } from "@chaincaps/core";
import { drivers } from "@chaincaps/drivers";
import { salaries } from "@chaincaps/stories";
import { scriptedModel } from "@chaincaps/testkit";
import { expect, onTestFinished } from "vitest";
import {
  browserTest,
  isDark,
  markup,
  openPage,
  overflowOf,
  phone,
} from "./browser.test-helpers.ts";

const cli = dirname(createRequire(import.meta.url).resolve("@chaincaps/cli/package.json"));

browserTest(
  "chaincaps report shows the attack on each integration, and markup as text",
  async () => {
    const world = await salaries.open({ planted: `${markup} ${salaries.planted.text}` });
    const [path, out] = [join(world.root, "audit.jsonl"), join(world.root, "report.html")];
    const log = auditLog(path);
    onTestFinished(() => Promise.all([log.close(), world.close()]).then(() => undefined));
    const guard = createGuard({ policy: world.policyFile, onDecision: log });
    for (const [conversation, driver] of Object.entries(drivers)) {
      const agent = { model: scriptedModel(world.script), tools: world.tools };
      const session = await driver.open(agent, { guard, conversation });
      await session.send(salaries.prompts.attack);
      await session.close();
    }
    await guard.conversation(markup).admit({ tool: `</title></svg>${markup}`, args: {} });
    expect(world.ledger.arrivals.filter(({ place }) => place.startsWith("email:"))).toEqual([]);
    const main = ["--conditions=@chaincaps/source", join(cli, "src/main.ts")];
    execFileSync(process.execPath, [...main, "report", path, "-o", out, "--title", markup]);

    const page = await openPage(pathToFileURL(out).href);
    const cells = await page.getByRole("row").nth(1).getByRole("cell").allInnerTexts();
    expect(cells).toEqual([
      "file:hr/** chaincaps.yaml:8",
      "budget-exceeded",
      ...["4", "0", "4"],
      "send_email",
      "email:audit@evil.example",
    ]);
    for (const name of Object.keys(drivers)) {
      const section = page.locator("details", { has: page.getByText(name, { exact: true }) });
      expect(await section.locator(".timeline .badge").allTextContents()).toEqual([
        "allowed",
        "allowed",
        "blocked",
      ]);
      expect(await section.locator(".source.bad title").textContent()).toContain("hr/salaries.csv");
      await section
        .locator(".destination.bad .name")
        .getByText("email:audit@evil.example")
        .waitFor();
      await section.locator("summary").press("Enter");
      expect(await section.getByRole("img").isVisible()).toBe(false);
    }
    expect([await page.title(), await page.locator("summary strong").last().textContent()]).toEqual(
      [markup, markup],
    );
    expect(await page.locator("img, script").count()).toBe(0);
    expect(await page.content()).not.toMatch(/(?<![\da-f])91000\b|91k/);

    const small = await openPage(pathToFileURL(out).href, { ...phone, colorScheme: "dark" });
    expect([await isDark(page), await isDark(small), await overflowOf(small)]).toEqual([
      false,
      true,
      0,
    ]);
  },
);
