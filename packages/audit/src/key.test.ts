import { readFileSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { freshPath, loggedGuard } from "./guard.test-helpers.ts";
import { auditLog, readAuditLog, readAuditRecords, verifyAuditLog } from "./mod.ts";

const [key, otherKey] = ["k".repeat(32), "o".repeat(32)];

/** One writer that keeps running, and between its records another that writes one. */
async function keyedLog() {
  const logged = loggedGuard({ key });
  await logged.run("c", "read", { name: "hr/pay" });
  await logged.run("c", "send", { to: "eve@out.example" });
  await loggedGuard({ key, path: logged.path }).guard.conversation("d").reset();
  await logged.run("c", "read", { name: "team/a" });
  return logged;
}

test("it verifies with its key alone, and is read without one", async () => {
  const { path, decisions, lines } = await keyedLog();
  expect(verifyAuditLog(path, { key })).toMatchObject({ intact: true, records: 5 });
  expect(verifyAuditLog(path).problems).toMatchObject([
    { message: expect.stringContaining("without its key") },
  ]);
  expect(verifyAuditLog(path, { key: otherKey }).problems[0].message).toContain("another key");
  expect([...readAuditLog(path)]).toEqual(decisions);
  expect(lines().every((line) => line.startsWith('{"version":2,'))).toBe(true);
});

test.each([undefined, otherKey])(
  "a log that is written anew under the key %s fails",
  async (used) => {
    const { path, lines } = await keyedLog();
    const copy = freshPath();
    const forger = auditLog(copy, { key: used });
    for (const record of readAuditRecords(path)) forger(record);
    forger.close();
    expect(verifyAuditLog(copy, { key: used }).intact).toBe(true);
    expect(verifyAuditLog(copy, { key }).intact).toBe(false);
    const claim = `"keyedBy":"${JSON.parse(lines()[0]).keyedBy}"`;
    writeFileSync(copy, readFileSync(copy, "utf8").replace(/"keyedBy":"\w+"/g, claim));
    expect(verifyAuditLog(copy, { key }).intact).toBe(false);
  },
);

test("a whole chain that was taken out is found, and a cut end only by a head", async () => {
  const { path, rewrite, lines } = await keyedLog();
  const [all, heads] = [lines(), verifyAuditLog(path, { key }).chains.map(({ head }) => head)];
  rewrite(() => all.filter((line) => !line.includes('"reset"')));
  expect(verifyAuditLog(path, { key }).problems).toEqual([
    { line: 4, message: "A record that came shortly before this one is missing." },
  ]);
  rewrite(() => all.slice(0, -1));
  expect([[], heads].map((heads) => verifyAuditLog(path, { key, heads }).intact)).toEqual([
    true,
    false,
  ]);
});

test("a writer with the wrong key, or a weak one, is refused", async () => {
  const { path } = await keyedLog();
  expect(() => auditLog(path)).toThrow("was begun with a key");
  expect(() => auditLog(path, { key: otherKey })).toThrow("was begun with another key");
  const plain = loggedGuard();
  await plain.run("c", "read", { name: "hr/pay" });
  expect(() => auditLog(plain.path, { key })).toThrow("was begun without a key");
  for (const weak of ["", "secret", null])
    expect(() => auditLog(freshPath(), { key: weak })).toThrow("at least 32 bytes");
});
