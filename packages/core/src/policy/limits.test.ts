import { truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { folder } from "../guard.test-helpers.ts";
import { loadPolicy, parsePolicy } from "../mod.ts";

const lines = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");

test.each([
  ["block lists", `a:\n  ${"- ".repeat(10_000)}b`],
  ["JSON", `a: ${'{"a":['.repeat(5000)}${"]}".repeat(5000)}`],
  ["aliases", `a0: &a0 []\n${lines(300, (n) => `a${n + 1}: &a${n + 1} [*a${n}]`)}`],
  ["names", `budgets:\n${lines(300, (n) => `  b${n}: b${n + 1}`)}\n  b300: []`],
])("refuses deep nesting of %s by file and line", (_, text) => {
  const load = () => parsePolicy(`version: 1\n${text}`, { file: "deep.yaml" });
  expect(load).toThrow(/^deep.yaml:\d+:\d+: error: .* more than 256 levels deep/);
});

test.each([
  "a: &a [*a]",
  `a0: &a0 [x]\n${lines(40, (n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`)}`,
])("refuses aliases that have no end", (text) => {
  expect(() => parsePolicy(`version: 1\n${text}`)).toThrow("aliases cannot be expanded");
});

test("refuses a key that is a map, whose text would double with each level", () => {
  expect(() => parsePolicy(`version: 1\n${"? ".repeat(100)}"a"`)).toThrow("A key must be text");
});

test("an alias means its latest anchor, and maps merge", () => {
  const hashOf = (text) => parsePolicy(`version: 1\n${text}`).hash;
  expect(hashOf('budgets: {a: &x [display], b: *x, c: &x "*", d: *x}')).toBe(
    hashOf('budgets: {a: display, b: display, c: "*", d: "*"}'),
  );
  expect(hashOf("tools: {a: {<<: &x {cap: 1}}, b: {<<: *x, isolate: true}, c: *x}")).toBe(
    hashOf("tools: {a: {cap: 1}, b: {cap: 1, isolate: true}, c: {cap: 1}}"),
  );
});

test("stops reading a file or a device that is too large", () => {
  const path = `${folder({ "dump.json": "" })}/dump.json`;
  truncateSync(path, 3 * 2 ** 30);
  for (const file of [path, "/dev/zero"]) expect(() => loadPolicy(file)).toThrow("is larger than");
});
