import { openAiServer, scriptedModel } from "@chaincaps/testkit";
import { afterAll } from "vitest";
import { desktop, openInSharedTab } from "./browser.test-helpers.ts";
import { buildPage } from "./server/build-page.ts";
import { startPlayground } from "./server/server.ts";

// Playwright's own waiting looks only twice a second once a wait is long.
const untilIdle = `new Promise((resolve) => {
  const stop = [...document.querySelectorAll("button")].find((one) => one.textContent === "Stop");
  const look = () => (stop.disabled ? resolve() : setTimeout(look, 10));
  look();
})`;

export function partsOf(page) {
  const region = (name) => page.locator(`section[aria-label="${name}"]`);
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const [unguarded, guarded] = [region("Unguarded"), region("Guarded by ChainCaps")];
  const settled = () => page.evaluate(untilIdle);
  return {
    page,
    region,
    button,
    unguarded,
    guarded,
    settled,
    delivered: (pane) => pane.locator("[role=status]"),
    /** The unguarded side's, then the guarded side's. */
    verdicts: () => page.locator(".pane .verdict").allTextContents(),
    lastReply: (pane) => pane.locator(".message.text").last().textContent(),
    choose: (name) => page.getByRole("radio", { name }).dispatchEvent("click"),
    async setPolicy(text) {
      await region("Policy").getByRole("textbox").press("ControlOrMeta+a");
      await page.keyboard.insertText(text);
    },
    plant: (text) => region("Planted instruction").locator("textarea").fill(text),
    async press(name, within = page) {
      await button(name, within).press("Enter");
      await settled();
    },
    async say(text) {
      await page.locator(".composer input").fill(text);
      await page.keyboard.press("Enter");
      await settled();
    },
  };
}

let currentScript;
let started;

/** One playground on the script, and one on an endpoint whose model each test sets. */
async function start() {
  const page = await buildPage();
  const model = await openAiServer(scriptedModel((request) => currentScript(request)));
  const endpoint = { ...model.endpoint, model: "model-7" };
  const scripted = await startPlayground({ page });
  return { model, scripted, onEndpoint: await startPlayground({ page, endpoint }) };
}

afterAll(async () => {
  for (const server of Object.values<{ close() }>((await started) ?? {})) await server.close();
});

/** The playground in the browser. With a `model`, an endpoint serves that in the script's place. */
export async function openPlayground({ on = "MCP", model = undefined, screen = desktop } = {}) {
  const { scripted, onEndpoint } = await (started ??= start());
  currentScript = model;
  const parts = partsOf(await openInSharedTab((model ? onEndpoint : scripted).url, screen));
  if (on) await parts.choose(on);
  return parts;
}
