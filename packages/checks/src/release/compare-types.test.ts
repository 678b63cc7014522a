import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { comparer } from "./compare-types.test-helpers.ts";
import { compile } from "./program.test-helpers.ts";

// The type of an export in a release, its type today, and what is reported.
const changes = [
  ["(o: { a: 1 }) => { b: 1 }", "(o: { a: 1 | 2; c?: 1 }, d?: 1) => { b: 1; e: 1 }", ""],
  ["(o: { a: 1; b?: 1 }) => void", "(o: Pick<{ a: 1 }, 'a'> & { b?: 1 }) => void", ""],
  ["(o: { a?: 1; b?: 1 }) => void", "(o: { a?: 1 }) => void", "x(o).b is gone"],
  ["(o: { a?: 1 }) => void", "(o: { a: 1 }) => void", "x(o).a has become required"],
  ["(o: { a: 1 }) => void", "(o: { a: 1; b: 1 }) => void", "x(o).b is new and required"],
  ["(a: 1, b?: 1) => void", "(a: 1) => void", "x(b) is gone"],
  ["{ m(a: 1 | 2): void }", "{ m(a: 1): void }", "x.m(a) can no longer be 2"],
  ["() => Promise<{ a: 1 }>", "() => Promise<{ a: 2 }>", "x().a was 1, and is now 2"],
  ["() => { a: 1 }[]", "() => { a?: 1 }[]", "x()[].a has become optional"],
  ["(f: (a: 1) => void) => void", "(f: (a: 2) => void) => void", "x(f)(a) was 1, and is now 2"],
];

const folder = mkdtempSync(join(tmpdir(), "chaincaps-"));
afterAll(() => rmSync(folder, { recursive: true }));
const file = join(folder, "changes.d.mts");
const declare = ([old, now], index) => `export const old${index}: ${old}, now${index}: ${now};`;
writeFileSync(file, changes.map(declare).join("\n"));
const { program, checker } = compile([], { files: [file] });
const { exports } = checker.getSymbolAtLocation(program.getSourceFile(file));

// Were the comparison to go blind, as with a new compiler, every export would pass.
test.for(changes.map((change, index) => [...change, index]))("%s to %s", ([, , problem, index]) => {
  const [old, now] = [exports.get(`old${index}`), exports.get(`now${index}`)];
  expect(comparer(checker).values(old, now, "x").join()).toBe(problem);
});
