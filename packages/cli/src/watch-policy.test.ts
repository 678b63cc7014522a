import { renameSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { ChainCapsError, createGuard } from "@chaincaps/core";
import { expect, onTestFinished, test, vi } from "vitest";
import { sandbox } from "./cli.test-helpers.ts";
import { WatchedPolicy } from "./watch-policy.ts";

const policyWith = (tool, more = "") => `version: 1\n${more}\ntools: { ${tool}: {} }\n`;

function watching(files) {
  const box = sandbox(files);
  const path = (name) => join(box.directory, name);
  const watched = new WatchedPolicy(path("policy.yaml"));
  const apply = vi.fn(async () => undefined);
  const said = [];
  const stop = new AbortController();
  const warn = (message) => said.push(message);
  const ended = watched.watch({ apply, warn, signal: stop.signal, intervalMs: 2 });
  onTestFinished(() => (stop.abort(), ended));
  const news = () => vi.waitUntil(() => said.shift(), { timeout: 30_000, interval: 2 });
  const has = (tool) => createGuard({ policy: apply.mock.lastCall[0] }).hasManifest(tool);
  return { ...box, path, apply, news, has };
}

test("it follows saves in place, by rename and through a link", async () => {
  const { write, path, news, has } = watching({ "policy.yaml": policyWith("a") });
  write("policy.yaml", policyWith("b"));
  expect([await news(), has("b")]).toEqual(["the saved policy is now in force.", true]);
  for (const tool of ["c", "d"]) {
    renameSync(write("next", policyWith(tool)), path("policy.yaml"));
    expect([await news(), has(tool)]).toEqual([expect.any(String), true]);
  }
  if (process.platform === "win32") return;
  symlinkSync(write("target.yaml", policyWith("d")), path("link"));
  renameSync(path("link"), path("policy.yaml"));
  await news();
  write("target.yaml", policyWith("e"));
  expect([await news(), has("e")]).toEqual([expect.any(String), true]);
});

test("it follows the files that a policy extends, or comes to extend", async () => {
  const { write, path, apply, news, has } = watching({
    "policy.yaml": policyWith("a", "extends: ./base.yaml"),
    "base.yaml": policyWith("b"),
  });
  write("base.yaml", policyWith("c", "extends: ./later.yaml"));
  expect([await news(), has("b")]).toEqual([expect.stringContaining("later.yaml"), true]);
  expect(apply.mock.lastCall[1].map((file) => join(file))).toContain(path("later.yaml"));
  write("later.yaml", policyWith("d"));
  await news();
  expect(["a", "b", "c", "d"].filter(has)).toEqual(["a", "c", "d"]);
});

test.each([
  ["a typo", "version: 1\nsorces: {}", /policy\.yaml:2:1/],
  ["an empty file", "", /policy\.yaml/],
  ["no file", undefined, /ENOENT/],
])("with %s the last good policy stays, until the next save", async (_, content, cause) => {
  const { write, path, news, has } = watching({ "policy.yaml": policyWith("a") });
  if (content === undefined) rmSync(path("policy.yaml"));
  else write("policy.yaml", content);
  const message = await news();
  expect(message).toMatch("the last good one stays in force");
  expect([cause.test(message), has("a")]).toEqual([true, true]);
  write("policy.yaml", policyWith("b"));
  expect([await news(), has("b")]).toEqual(["the saved policy is now in force.", true]);
});

test("a folder that is extended by mistake stays open to tools", async () => {
  const { write, apply, news } = watching({ "policy.yaml": policyWith("a") });
  write("policy.yaml", policyWith("a", "extends: ./"));
  expect(await news()).toMatch("does not load");
  expect(apply.mock.lastCall[1]).toEqual([expect.stringMatching(/policy\.yaml$/)]);
});

test("a policy that could not be put to use is tried again, with one complaint", async () => {
  const { write, apply, news } = watching({ "policy.yaml": policyWith("a") });
  const down = new ChainCapsError("store-unavailable", "The store is down.");
  apply.mockRejectedValueOnce(down).mockRejectedValueOnce(down);
  write("policy.yaml", policyWith("b"));
  expect(await news()).toMatch(/not in force yet.*The store is down/);
  expect(await news()).toBe("the saved policy is now in force.");
});
