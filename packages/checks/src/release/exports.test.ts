import { createRequire } from "node:module";
import ts from "typescript";
import { beforeAll, describe, expect, test } from "vitest";
import { comparer } from "./compare-types.test-helpers.ts";
import { compile } from "./program.test-helpers.ts";
import { releases } from "./releases.test-helpers.ts";

let compiler;
beforeAll(() => {
  const specifiers = releases.flatMap(({ json }) => Object.keys(json("exports.json").modules));
  compiler = compile(specifiers, { files: releases.map(({ path }) => path("exports.d.mts")) });
}, 180_000);

describe.each(releases)("the exports of $name", ({ path, json }) => {
  const { modules, files } = json("exports.json");
  const snapshot = () => compiler.program.getSourceFile(path("exports.d.mts"));

  // A name that did not resolve would be `any`, and hide what has changed.
  test("their snapshot compiles", () => {
    const problems = compiler.program.getSemanticDiagnostics(snapshot());
    expect(problems.map((one) => ts.flattenDiagnosticMessageText(one.messageText))).toEqual([]);
  });

  test.each(Object.keys(modules))("%s still offers all that it did", (specifier) => {
    const { checker, exportsOf } = compiler;
    const released = checker.getSymbolAtLocation(snapshot()).exports;
    const current = exportsOf(specifier);
    expect(current, `${specifier} does not resolve`).toBeDefined();
    const compare = comparer(checker);
    const check = (kind, isOfKind) =>
      Object.entries(modules[specifier][kind]).flatMap(([name, declared]) =>
        current.get(name)?.[isOfKind]
          ? compare[kind](released.get(declared), current.get(name).symbol, name)
          : [`${name} is gone from the exported ${kind}`],
      );
    const problems = new Set([...check("values", "isValue"), ...check("types", "isType")]);
    expect([...problems].join("\n")).toBe("");
  });

  test("the exported files are still there", () => {
    for (const specifier of files) createRequire(import.meta.url).resolve(specifier);
  });
});
