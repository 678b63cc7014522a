import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import {
  connect,
  fixtureProgram,
  isAlive,
  openPolicy,
  stdio,
  until,
} from "./proxy.test-helpers.ts";

const proxy = ["proxy", "--policy", "policy.yaml"];
const ping = '{"jsonrpc":"2.0","id":1,"method":"ping"}\n';

// It runs under a shell, as with npx, and ignores both the end of its input and SIGTERM.
const stubborn = `
  process.on("SIGTERM", () => {});
  setInterval(() => {}, 1000);
  require("node:fs").writeFileSync("pids", process.pid + " " + process.ppid);
  process.stdin.on("data", () => console.log('{"jsonrpc":"2.0","id":1,"result":{}}'));`;

test.for([
  ["the client closes its end", (child) => child.stdin.end(), 0],
  ["the client stops reading", (child) => (child.stdout.destroy(), child.stdin.write(ping)), 0],
  ["the proxy gets SIGTERM", (child) => child.kill("SIGTERM"), 0],
  ["the proxy gets SIGKILL", (child) => child.kill("SIGKILL"), null],
  ["the shell above the server is killed", (_, shell) => process.kill(shell, "SIGKILL"), 2],
])("no process is left when %s", async ([, end, code]) => {
  const box = sandbox({ "policy.yaml": openPolicy, "server.cjs": stubborn });
  const child = box.start([...proxy, "--", "sh", "-c", '"$0" server.cjs; true', process.execPath]);
  child.stdin.write(ping);
  await once(child.stdout, "data");
  const pids = readFileSync(join(box.directory, "pids"), "utf8").split(" ").map(Number);
  const exit = once(child, "exit");
  end(child, pids[1]);
  expect((await exit)[0]).toBe(code);
  await until(() => !pids.some(isAlive));
});

test("piped input is answered before the proxy ends, and the output is protocol alone", async () => {
  const box = sandbox({ "policy.yaml": "version: 1" });
  const input = `${ping}{"jsonrpc":"2.0","id":2,"method":"tools/list"}`;
  const { code, stdout, stderr } = await box.run([...proxy, "--", ...fixtureProgram], { input });
  expect([
    code,
    stdout
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line).id),
  ]).toEqual([0, [1, 2]]);
  expect(stderr).toMatch(/no manifest.*test_simple_text/);
});

test("a policy that does not load ends the server, which gets no message", async () => {
  const box = sandbox({ "policy.yaml": "version: 1\ntool: {}" });
  const server = ["sh", "-c", "cat > received"];
  const { code, stdout, stderr } = await box.run([...proxy, "--", ...server], { input: ping });
  expect([code, stdout, stderr]).toEqual([2, "", expect.stringContaining("policy.yaml:2:1")]);
  const received = join(box.directory, "received");
  expect(existsSync(received) ? readFileSync(received, "utf8") : "").toBe("");
});

test.each([
  [[], /either the server's command/],
  [["--", "/no/such/server"], /cannot start the server "\/no\/such\/server" \(ENOENT\)/],
])("%j is bad usage", async (args, reason) => {
  expect(await sandbox({ "policy.yaml": openPolicy }).run([...proxy, ...args])).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(reason),
  });
});

test("a wrapped entry runs guarded in a bare environment, and unwraps to what it was", async () => {
  const [command, ...args] = fixtureProgram;
  const original = JSON.stringify({ mcpServers: { fixture: { command, args } } }, null, 2);
  const box = sandbox({
    "policy.yaml": "version: 1\ntools: { test_simple_text: { reads: 'db:a' } }",
    "mcp.json": original,
  });
  const config = () => readFileSync(join(box.directory, "mcp.json"), "utf8");
  const wrap = ["wrap", "--policy", "policy.yaml", "mcp.json"];
  expect([(await box.run([...wrap, "--dry-run"])).stdout, config()]).toEqual([
    expect.stringContaining('+ "proxy",'),
    original,
  ]);
  expect(await box.run(wrap)).toMatchObject({
    code: 0,
    stderr: expect.stringContaining("built-in tools"),
  });

  const entry = JSON.parse(config()).mcpServers.fixture;
  const host = { directory: join(box.directory, ".."), env: { PATH: "", HOME: box.directory } };
  const client = await connect(stdio(host, [entry.command, ...entry.args]));
  expect((await client.callTool({ name: "test_image_content" })).content).toMatchObject([
    { text: expect.stringContaining("unknown-tool") },
  ]);
  await client.callTool({ name: "test_simple_text" });
  expect((await box.run(["status"])).stdout).toContain("db:a");

  await box.run(["unwrap", "mcp.json"]);
  expect(config()).toBe(original);
});
