import { fork } from "node:child_process";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { root } from "../../../scripts/workspaces.mjs";
import {
  abridged,
  argumentsOf,
  blocksIn,
  examplesIn,
  linesOf,
  pages,
  proseOf,
  read,
} from "./docs.test-helpers.ts";

// Inside the checkout, so that imports resolve to the workspaces.
const programFolder = join(import.meta.dirname, "../.examples");
const PAGE_BREAK = "\f";

function examplesOf(page) {
  let soFar = "";
  return examplesIn(page).map(({ file, code, ...example }) => {
    // It runs with all that it continues, and only what it prints after the break is compared.
    if (file === "continued")
      [file, code] = [undefined, `${soFar}console.log(${JSON.stringify(PAGE_BREAK)});\n${code}`];
    if (example.language === "ts") soFar = code;
    const name = file ?? `line-${example.place.split(":")[1]}.ts`;
    return { ...example, file, code, program: join(programFolder, page, name) };
  });
}
const programs = pages.flatMap(examplesOf).filter(({ language }) => language === "ts");

let runner;

function ask(job, input) {
  runner ??= fork(join(import.meta.dirname, "docs-runner.test-helpers.ts"), {
    execArgv: ["--conditions=@chaincaps/source", "--no-warnings"],
    env: { ...process.env, NO_COLOR: "1", CHAINCAPS_STORE: "", CHAINCAPS_STORE_KEY_FILE: "" },
  });
  return new Promise((resolve) => {
    runner.removeAllListeners("message").removeAllListeners("exit").once("message", resolve);
    runner.once("exit", () => {
      runner = undefined;
      resolve({ printed: "", error: "The example ended the process." });
    });
    runner.send({ job, ...input });
  });
}

beforeAll(() => {
  rmSync(programFolder, { recursive: true, force: true });
  for (const { program, code } of programs) {
    mkdirSync(dirname(program), { recursive: true });
    // The package `chaincaps` is made from the workspaces when it is packed.
    writeFileSync(program, code.replace(/(from|import) "chaincaps\//g, '$1 "@chaincaps/'));
  }
});
afterAll(() => {
  runner?.kill("SIGKILL");
  rmSync(programFolder, { recursive: true, force: true });
});

test.each(pages)("every mark in %s belongs to a block", (page) => {
  const marks = read(page).match(/^ *<!-- (example|output)\b.*-->$/gm) ?? [];
  const checked = examplesIn(page).flatMap(({ code, output }) => [code, output ?? []].flat());
  expect(checked).toHaveLength(marks.length);
});

// The API reference is generated, and its blocks are the JSDoc's fragments.
test.each(pages.filter((page) => !page.startsWith("docs/api/")))(
  "all code in %s is marked as an example",
  (page) => {
    const unmarked = blocksIn(page).filter(
      ({ mark, language }) => !mark && !["sh", "text", "sql"].includes(language),
    );
    expect(unmarked.map(({ place }) => place)).toEqual([]);
  },
);

test.each(pages.filter((page) => examplesIn(page).length > 0))(
  "the examples in %s run, and print what it shows",
  { timeout: 180_000 },
  async (page) => {
    const folder = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-")));
    onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
    for (const { place, output, ...example } of examplesOf(page)) {
      const { printed, error } = await ask("example", { ...example, folder });
      expect(error, `${place}\n${printed}`).toBeUndefined();
      const own = printed.split(`${PAGE_BREAK}\n`).at(-1);
      if (output !== undefined) expect.soft(abridged(own, output), place).toBe(output);
    }
  },
);

test.each(pages)("the chaincaps commands in %s exist, with their options", async (page) => {
  const typed = blocksIn(page)
    .filter(({ language }) => language === "sh")
    .flatMap(({ code }) => linesOf(code));
  const mentioned = [...proseOf(page).matchAll(/`([^`]+)`/g)].map(([, code]) => code);
  for (const line of new Set([...typed, ...mentioned])) {
    const args = argumentsOf(line.replaceAll("\n", " "));
    const isWhole = typed.includes(line) && !/…|\[[A-Z-]/.test(line);
    if (args) expect.soft((await ask("usage", { args, isWhole })).error, line).toBeUndefined();
  }
});

test("the programs compile", { timeout: 600_000 }, () => {
  const ts = createRequire(import.meta.url)("typescript");
  const { compilerOptions } = JSON.parse(read("tsconfig.base.json"));
  const { options } = ts.convertCompilerOptionsFromJson(
    { ...compilerOptions, noEmit: true, customConditions: ["@chaincaps/source"] },
    root,
  );
  const files = programs.map(({ program }) => program);
  const compiled = ts.createProgram(files, options);
  // Only the examples are checked. Checking the packages behind them would take far longer.
  const mistakes = files
    .map((file) => compiled.getSourceFile(file))
    .flatMap((file) => [
      ...compiled.getSyntacticDiagnostics(file),
      ...compiled.getSemanticDiagnostics(file),
    ]);
  expect(ts.formatDiagnostics(mistakes, ts.createCompilerHost(options))).toBe("");
});

/** As GitHub makes them: a heading that repeats gets a number. */
function anchorsOf(page) {
  const seen = new Map();
  return [...proseOf(page).matchAll(/^#+ (.*)$/gm)].map(([, title]) => {
    const anchor = title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-");
    const repeats = seen.get(anchor) ?? 0;
    seen.set(anchor, repeats + 1);
    return repeats ? `${anchor}-${repeats}` : anchor;
  });
}

test.each(pages)("the links in %s lead somewhere", (page) => {
  const prose = proseOf(page).replace(/`[^`\n]*`/g, "");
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
