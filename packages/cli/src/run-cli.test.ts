import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { sandbox } from "./cli.test-helpers.ts";
import { commands } from "./command-table.ts";
import { commandHelp } from "./help.ts";
import { parseArguments } from "./parse-arguments.ts";

test("the help names every command, without colour in a pipe", async () => {
  const { code, stdout, stderr } = await sandbox().run(["--help"], {
    env: { FORCE_COLOR: "1", NO_COLOR: "" },
  });
  expect([code, stderr]).toEqual([0, ""]);
  expect(stdout).not.toContain("\u001b");
  for (const name of commands.keys()) expect(stdout).toContain(`\n  ${name} `);
});

test.each([...commands])(
  "%s has help with examples, and a place in the manual",
  async (name, entry) => {
    const { command } = await entry.load();
    expect(parseArguments(command, ["--help"])).toBe("help");
    expect(commandHelp(name, entry.summary, command)).toMatch(/Examples\n[^]*chaincaps /);
    const manual = readFileSync(new URL("../../../docs/cli.md", import.meta.url), "utf8");
    expect(manual).toContain(`chaincaps ${name}`);
  },
);

const sample = {
  options: {
    policy: { type: "string", value: "FILE", required: true },
    tools: { type: "string", multiple: true },
    json: { type: "boolean" },
  },
  positionals: { name: "COMMAND", min: 1, max: 2 },
};

test("what follows -- is no option", () => {
  expect(parseArguments(sample, ["--policy=p", "--", "server", "--help"])).toEqual({
    values: { policy: "p", tools: [], json: false },
    positionals: ["server", "--help"],
  });
});

test.each([
  ["x", "--policy FILE is required"],
  ["--policy p", "COMMAND is required"],
  ["--policy p x y z", 'unexpected argument "z"'],
  ["--policy p --policy q x", "--policy is given twice"],
  ["--policy --json x", "--policy needs a value"],
  ["--policy= x", "--policy needs a value"],
  ["--policy p --json=no x", "--json takes no value"],
  ["--policy p --constructor x", "unknown option --constructor"],
])("`%s` is bad usage", (line, message) => {
  expect(() => parseArguments(sample, line.split(" "))).toThrow(message);
});

test.each([
  [[], "a command is required"],
  [["stats"], 'unknown command "stats"'],
  [["status", "--verbose"], "Usage: chaincaps status"],
  [["status", "--policy", "missing.yaml"], "missing.yaml"],
  [["status", "--policy", "bad.yaml"], "bad.yaml:2:1"],
])("%j exits with 2 and the reason, without a stack", async (args, reason) => {
  const { code, stdout, stderr } = await sandbox({ "bad.yaml": "version: 1\ntols: {}\n" }).run(
    args,
  );
  expect([code, stdout]).toEqual([2, ""]);
  expect(stderr).toContain(reason);
  expect(stderr).not.toMatch(/at .*\.ts:\d/);
});

test("the home is made private, and nothing warns", async () => {
  const box = sandbox();
  expect(await box.run(["store", "--start-afresh"])).toMatchObject({ code: 0, stderr: "" });
  if (process.platform !== "win32") expect(statSync(box.home).mode & 0o777).toBe(0o700);
});

test("a policy may extend a pack that is not installed beside it", async () => {
  const box = sandbox({ "p.yaml": 'version: 1\nextends: "@chaincaps/packs/filesystem"\n' });
  expect(await box.run(["status", "--policy", "p.yaml"])).toMatchObject({ code: 0, stderr: "" });
});

test("a reader that has gone is no error", async () => {
  const child = sandbox().start(["--help"]);
  child.stdout.destroy();
  const [[code], stderr] = await Promise.all([once(child, "exit"), child.stderr.toArray()]);
  expect([code, stderr]).toEqual([0, []]);
});

test("the bin runs the command and passes on its exit code", () => {
  const bin = fileURLToPath(new URL("../bin/chaincaps.js", import.meta.url));
  const run = (arg) => spawnSync(process.execPath, [bin, arg], { encoding: "utf8" });
  expect(run("--version")).toMatchObject({ status: 0, stdout: expect.stringMatching(/^\d+\.\d+/) });
  expect(run("nonsense").status).toBe(2);
});
