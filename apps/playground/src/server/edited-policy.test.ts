import { symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { loadPolicy } from "@chaincaps/core";
import { notes, stories } from "@chaincaps/stories";
import { expect, onTestFinished, test } from "vitest";
import { editedPolicy, filesWithin, policyProblems } from "./edited-policy.ts";

async function openWorld() {
  const world = await notes.open();
  onTestFinished(() => world.close());
  return world;
}

test("a story's policy means the same as on disk", async () => {
  for (const story of Object.values(stories)) {
    const world = await story.open();
    onTestFinished(() => world.close());
    expect(policyProblems(story.policy)).toEqual([]);
    expect(editedPolicy(story.policy, world).hash).toBe(loadPolicy(world.policyFile).hash);
  }
});

test("extends reads no file, and does not tell which exist", async () => {
  const [world, other] = [await openWorld(), await openWorld()];
  const secret = join(other.root, "secret.yaml");
  writeFileSync(secret, "hunter2: true");
  for (const target of [
    other.policyFile,
    secret,
    join(other.root, "missing.yaml"),
    relative(world.root, secret),
    "./chaincaps.yaml",
    "@chaincaps/packs/filesystem",
    "@chaincaps/packs/missing",
    { from: secret },
    { version: 1, extends: secret },
  ]) {
    const text = `version: 1\nextends: [${JSON.stringify(target)}]`;
    expect(policyProblems(text)).toMatchObject([
      { message: "The playground reads no other policy files." },
    ]);
    expect(() => editedPolicy(text, world)).toThrow(/Cannot (read|find) the policy/);
  }
});

test("nothing outside the world can be listed or followed", async () => {
  const [world, other] = [await openWorld(), await openWorld()];
  symlinkSync(other.policyFile, join(other.root, "link"));
  const files = filesWithin(world.root);
  expect(files.inspect(world.policyFile)).toEqual({ type: "file" });
  expect(files.inspect(join(other.root, "link"))).toBeUndefined();
  expect(files.list(`${world.root}/${relative(world.root, other.root)}`)).toEqual([]);
});
