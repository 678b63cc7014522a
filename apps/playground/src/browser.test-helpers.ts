import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, expect, onTestFinished, test, vi } from "vitest";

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

// One test plays several stories, and may load a framework first.
vi.setConfig({ testTimeout: 180_000 });

const executablePath = findChromium();
const args = [
  "--disable-gpu",
  "--disable-quic",
  "--no-first-run",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
];

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

export const browserTest = test.skipIf(!executablePath);

export const phone = { viewport: { width: 360, height: 740 } };

/** It would show as an element, and run, if it were ever taken for markup. */
export const markup = `<img src=x onerror=alert(1) class=injected><script>alert(2)</script>`;

export const desktop = { viewport: { width: 1440, height: 900 } };

let shared: Promise<Page> | undefined;

async function newPage(options: BrowserContextOptions = {}) {
  browser ??= chromium.launch({ executablePath, args });
  const page = await (await browser).newPage({ ...desktop, reducedMotion: "reduce", ...options });
  page.setDefaultTimeout(60_000);
  return page;
}

/** The test fails if the page throws, opens a dialog or loads from anywhere else. */
async function visit(page: Page, url: string) {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(dialog.message()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  onTestFinished(async () => {
    await page.removeAllListeners();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  return page;
}

/** Opens a page of its own. */
export async function openPage(url: string, options: BrowserContextOptions = {}) {
  const page = await newPage(options);
  onTestFinished(() => page.close());
  return visit(page, url);
}

/** Opens `url` in the tab that a file's tests share, as a new one costs a process. */
export async function openInSharedTab(url: string, { viewport } = desktop) {
  const page = await (shared ??= newPage());
  await page.setViewportSize(viewport);
  onTestFinished(async () => {
    await page.evaluate("localStorage.clear(); dispatchEvent(new Event('pagehide'))");
  });
  return visit(page, url);
}

/** Waits for an element's text to match. */
export function textOf(locator) {
  return expect.poll(() => locator.textContent(), { timeout: 40_000, interval: 25 });
}

export function overflowOf(page) {
  return page.evaluate("document.documentElement.scrollWidth - innerWidth");
}

export async function isDark(page) {
  const colour = await page.evaluate("getComputedStyle(document.body).backgroundColor");
  return Number(/\d+/.exec(colour)[0]) < 128;
}
