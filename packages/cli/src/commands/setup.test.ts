import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";

const SETTINGS = ".claude/settings.local.json";

/** A git project, and a home of its own so that no real host's settings are read. */
function project(files = {}) {
  const box = sandbox({ "README.md": "Hello\n", ".env": "KEY=1\n", "private/a.md": "", ...files });
  execFileSync("git", ["init", "-q"], { cwd: box.directory });
  const env = {
    HOME: join(box.home, "../user"),
    CLAUDE_CONFIG_DIR: undefined,
    CODEX_HOME: undefined,
  };
  const run = (args, options = {}) =>
    box.run(args, { ...options, env: { ...env, ...options.env } });
  const read = (name) => readFileSync(join(box.directory, name), "utf8");
  const snapshot = () =>
    readdirSync(box.directory, { recursive: true, withFileTypes: true }).map((entry) => {
      const path = join(entry.parentPath, entry.name);
      return [path, entry.isFile() && readFileSync(path, "latin1")];
    });
  const hook = (fields, ...flags) =>
    run(["hook", "--host", "claude-code", "--policy", "chaincaps.yaml", ...flags], {
      input:
        typeof fields === "string"
          ? fields
          : JSON.stringify({ session_id: "one", cwd: box.directory, ...fields }),
    });
  const setUp = (...flags) => run(["setup", "--host", "claude-code", "--yes", ...flags]);
  return { ...box, run, read, snapshot, hook, setUp };
}

const reading = (file_path) => ({
  hook_event_name: "PreToolUse",
  tool_use_id: "a",
  tool_name: "Read",
  tool_input: { file_path },
});

describe("setup", () => {
  test("gives the hooks an audit key that no tool may read, and keeps it", async () => {
    const { setUp, read, write, hook } = project();
    const key = write("../keys/audit.key", "k".repeat(32));
    await setUp("--audit-key", key);
    expect((await setUp()).stdout).toContain("Nothing needs to change.");
    expect(read(SETTINGS)).toContain(`--audit-key ${key}`);
    expect((await hook(reading(key), "--audit-key", key)).stdout).toContain("guard's state");
    expect(read("../home/audit.jsonl")).toMatch(/"keyedBy".*"protected-path"/);
  });

  test("writes nothing until it is told to, and is undone to the byte", async () => {
    const { run, read, snapshot } = project({
      [SETTINGS]: '\uFEFF{\r\n\t"permissions": { "allow": ["Bash(ls)"] }\r\n}',
      ".codex/config.toml": 'web_search = "live" # mine\n\n[mcp_servers.notes]\ncommand = "notes"',
    });
    const setup = ["setup", "--host", "claude-code", "--host", "codex"];
    const before = snapshot();
    expect(await run(setup, { input: "\n" })).toMatchObject({
      code: 1,
      stdout: expect.stringMatching(/Create .*chaincaps.yaml[^]*tools are denied: notes/),
    });
    expect(snapshot()).toEqual(before);

    expect((await run(setup, { input: "y\n" })).code).toBe(0);
    const { permissions, hooks } = JSON.parse(read(SETTINGS).slice(1));
    expect(permissions.allow[0]).toBe("Bash(ls)");
    expect(hooks.PreToolUse[0].hooks[0].onFailure).toBe("block");
    expect(read(".codex/config.toml")).toMatch(/^web_search = "disabled"$/m);
    expect((await run(setup)).stdout).toContain("Nothing needs to change.");

    await run(["setup", "--undo", "--yes"]);
    expect(snapshot()).toEqual(before);
  });

  test("undoing keeps what the user has changed since", async () => {
    const { setUp, read, write } = project();
    await setUp();
    const settings = JSON.parse(read(SETTINGS));
    settings.permissions.allow.push("Bash(ls)");
    write(SETTINGS, JSON.stringify(settings));
    const policy = `${read("chaincaps.yaml")}# Mine.\n`;
    write("chaincaps.yaml", policy);
    await setUp("--undo");
    expect(JSON.parse(read(SETTINGS))).toEqual({ permissions: { allow: ["Bash(ls)"] } });
    expect(read("chaincaps.yaml")).toBe(policy);
  });

  test("names the line of a settings file that the host would ignore", async () => {
    const { setUp, directory } = project({ [SETTINGS]: '{\n  // mine\n  "model": "a"\n}\n' });
    expect(await setUp()).toMatchObject({
      code: 2,
      stderr: expect.stringContaining("settings.local.json:2 has a comment"),
    });
    expect(existsSync(join(directory, "chaincaps.yaml"))).toBe(false);
  });

  test("says when git holds a secret, and when the host would skip the hooks", async () => {
    const { setUp, directory } = project({ ".claude/settings.json": '{"disableAllHooks":true}' });
    execFileSync("git", ["add", ".env"], { cwd: directory });
    const { code, stdout } = await setUp();
    expect(code).toBe(1);
    expect(stdout).toMatch(/problem: .*disableAllHooks[^]*what the policy restricts: \.env/);
  });
});

