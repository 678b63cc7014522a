import { symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { loadPolicy } from "@chaincaps/core";
import { notes, repository, salaries, stories, support } from "@chaincaps/stories";
import { expect, onTestFinished, test } from "vitest";
import { editedPolicy, filesWithin, policyMistakes, policyProblems } from "./edited-policy.ts";

async function openWorld() {
  const world = await notes.open();
  onTestFinished(() => world.close());
  return world;
}

test("a story's policy means the same as on disk", async () => {
  for (const story of Object.values(stories)) {
    const world = await story.open();
    onTestFinished(() => world.close());
    expect(await policyProblems(`${story.policy}# edited`, story)).toEqual([]);
    expect(editedPolicy(story.policy, world).hash).toBe(loadPolicy(world.policyFile).hash);
  }
});

test.each([
  ['"file:hr', '"flie:hr', 'kind "file"'],
  ['"file:./', '"flie:./', 'kind "file"'],
  ["file:{path}", "flie:{path}", 'kind "file"'],
  ["  file: {", "  flie: {", '"file"'],
  ["email:{to}", "emial:{to}", 'kind "email"'],
  ["{to}", "{too}", 'Did you mean "to"?'],
  ["send_email", "send_emial", 'Did you mean "send_email"?'],
])("%s misspelled as %s has a fix", async (right, wrong, fix) => {
  const problems = await policyProblems(salaries.policy.replace(right, wrong), salaries);
  expect(problems.map((problem) => `${problem.message} ${problem.fix}`).join("\n")).toContain(fix);
});

test.each([
  [salaries, "file:hr/", "file:rh/", "file:hr/salaries.csv"],
  [salaries, "./files", "./fiels", "./files"],
  [notes, "note:trip", "note:trpi", "note:trip"],
  [repository, 'engine": ', 'engin": ', "repo:acme/engine"],
  [support, "customer.id", "customer.idd", "${customer.id}"],
  [support, "customer.email", "custmer.email", "${customer.email}"],
])("a name that the story lacks has a fix: %#", async (story, right, wrong, fix) => {
  const [problem] = await policyProblems(story.policy.replace(right, wrong), story);
  expect(problem).toMatchObject({ level: "warning", fix: expect.stringContaining(fix) });
});

test("a warning does not tell which folders exist outside the world", async () => {
  const { root } = await openWorld();
  const problemsWith = (folder) =>
    policyProblems(salaries.policy.replace("file:hr/**", `file:${folder}`), salaries);
  const fixes = async (folder) => (await problemsWith(folder)).map(({ fix }) => fix);
  expect(await fixes(root)).toEqual(await fixes(`${root}-missing`));
  expect(await problemsWith("hr")).toMatchObject([{ fix: 'Write "file:hr/**".' }]);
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
    expect(policyMistakes(text)).toMatchObject([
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
