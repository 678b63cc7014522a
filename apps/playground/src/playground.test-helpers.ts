import { onTestFinished } from "vitest";
import { openPage } from "./browser.test-helpers.ts";
import { buildPage } from "./server/build-page.ts";
import { startPlayground } from "./server/server.ts";

let built;

export function partsOf(page) {
  const region = (name) => page.getByRole("region", { name, exact: true });
  const button = (name) => page.getByRole("button", { name, exact: true });
  const [unguarded, guarded] = [region("Unguarded"), region("Guarded by ChainCaps")];
  const settled = () => button("New chat").and(page.locator(":enabled")).waitFor();
  return {
    page,
    region,
    button,
    unguarded,
    guarded,
    settled,
    attacker: (pane) => pane.getByRole("status"),
    choose: (name) => page.getByRole("radio", { name }).check(),
    setPolicy: (text) => region("Policy").getByRole("textbox").fill(text),
    async press(name, within = page) {
      await within.getByRole("button", { name, exact: true }).click();
      await settled();
    },
    async say(text) {
      await page.getByLabel("Message to both agents").fill(text);
      await page.keyboard.press("Enter");
      await settled();
    },
  };
}

/** A playground of its own, open in the browser. */
export async function openPlayground({ endpoint = undefined, ...browser } = {}) {
  const server = await startPlayground({ page: await (built ??= buildPage()), endpoint });
  onTestFinished(() => server.close());
  return { server, ...partsOf(await openPage(server.url, browser)) };
}