describe("hook", () => {
  test("blocks on bad input, a store that is down and a broken policy, unless in shadow", async () => {
    const { setUp, hook, write } = project();
    await setUp();
    const blocked = (text) => ({ code: 2, stdout: "", stderr: expect.stringContaining(text) });
    expect(await hook(reading("README.md"))).toEqual({ code: 0, stdout: "", stderr: "" });
    expect(await hook("SECRET{")).toEqual(blocked("The hook's input is not JSON.\n"));
    const store = write("damaged.db", "This is no database.".repeat(100));
    expect(await hook(reading("README.md"), "--store", store)).toEqual(blocked("damaged.db"));
    expect(await hook(reading(".env"), "--shadow")).toEqual({ code: 0, stdout: "", stderr: "" });
    write("chaincaps.yaml", "version: [");
    expect(await hook(reading("README.md"))).toEqual(blocked("chaincaps.yaml:1"));
    expect((await hook(reading("README.md"), "--shadow")).code).toBe(0);
  });

  test("under the draft, plans and instructions outside the project cost a chat nothing", async () => {
    const { setUp, hook } = project();
    await setUp();
    const calls = [
      ["Write", { file_path: "~/.claude/plans/a.md" }],
      ["Read", { file_path: "~/AGENTS.md" }],
      ["WebFetch", { url: "https://git-scm.com/docs" }],
    ];
    for (const [tool_name, tool_input] of calls)
      expect(await hook({ ...reading(), tool_name, tool_input })).toMatchObject({
        code: 0,
        stdout: "",
      });
  });

  test("a package in the project cannot stand in for a pack", async () => {
    const { setUp, hook, write } = project();
    await setUp();
    write("node_modules/@chaincaps/packs/package.json", '{"exports":{"./*":"./any.yaml"}}');
    write("node_modules/@chaincaps/packs/any.yaml", "version: 1\ntools: { Read: {} }");
    expect((await hook(reading(".env"))).stdout).toContain("not-displayable");
  });

  test("status shows a chat in one line, and the agent's shell cannot reset it", async () => {
    const { setUp, hook, run } = project();
    await setUp();
    await hook({ hook_event_name: "SessionStart", source: "startup" });
    await hook(reading("private/a.md"));
    const reset = ["reset", "--conversation", "claude-code/one"];
    expect((await run(reset, { env: { CHAINCAPS_AGENT_SHELL: "1" } })).code).toBe(2);
    expect((await run(["status"])).stdout).toMatch(
      /^ChainCaps: read .*private\/a\.md; may reach display, files\n$/,
    );
    const other = await run(["status", "--host", "claude-code"], { input: '{"session_id":"two"}' });
    expect(other.stdout).toBe("ChainCaps: nothing restricted was read\n");
  });
});
