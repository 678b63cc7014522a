import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished, test, vi } from "vitest";

function findChromium() {
  const { CHAINCAPS_TEST_CHROMIUM, CHAINCAPS_TEST_REQUIRE_SERVICES, PATH = "" } = process.env;
  const onPath = PATH.split(delimiter).flatMap((folder) =>
    ["chromium", "chromium-browser"].map((name) => join(folder, name)),
  );
  const found = CHAINCAPS_TEST_CHROMIUM || onPath.find((path) => existsSync(path));
  if (found) return found;
  const reason = "There is no chromium on PATH, and CHAINCAPS_TEST_CHROMIUM is not set";
  if (CHAINCAPS_TEST_REQUIRE_SERVICES === "1") {
    throw new Error(`${reason}, but CHAINCAPS_TEST_REQUIRE_SERVICES is 1.`);
  }
  process.stderr.write(`${reason}: skipping the browser tests.\n`);
  return undefined;
}

vi.setConfig({ testTimeout: 180_000 });

const executablePath = findChromium();
const args = ["--disable-gpu", "--disable-quic"];

export const browserTest = test.skipIf(!executablePath);

/** Opens a page. The test fails if the page throws or loads from anywhere else. */
export async function openPage(url: string) {
  const browser = await chromium.launch({ executablePath, args });
  const faults = [];
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  await page.goto(url);
  return page;
}

/** Waits for an element's text to match. */
export function textOf(locator) {
  return expect.poll(() => locator.textContent(), { timeout: 40_000, interval: 25 });
}
