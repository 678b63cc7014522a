import { expect, test } from "vitest";
import { loggedGuard } from "./guard.test-helpers.ts";
import { verifyAuditLog } from "./mod.ts";

async function fiveRecords() {
  const logged = loggedGuard();
  await logged.run("c", "read", { name: "hr/pay" });
  for (const name of "abcd") await logged.run("c", "send", { to: `${name}@out.example` });
  return logged;
}

test("an untouched log is intact", async () => {
  const { path, lines } = await fiveRecords();
  expect(verifyAuditLog(path)).toMatchObject({
    intact: true,
    records: 5,
    chains: [{ length: 5, head: JSON.parse(lines()[4]).hash }],
  });
});

const edit = (from, to) => (lines) => lines.with(2, lines[2].replace(from, to));

test.each([
  ["a changed verdict", edit('"deny"', '"allow"'), 3, "was changed"],
  ["a field put behind the hash", edit(/}$/, ',"verdict":"allow"}'), 3, "was changed"],
  ["a record without its hash", edit(/,"hash":"\w+"/, ""), 3, "in no chain"],
  ["a removed record", (lines) => lines.toSpliced(2, 1), 3, "Record 3 is missing"],
  ["a removed start", (lines) => lines.slice(2), 1, "Records 1 to 2 are missing"],
  ["a repeated record", (lines) => [...lines, lines[1]], 6, "Record 2 comes after record 5"],
  ["swapped records", ([a, b, ...rest]) => [b, a, ...rest], 1, "Record 1 is missing"],
])("%s is found", async (_name, change, line, message) => {
  const { path, rewrite } = await fiveRecords();
  rewrite(change);
  const { intact, problems } = verifyAuditLog(path);
  expect(intact).toBe(false);
  expect(problems[0]).toEqual({ line, message: expect.stringContaining(message) });
});

test("a log that was cut off is found by a head that was kept", async () => {
  const { path, rewrite, run } = await fiveRecords();
  const heads = verifyAuditLog(path).chains.map(({ head }) => head);
  await run("c", "read", { name: "hr/pay" });
  expect(verifyAuditLog(path, { heads }).intact).toBe(true);
  rewrite((lines) => lines.slice(0, 3));
  expect(verifyAuditLog(path).intact).toBe(true);
  expect(verifyAuditLog(path, { heads })).toMatchObject({ intact: false, missingHeads: heads });
});
