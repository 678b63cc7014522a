import { execFile } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { parsePolicy } from "@chaincaps/core";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { root } from "../../../scripts/workspaces.mjs";
import { examplesIn, pages, read } from "./docs.test-helpers.ts";

const run = promisify(execFile);
const examples = pages.flatMap(examplesIn);
const written = (language) => examples.filter((example) => example.language === language);

test("every marked example is in a language that is checked", () => {
  const marks = pages.flatMap((page) => read(page).match(/^<!-- example -->$/gm) ?? []);
  expect(written("ts").length + written("yaml").length).toBe(marks.length);
});

test.each(written("yaml"))("the policy in $name loads", ({ code }) => {
  expect(parsePolicy(code).hash).toMatch(/^[\da-f]{64}$/);
});

describe("the programs", () => {
  // Inside the checkout, so that imports resolve to the workspaces.
  const folder = join(import.meta.dirname, "../.examples");
  const programs = written("ts").map((example) => ({
    ...example,
    file: join(folder, `${example.name.replace(/\W+/g, "-")}.ts`),
  }));

  beforeAll(() => {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder);
    for (const { file, code } of programs) writeFileSync(file, code);
    const compilerOptions = { noEmit: true, customConditions: ["@chaincaps/source"] };
    writeFileSync(
      join(folder, "tsconfig.json"),
      JSON.stringify({ extends: join(root, "tsconfig.base.json"), compilerOptions }),
    );
  });
  afterAll(() => rmSync(folder, { recursive: true, force: true }));

  test("compile", { timeout: 600_000 }, async () => {
    const tsc = createRequire(import.meta.url).resolve("typescript/bin/tsc");
    const { stdout } = await run(process.execPath, [tsc, "-p", folder]).catch((error) => error);
    expect(stdout).toBe("");
  });

  test.each(programs)("$name runs", async ({ file }) => {
    const cwd = mkdtempSync(join(tmpdir(), "chaincaps-"));
    onTestFinished(() => rmSync(cwd, { recursive: true, force: true }));
    await expect(
      run(process.execPath, ["--conditions=@chaincaps/source", file], { cwd }),
    ).resolves.toBeDefined();
  });
});

test.each(pages)("the links in %s lead somewhere", (page) => {
  const anchorsOf = (target) =>
    [...read(target).matchAll(/^#+ (.*)$/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, "")
        .replaceAll(" ", "-"),
    );
  const prose = read(page)
    .replace(/^```[^]*?^```$/gm, "")
    .replace(/`[^`\n]*`/g, "");
  const broken = [...prose.matchAll(/\]\((?![a-z]+:)([^)#\s]*)(?:#([^)]+))?\)/g)].filter(
    ([, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return (
        !existsSync(join(root, target)) ||
        (anchor !== undefined && !anchorsOf(target).includes(anchor))
      );
    },
  );
  expect(broken.map(([link]) => link)).toEqual([]);
});
