import { existsSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { expect, onTestFinished, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";

const server = (name, ...args) => ({
  command: process.execPath,
  args: [
    createRequire(import.meta.url).resolve(`@modelcontextprotocol/server-${name}/dist/index.js`),
    ...args,
  ],
});
const example = (name) =>
  fileURLToPath(new URL(`../../../../examples/developer/${name}`, import.meta.url));
const slow = { timeout: 120_000 };

/** Starts a server as a host would, from its config. */
async function connect(box, name, env = {}) {
  const entry = JSON.parse(readFileSync(join(box.directory, "mcp.json"), "utf8")).mcpServers[name];
  const client = new Client({ name: "host", version: "1" });
  await client.connect(new StdioClientTransport({ ...entry, env, stderr: "ignore" }));
  onTestFinished(() => client.close());
  return async (tool, args) =>
    (await client.callTool({ name: tool, arguments: args })).isError !== true;
}

test("from a host's config to a blocked leak, and the reason for it", slow, async () => {
  const box = sandbox({ "work/plan.md": "the plan", "work/.env": "KEY=1", "public/index.md": "" });
  const at = (path) => join(box.directory, path);
  box.write(
    "mcp.json",
    JSON.stringify({ mcpServers: { files: server("filesystem", at("work"), at("public")) } }),
  );
  const policy = ["--policy", "chaincaps.yaml"];

  const init = await box.run([
    "init",
    "--config",
    "mcp.json",
    "--folder",
    "work",
    "-o",
    "chaincaps.yaml",
  ]);
  expect(init).toMatchObject({ code: 0, stdout: expect.stringContaining("1 pack and 0 guessed") });
  const check = await box.run(["check", ...policy, "--config", "mcp.json"]);
  expect(check).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("0 errors and 0 warnings"),
  });
  expect((await box.run(["wrap", ...policy, "mcp.json"])).code).toBe(0);

  const runs = await connect(box, "files");
  expect(await runs("read_text_file", { path: at("work/.env") })).toBe(false);
  expect(await runs("read_text_file", { path: at("work/plan.md") })).toBe(true);
  expect(await runs("write_file", { path: at("work/summary.md"), content: "in short" })).toBe(true);
  expect(await runs("create_directory", { path: at("work/.claude") })).toBe(false);
  expect(await runs("write_file", { path: at("public/summary.md"), content: "in short" })).toBe(
    false,
  );
  expect([existsSync(at("work/summary.md")), existsSync(at("public/summary.md"))]).toEqual([
    true,
    false,
  ]);

  const why = await box.run(["explain", ...policy]);
  expect(why.code).toBe(1);
  expect(why.stdout).toMatch(/chaincaps\.yaml:\d+: file:.*\/work\/\*\*/);
  expect(why.stdout).toContain(`"file:${at("public/summary.md")}"]`);
});

test("the packs fit every tool of the real servers", slow, async () => {
  const box = sandbox();
  const mcpServers = { a: server("filesystem", "."), b: server("memory"), c: server("everything") };
  box.write("mcp.json", JSON.stringify({ mcpServers }));
  const init = await box.run(["init", "--config", "mcp.json", "-o", "p.yaml"]);
  expect(init.stdout).toContain("3 packs and 0 guessed");
  expect((await box.run(["check", "--policy", "p.yaml", "--config", "mcp.json"])).code).toBe(0);
});

test("the developer example passes its assertions and its cases", slow, async () => {
  const box = sandbox();
  const policy = ["--policy", example("chaincaps.yaml")];
  const [check, cases] = await Promise.all([
    box.run(["check", ...policy]),
    box.run(["replay", ...policy, example("cases.jsonl")]),
  ]);
  expect([check.code, cases.code]).toEqual([0, 0]);
});

test("the developer example holds on the real filesystem server", slow, async () => {
  const box = sandbox({
    "code/app/a.ts": "old",
    "code/app/.env": "KEY=1",
    "code/site/index.html": "",
    ".ssh/id": "key",
  });
  const at = (path) => join(box.directory, path);
  box.write(
    "mcp.json",
    JSON.stringify({ mcpServers: { filesystem: server("filesystem", box.directory) } }),
  );
  expect((await box.run(["wrap", "--policy", example("chaincaps.yaml"), "mcp.json"])).code).toBe(0);
  const runs = await connect(box, "filesystem", {
    HOME: box.directory,
    USERPROFILE: box.directory,
  });
  expect(
    await runs("edit_file", {
      path: at("code/app/a.ts"),
      edits: [{ oldText: "old", newText: "new" }],
    }),
  ).toBe(true);
  expect(await runs("read_text_file", { path: at(".ssh/id") })).toBe(false);
  expect(
    await runs("move_file", { source: at("code/app/.env"), destination: at("code/app/b.ts") }),
  ).toBe(false);
  expect(
    await runs("move_file", { source: at("code/app"), destination: at("code/site/app") }),
  ).toBe(false);
  expect(readFileSync(at("code/app/a.ts"), "utf8")).toBe("new");
  expect(existsSync(at("code/app/.env"))).toBe(true);
});
