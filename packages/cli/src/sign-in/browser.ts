import { spawn } from "node:child_process";

const openers: Partial<Record<NodeJS.Platform, [string, ...string[]]>> = {
  darwin: ["open"],
  // `start` would need a shell, which reads the URL's "&".
  win32: ["rundll32", "url.dll,FileProtocolHandler"],
};

/** Tries to show a page. The caller prints its address as well, so a failure needs no word. */
export function openBrowser(page: URL): void {
  const { BROWSER } = process.env;
  const [command, ...args] = BROWSER ? [BROWSER] : (openers[process.platform] ?? ["xdg-open"]);
  spawn(command, [...args, page.href], { stdio: "ignore", detached: true })
    .on("error", () => undefined)
    .unref();
}
