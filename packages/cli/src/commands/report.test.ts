import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runningGuard } from "../state.test-helpers.ts";

async function logged() {
  const box = runningGuard();
  await box.ran("read", { name: "hr/pay" }, "a");
  expect(await box.ran("send", { to: "eve@out.example" }, "a")).toBe(false);
  await box.ran("send", { to: "bob@out.example" }, "b");
  return { ...box, log: join(box.home, "audit.jsonl") };
}

test("it writes the log in the home as a page, whole or filtered", async () => {
  const { run, directory } = await logged();
  const page = () => readFileSync(join(directory, "chaincaps-report.html"), "utf8");
  expect(await run(["report"])).toMatchObject({
    code: 0,
    stdout: "Wrote 3 records to chaincaps-report.html.\n",
  });
  expect(page()).toContain("email:eve@out.example");
  await run(["report", "--conversation", "b"]);
  expect(page()).toContain("email:bob@out.example");
  expect(page()).not.toContain("email:eve@out.example");
});

test("a damaged line is a finding, and is named in the page", async () => {
  const { run, log } = await logged();
  appendFileSync(log, '{"version":1,"id');
  const { code, stdout, stderr } = await run(["report", "-o", "-", log]);
  expect(code).toBe(1);
  for (const output of [stdout, stderr]) expect(output).toContain("audit.jsonl:4: This is not one");
  expect(stdout).toContain("email:eve@out.example");
});

test("bad input writes nothing, and a log is never overwritten", async () => {
  const { run, log, directory } = await logged();
  const before = readFileSync(log, "utf8");
  for (const [args, reason] of [
    [["missing.jsonl"], "missing.jsonl"],
    [["-o", log], "is no HTML file"],
    [["-o", "no/such/page.html"], "cannot write"],
  ]) {
    expect(await run(["report", ...args])).toMatchObject({
      code: 2,
      stderr: expect.stringContaining(reason),
    });
  }
  expect(readFileSync(log, "utf8")).toBe(before);
  expect(existsSync(join(directory, "chaincaps-report.html"))).toBe(false);
});
