import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { loggedGuard } from "./guard.test-helpers.ts";
import { readAuditLog } from "./mod.ts";

function read(path) {
  const problems = [];
  const records = [...readAuditLog(path, { onProblem: ({ line }) => problems.push(line) })];
  return { records, problems };
}

async function sixReads() {
  const logged = loggedGuard();
  for (const name of "abcdef") await logged.run("c", "read", { name: `team/${name}` });
  return logged;
}

const third = (edit) => (lines) => lines.with(2, edit(lines[2]));

test.each([
  ["cut short", third((line) => line.slice(0, 80))],
  ["zeroed", third((line) => "\0".repeat(line.length))],
  ["given another version", third((line) => line.replace('"version":1', '"version":7'))],
])("a line that is %s costs later records only the source that it held", async (_name, damage) => {
  const { path, rewrite, decisions } = await sixReads();
  rewrite(damage);
  const { records, problems } = read(path);
  expect(problems).toEqual([3, 4]);
  const later = decisions.slice(3).map((one) => ({
    ...one,
    lineage: one.lineage.filter(({ origin }) => origin !== "doc:team/b"),
    lostSources: 1,
  }));
  expect(records).toEqual([...decisions.slice(0, 2), ...later]);
});

test.each([
  ["a lost line break", ([a, b, ...rest]) => [a + b, ...rest], [1]],
  ["a line break that became a letter", ([a, b, ...rest]) => [`${a}x${b}`, ...rest], [1]],
  ["zeros at the start", ([a, ...rest]) => [`\0\0\0\0${a}`, ...rest], [1]],
])("%s costs no record", async (_name, damage, lines) => {
  const { path, rewrite, decisions } = await sixReads();
  rewrite(damage);
  expect(read(path)).toEqual({ records: decisions, problems: lines });
});

test("what was read before a reset does not fill a gap after it", async () => {
  const { guard, run, path, rewrite } = loggedGuard();
  for (const name of "ab") await run("c", "read", { name: `team/${name}` });
  await guard.conversation("c").reset();
  const elsewhere = loggedGuard({ store: guard.store });
  for (const name of "xyz") await elsewhere.run("c", "read", { name: `team/${name}` });
  for (const name of "xx") await run("c", "read", { name: `team/${name}` });
  rewrite((lines) => lines.with(-2, "{"));
  expect(JSON.stringify(read(path).records.at(-1).lineage)).not.toContain("team/a");
});

test("a chain that goes on after very many short ones still has its lineage", async () => {
  const { path, lines, decisions } = await sixReads();
  const [all, { chain }] = [lines(), JSON.parse(lines()[0])];
  const whole = all.find((line) => !line.includes("inherits") && !line.includes('"lineage":[]'));
  const short = Array.from({ length: 10_050 }, (_, at) => whole.replace(chain, at.toString(16)));
  writeFileSync(path, all.toSpliced(4, 0, ...short).join("\n"));
  const { records, problems } = read(path);
  expect([problems, records.length, records.at(-1)]).toEqual([[], 10_056, decisions.at(-1)]);
});
