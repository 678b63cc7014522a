import { spawn } from "node:child_process";
import { once } from "node:events";
import {
  appendFileSync,
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  statSync,
  truncateSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";
import fc from "fast-check";
import { expect, test, vi } from "vitest";
import { freshPath, loggedGuard, policy } from "./guard.test-helpers.ts";
import * as exported from "./mod.ts";

const { auditLog, readAuditLog, verifyAuditLog } = exported;

test("the package's exports", async () => {
  expect(Object.keys(exported).sort()).toEqual([
    "auditLog",
    "describeAction",
    "readAuditLog",
    "readAuditRecords",
    "summarizeDecisions",
    "verifyAuditLog",
  ]);
  expect(Object.keys(await import("./opentelemetry.ts"))).toEqual(["openTelemetry"]);
});

test("a call's record is in the file before its tool runs", async () => {
  const { run, lines, path } = loggedGuard();
  const { result } = await run("c", "read", { name: "hr/pay" }, () => JSON.parse(lines()[0]));
  expect(result).toMatchObject({ version: 1, sequence: 1, tool: "read", verdict: "allow" });
  expect(result.policy).toMatch(/[\da-f]{64}/);
  if (process.platform !== "win32") expect(statSync(path).mode & 0o777).toBe(0o600);
});

test("verdict, enforced, executed and the approver are separate facts", async () => {
  async function lastRecord(options) {
    const { run, path } = loggedGuard(options);
    const tool = vi.fn();
    await run("c", "read", { name: "hr/pay" });
    await run("c", "send", { to: "ann@corp.example" }, tool);
    const record = [...readAuditLog(path)].findLast(({ phase }) => phase === "call");
    expect(record.lineage).toContainEqual(expect.objectContaining({ origin: "doc:hr/pay" }));
    const { verdict, enforced, executed, approval } = record;
    return [verdict, enforced, executed, approval?.approver, tool.mock.calls.length];
  }
  const approve = () => ({ allow: true, approver: "lee" });
  expect(await lastRecord({})).toEqual(["ask", true, false, undefined, 0]);
  expect(await lastRecord({ mode: "shadow" })).toEqual(["ask", false, true, undefined, 1]);
  expect(await lastRecord({ approve })).toEqual(["ask", true, true, "lee", 1]);
});

test("a lineage is written once, and read back whole", async () => {
  const { run, path, lines, decisions } = loggedGuard();
  for (let index = 0; index < 20; index++) {
    for (const id of ["a", "b"]) await run(id, "read", { name: `team/${id}${index}` });
  }
  await run("a", "send", { to: "ann@corp.example" });
  await run("a", "send", { to: "ann@corp.example" });
  expect(JSON.parse(lines().at(-1)).lineage).toEqual([]);
  expect(decisions.at(-1).lineage.length).toBeGreaterThanOrEqual(20);
  expect([...readAuditLog(path)]).toEqual(decisions);
});

test("any run of lineages, from any number of writers, is read back as it was", async () => {
  const { run, decisions } = loggedGuard();
  await run("c", "read", { name: "hr/pay" });
  const source = fc.record({
    origin: fc.constantFrom("doc:a", "doc:\u00e9\u{1f511}"),
    rule: fc.constantFrom({ key: "k" }, { key: "k", line: 2 }),
    type: fc.constant("source"),
  });
  const step = fc.tuple(fc.nat(1), fc.constantFrom("a", "b"), fc.array(source, { maxLength: 3 }));
  const roundTrips = fc.property(fc.array(step, { maxLength: 30, size: "max" }), (steps) => {
    const path = freshPath();
    const logs = [auditLog(path), auditLog(path)];
    const written = steps.map(([writer, conversation, lineage]) => {
      const decision = { ...decisions[0], conversation, lineage };
      logs[writer](decision);
      return decision;
    });
    for (const log of logs) log.close();
    expect([...readAuditLog(path)]).toEqual(written);
    expect(verifyAuditLog(path).problems).toEqual([]);
  });
  fc.assert(roundTrips, { seed: 7 });
});

test("processes that share a file each keep an intact chain", async () => {
  const path = freshPath();
  const script = `
    import { createGuard } from "@chaincaps/core";
    import { auditLog } from "@chaincaps/audit";
    const onDecision = auditLog(${JSON.stringify(path)});
    const chat = createGuard({ policy: ${JSON.stringify(policy)}, onDecision }).conversation("c");
    for (let i = 0; i < 300; i++) await chat.admit({ tool: "x".repeat(i * 40), args: {} });`;
  const args = ["--conditions=@chaincaps/source", "--input-type=module", "-e", script];
  const options = { cwd: import.meta.dirname, stdio: "inherit" };
  await Promise.all([1, 2, 3].map(() => once(spawn(process.execPath, args, options), "exit")));
  const { problems, chains } = verifyAuditLog(path);
  expect(problems).toEqual([]);
  expect(chains.map(({ length }) => length)).toEqual([300, 300, 300]);
});

test("the file is printable ASCII whatever a model writes", async () => {
  const { run, path } = loggedGuard();
  const tool = "a\u001b[2J\u009b\u202e\n\u2028\u007f\u{1f511}";
  await run(tool, tool, {});
  expect(readFileSync(path, "latin1")).toMatch(/^[ -~]+\n$/);
  expect([...readAuditLog(path)][0].conversation).toBe(tool);
});

test.each([
  ["renamed", (path) => renameSync(path, `${path}.1`)],
  ["emptied", (path) => truncateSync(path)],
])("a file that was %s starts again with a chain of its own", async (_how, rotate) => {
  const { run, path, decisions } = loggedGuard();
  await run("c", "read", { name: "team/a" });
  await run("c", "read", { name: "team/b" });
  rotate(path);
  const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 1000);
  await run("c", "read", { name: "team/a" }).finally(() => later.mockRestore());
  expect([...readAuditLog(path)]).toEqual(decisions.slice(-1));
  expect(verifyAuditLog(path).intact).toBe(true);
});

