import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { definePolicy, loadPolicy } from "./policy.ts";

/** A process as the `mastra` command starts it. */
function server(runsIn, told, script = ".mastra/output/index.mjs") {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-")));
  const cwd = join(root, runsIn);
  mkdirSync(cwd, { recursive: true });
  const { argv } = process;
  process.argv = [process.execPath, join(root, script)];
  const spy = vi.spyOn(process, "cwd").mockReturnValue(cwd);
  vi.stubEnv("MASTRA_PROJECT_ROOT", told === undefined ? undefined : join(root, told));
  onTestFinished(() => {
    process.argv = argv;
    spy.mockRestore();
    vi.unstubAllEnvs();
    rmSync(root, { recursive: true });
  });
  return { root, cwd };
}

function save(directory, name = "chaincaps.yaml", more = "") {
  writeFileSync(join(directory, name), `version: 1\n${more}`);
  return join(directory, name);
}

describe.each([
  ["dev", "src/mastra/public", ".mastra"],
  ["start", ".mastra/output", "."],
])("under mastra %s", (_, runsIn, told) => {
  test("a relative policy is found in the project", () => {
    const { root } = server(runsIn, told);
    const files = [save(root)];
    expect(loadPolicy("chaincaps.yaml").files).toEqual(files);
    expect(definePolicy({ version: 1, extends: "./chaincaps.yaml" }).files).toEqual(files);
  });

  test("one in the working directory is found too", () => {
    const file = save(server(runsIn, told).cwd);
    expect(loadPolicy("chaincaps.yaml").files).toEqual([file]);
  });

  test("one in each is refused, unless the path is absolute", () => {
    const { root, cwd } = server(runsIn, told);
    const [first, second] = [save(root), save(cwd)];
    expect(() => loadPolicy("chaincaps.yaml")).toThrow(`could be ${first} or ${second}.`);
    expect(loadPolicy(second).files).toEqual([second]);
  });

  test("a missing one is reported with its place in the project", () => {
    const { root } = server(runsIn, told);
    expect(() => loadPolicy("chaincaps.yaml")).toThrow(`It means ${root}/chaincaps.yaml`);
  });

  test("what a file extends is only looked for beside it", () => {
    const { root, cwd } = server(runsIn, told);
    save(cwd, "chaincaps.yaml", "extends: ./base.yaml");
    save(root, "base.yaml");
    expect(() => loadPolicy("chaincaps.yaml")).toThrow('Cannot read the policy "./base.yaml"');
  });
});

test.each([
  ["a child of the server", ".", "tools/proxy.mjs"],
  ["a server that another project's started", "../other", undefined],
  ["a built server that is run without the command", undefined, undefined],
])("the project is not searched by %s", (_, told, script) => {
  const { root, cwd } = server("work", told, script);
  save(root);
  expect(() => loadPolicy("chaincaps.yaml")).toThrow(`It means ${cwd}/chaincaps.yaml`);
});
