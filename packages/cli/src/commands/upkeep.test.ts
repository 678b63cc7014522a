import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { runningGuard } from "../state.test-helpers.ts";
import { readStoreKeys } from "../store-key.ts";

const [old, next] = ["0123456789abcdef", "fedcba9876543210"].map((part) => part.repeat(4));
const logOf = (home) => readFileSync(join(home, "audit.jsonl"), "utf8");

test("prune removes what is idle, on record, and a running guard then sends nothing", async () => {
  const { guard, ran, run, json, home } = runningGuard();
  vi.spyOn(guard.store, "now").mockResolvedValueOnce(Date.now() - 3 * 86_400_000);
  await ran("read", { name: "hr/pay" }, "old");
  await ran("read", { name: "hr/pay" }, "new");
  const [dry, months] = await Promise.all([
    json("prune", "--idle", "2d", "--dry-run"),
    run(["prune", "--idle", "6m"]),
  ]);
  expect(dry).toEqual([{ removed: ["old"], undated: [], dryRun: true }]);
  expect(months).toMatchObject({ code: 2, stderr: expect.stringContaining("90d") });
  expect((await run(["prune", "--idle", "48h"])).stdout).toBe("old\nRemoved 1 conversation.\n");
  expect(logOf(home)).toMatch(/"action":"retention","conversations":\["old"\]/);
  const write = (id) => ran("write_file", { path: "/srv/notes.md" }, id);
  expect([await write("old"), await write("new")]).toEqual([false, true]);
});

test("rotate-key moves a store to a new key, which commands then need", async () => {
  const { ran, run, write, home } = runningGuard({ encryptionKeys: [old] });
  await ran("read", { name: "hr/pay" });
  await ran("send", { to: "bob@corp.example", body: "WALNUT" });
  const rotated = await run(["rotate-key", "--store-key", write("both", `${next}\n${old}\n`)]);
  expect(rotated).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Encrypted 4 records/) });
  const [without, withNew] = await Promise.all([
    run(["approvals"]),
    run(["approvals"], { env: { CHAINCAPS_STORE_KEY_FILE: write("next", next) } }),
  ]);
  expect(without).toMatchObject({ code: 2, stderr: expect.stringContaining("not given that key") });
  expect(withNew.stdout).toContain("WALNUT");
  expect(logOf(home)).toContain('"action":"rotate-key"');
});

test("wrap and setup carry the key's file along, and the hook keeps tools from it", async () => {
  const { run, write, directory, home } = sandbox({
    ".git/HEAD": "ref: refs/heads/main\n",
    "open.yaml": 'version: 1\nextends: "@chaincaps/packs/claude-code"\nsources: { "*": "*" }\n',
    "mcp.json": JSON.stringify({ mcpServers: { files: { command: "server" } } }),
  });
  const key = join(directory, "../store.key");
  writeFileSync(key, old);
  mkdirSync(home);
  const flags = ["--policy", "open.yaml", "--store-key", key];
  const env = { CLAUDE_CONFIG_DIR: join(home, "claude") };
  const setup = ["setup", "--host", "claude-code", "--yes"];
  const reading = (file_path) => {
    const call = { tool_name: "Read", tool_input: { file_path }, tool_use_id: "1" };
    const event = { session_id: "s", cwd: directory, hook_event_name: "PreToolUse", ...call };
    return run(["hook", "--host", "claude-code", ...flags], { input: JSON.stringify(event) });
  };
  const [inProject, ofKey] = await Promise.all([
    run([...setup, "--policy", "open.yaml", "--store-key", write("key", old)], { env }),
    reading(key),
    run(["wrap", ...flags, "mcp.json"]),
    run([...setup, ...flags], { env }),
  ]);
  expect(inProject.stderr).toContain("Move the key out");
  expect(ofKey.stdout).toContain("protected-path");
  const config = JSON.parse(readFileSync(join(directory, "mcp.json"), "utf8"));
  expect(config.mcpServers.files.args.join(" ")).toContain(`--store-key ${key}`);
  const settings = join(directory, ".claude/settings.local.json");
  expect(existsSync(settings) && readFileSync(settings, "utf8")).toContain(`--store-key ${key}`);
});

test("a key file reads the same however it was saved, and no message shows a key", () => {
  const { write } = sandbox();
  const keysIn = (content) => readStoreKeys({ "store-key": write("keys", content) });
  const text = `# The first encrypts.\n${next}\n\n ${old}\t\n`;
  const windows = `\ufeff${text.replaceAll("\n", "\r\n")}`;
  for (const saved of [text, text.trim(), windows, Buffer.from(windows, "utf16le")])
    expect(keysIn(saved)).toEqual([next, old]);
  expect(() => keysIn("\n")).toThrow("holds no key");
  expect(() => keysIn(`${next}\n${old} # old`)).toThrow(/^line 2 (?!.*0123)/);
  expect(() => readStoreKeys({ "store-key": old })).toThrow(/^cannot read (?!.*0123).*ENOENT/);
});