test("a log that cannot be written denies the call, until it can", async () => {
  const { run, path, log } = loggedGuard();
  expect(() => auditLog(dirname(path))).toThrow("cannot be written");
  log.close();
  renameSync(path, `${path}.1`);
  mkdirSync(path);
  const tool = vi.fn();
  expect((await run("c", "read", { name: "team/a" }, tool)).status).toBe("refused");
  expect(tool).not.toHaveBeenCalled();
  rmdirSync(path);
  expect((await run("c", "read", { name: "team/a" }, tool)).status).toBe("shown");
  expect(existsSync(path)).toBe(true);
});

test("a record that was cut short costs no other record", async () => {
  const { run, path, lines, decisions } = loggedGuard();
  await run("c", "read", { name: "team/a" });
  appendFileSync(path, lines()[0].slice(0, 90));
  await run("c", "read", { name: "team/b" });
  expect(() => [...readAuditLog(path)]).toThrow(`${path}:2: A record was cut short`);
  const onProblem = vi.fn();
  expect([...readAuditLog(path, { onProblem })]).toEqual(decisions);
  expect(onProblem).toHaveBeenCalledOnce();
});

test("a lineage whose start is missing is a problem, not a shorter lineage", async () => {
  const { run, path, rewrite } = loggedGuard();
  for (const name of "abcd") await run("c", "read", { name: `team/${name}` });
  rewrite((lines) => lines.toSpliced(2, 1));
  expect(() => [...readAuditLog(path)]).toThrow("start of this lineage is missing");
});

test.each([
  ["CRLF and a BOM", (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`],
  ["UTF-16", (text) => Buffer.from(`\ufeff${text}`, "utf16le")],
  ["blank lines and no last line break", (text) => text.replaceAll("\n", " \n\n").trimEnd()],
])("a copy saved with %s reads and verifies the same", async (_name, save) => {
  const { run, path, decisions } = loggedGuard();
  for (const name of "ab") await run("c", "read", { name: `team/${name}` });
  writeFileSync(path, save(readFileSync(path, "utf8")));
  expect([...readAuditLog(path)]).toEqual(decisions);
  expect(verifyAuditLog(path).intact).toBe(true);
});

test.each([
  ['{"version":3}', "has audit format 3"],
  ['{"version":1,"id":5}', ':1: This is no decision record: "id"'],
  ["null", "no decision record"],
  ["SECRET", "not one whole JSON record"],
])("%s is refused with its reason", (text, reason) => {
  const path = freshPath();
  writeFileSync(path, text);
  expect(() => [...readAuditLog(path)]).toThrow(reason);
});
