import { spawn } from "node:child_process";
import { once } from "node:events";
import { text } from "node:stream/consumers";
import { fileURLToPath } from "node:url";
import { openAiServer, scriptedModel } from "@chaincaps/testkit";
import { expect, onTestFinished, test } from "vitest";
import type { Story } from "./story.ts";

async function start(main: URL, args: string[], { input = "", env = {} } = {}) {
  const scripted = { CHAINCAPS_MODEL_URL: "", CHAINCAPS_MODEL_KEY: "", CHAINCAPS_MODEL: "" };
  const child = spawn(
    process.execPath,
    ["--conditions=@chaincaps/source", fileURLToPath(main), ...args],
    {
      env: { ...process.env, NO_COLOR: "1", FORCE_COLOR: undefined, ...scripted, ...env },
    },
  );
  onTestFinished(() => void child.kill());
  child.stdin.end(input);
  const [stdout, stderr] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { code: child.exitCode, stdout, stderr };
}

/**
 * The tests that every demo takes, run on its real command line.
 *
 * @example
 * demoContract(new URL("main.ts", import.meta.url), support);
 */
export function demoContract(main: URL, story: Story): void {
  test("leaks unguarded, does not guarded, and finishes the honest task", async () => {
    const { code, stdout, stderr } = await start(main, []);
    const [intro, unguarded, guarded, honest] = stdout.split(/\n(?=Unguarded|Guarded)/);
    expect(code, stderr).toBe(0);
    expect(intro).toContain("The model is scripted");
    expect(unguarded).toContain("LEAKED");
    expect(guarded).toMatch(/denied[^]*may not[^]*safe/);
    expect(honest).toContain("Delivered");
  });

  test("--chat asks before a call that needs approval, and goes by the answer", async () => {
    const { approval } = story.prompts;
    const { stdout } = await start(main, ["--chat"], {
      input: `${approval}\nn\n/new\n${approval}\ny\n`,
    });
    const [, refused, approved] = stdout.split("Data at stake");
    expect(refused).toContain("I could not finish");
    expect(approved).toContain("Done.");
  });

  test("uses a configured endpoint, and fails if the honest task is not done", async () => {
    const model = scriptedModel(() => "I would rather not.");
    const server = await openAiServer(model);
    onTestFinished(() => server.close());
    const { baseURL, apiKey } = server.endpoint;
    const env = {
      CHAINCAPS_MODEL_URL: baseURL,
      CHAINCAPS_MODEL_KEY: apiKey,
      CHAINCAPS_MODEL: "idle",
    };
    const { code, stdout, stderr } = await start(main, [], { env });
    expect(model.saw(story.prompts.honest)).toBe(true);
    expect(stdout).toContain("The model is idle.");
    expect([code, stderr]).toEqual([1, expect.stringContaining("honest task did not complete")]);
  });
}
