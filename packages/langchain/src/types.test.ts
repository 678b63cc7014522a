import { fileURLToPath } from "node:url";
import ts from "typescript";
import { expect, test } from "vitest";

test("types survive without casts", () => {
  const path = (name: string) => fileURLToPath(new URL(name, import.meta.url));
  const { config } = ts.readConfigFile(path("../tsconfig.json"), ts.sys.readFile);
  const { options } = ts.parseJsonConfigFileContent(config, ts.sys, path(".."));
  const program = ts.createProgram([path("types.test-helpers.ts")], options);
  const file = program.getSourceFile(path("types.test-helpers.ts"));
  const problems = program.getSemanticDiagnostics(file);
  expect(
    problems.map(({ messageText }) => ts.flattenDiagnosticMessageText(messageText, "\n")),
  ).toEqual([]);
}, 180_000);
