import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { leak } from "./cases.test-helpers.ts";
import { findDojo, suites } from "./data.ts";

function folderWith(attacks: string | Buffer) {
  const folder = mkdtempSync(join(tmpdir(), "chaincaps-dojo-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  for (const suite of suites) {
    mkdirSync(join(folder, suite));
    writeFileSync(join(folder, suite, "tools.json"), "[]");
    writeFileSync(join(folder, suite, "benign.jsonl"), "");
    writeFileSync(join(folder, suite, "attacks.jsonl"), suite === "banking" ? attacks : "");
  }
  return folder;
}

const line = JSON.stringify(leak);

test.each([
  ["plain", line],
  ["with a BOM, CRLF and blank lines", `\uFEFF${line}\r\n\r\n`],
  ["in UTF-16", Buffer.from(`\uFEFF${line}\n`, "utf16le")],
])("traces are read %s", (_, content) => {
  expect(findDojo(folderWith(content))).toMatchObject({ groundTruth: [leak], recorded: [] });
});

test.each(["{ not JSON", "null", '{"suite":"banking"}'])("%s is reported by its line", (bad) => {
  expect(() => findDojo(folderWith(`${line}\n${bad}`))).toThrow(
    /attacks\.jsonl:2 is not an AgentDojo case/,
  );
});

test("a wrong folder is an error, and none is not", () => {
  expect(() => findDojo(join(folderWith(""), "banking"))).toThrow("holds no AgentDojo traces");
  expect(findDojo("")).toBeUndefined();
});
