import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { planSetup } from "@chaincaps/hooks/setup";
import { wrapClientConfig } from "@chaincaps/mcp/client-config";
import { expect, onTestFinished, test, vi } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { ownLauncher } from "../launcher.ts";
import { withOwnPacks } from "../open-policy.ts";
import { configFile, findConfigs } from "../policy-tools/hosts.ts";
import { diagnose } from "./diagnose.ts";

const CURSOR = ".cursor/mcp.json";

/** A project that this process stands in, with a user's home of its own. */
function project(servers = { a: { command: "a" }, b: { command: "b" } }) {
  const box = sandbox({
    "p.yaml": "version: 1\n",
    [CURSOR]: JSON.stringify({ mcpServers: servers }),
  });
  const user = join(box.home, "user");
  mkdirSync(user, { recursive: true });
  mkdirSync(join(box.directory, ".git"));
  const unset = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "CHAINCAPS_STORE"];
  const env = {
    HOME: user,
    CHAINCAPS_HOME: box.home,
    ...Object.fromEntries(unset.map((name) => [name])),
  };
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const before = process.cwd();
  process.chdir(box.directory);
  onTestFinished(() => (process.chdir(before), vi.unstubAllEnvs()));

  const policy = join(box.directory, "p.yaml");
  const wrap = (more = {}, config = CURSOR) =>
    wrapClientConfig(config, { launcher: ["chaincaps"], policy, home: box.home, ...more });
  async function examine(question = {}) {
    const { tools, findings } = await diagnose({
      configs: findConfigs(),
      found: true,
      ...question,
    });
    for (const { fix } of findings) expect(fix).toMatch(/\w/);
    return {
      states: Object.fromEntries(tools.map(({ host, name, state }) => [`${host}: ${name}`, state])),
      codes: findings.map(({ code }) => code).filter((code) => code !== "built-in-tools"),
      findings,
    };
  }
  return { ...box, run: (args) => box.run(args, { env }), user, wrap, examine };
}

test("wrapped servers are guarded, and the host's own tools are not", async () => {
  const { wrap, examine } = project();
  wrap();
  expect(await examine()).toMatchObject({
    states: { "Cursor: a": "proxy", "Cursor: b": "proxy", "Cursor: built-in tools": "nothing" },
    findings: [{ code: "built-in-tools", severity: "warning" }],
  });
});

test.each([
  [{ launcher: ["/gone/chaincaps"] }, ["stale-launcher"], "broken"],
  [{ policy: "/gone/p.yaml" }, ["broken-policy"], "broken"],
  [{ flags: ["--typo"] }, ["broken-entry"], "broken"],
  [{ flags: ["--shadow"] }, ["shadow-mode"], "shadow"],
  [{ home: "/elsewhere" }, ["split-store"], "proxy"],
  [{ home: undefined }, ["unnamed-home"], "proxy"],
  [{ flags: ["--conversation", "own"] }, ["split-conversation"], "proxy"],
])("one server wrapped with %j gives %j", async (options, codes, state) => {
  const { wrap, examine } = project();
  wrap({ servers: ["a"] });
  wrap({ servers: ["b"], ...options });
  expect(await examine()).toMatchObject({ codes, states: { "Cursor: b": state } });
});

test("an entry's own environment can split the store, and no password is shown", async () => {
  const { wrap, examine } = project({
    a: { command: "a", env: { HOME: "/srv/a" } },
    b: { command: "b", env: { CHAINCAPS_STORE: "redis://me:hunter2@db.example/0" } },
  });
  wrap({ home: undefined });
  const { codes, findings } = await examine();
  expect(codes).toEqual(["unnamed-home", "own-home", "split-store"]);
  expect(findings.at(-1).message).toMatch(/\/srv\/a\/.* \(a\); redis:\/\/db.example\/0 \(b\)/);
});

test("so can its envFile, and a HOME is harmless once the proxy knows the user's", async () => {
  const { wrap, examine, write, user } = project({
    a: { command: "a", env: { HOME: "/srv/a" } },
    b: { command: "b", envFile: "${workspaceFolder}/.env" },
  });
  write(".env", "CHAINCAPS_STORE=/srv/other.db\n");
  wrap({ userHome: user });
  expect((await examine()).codes).toEqual(["split-store"]);
});

test("a config that cannot be read does not hide the others, and settings without servers pass", async () => {
  const { wrap, examine, write } = project();
  write(".gemini/settings.json", "{");
  write(".zed/settings.json", '{ "theme": "One" }');
  wrap({ home: "/elsewhere" });
  const { codes } = await examine({ policy: write("q.yaml", "version: 1\nsauces: {}\n") });
  expect(codes).toEqual([
    "broken-policy",
    "broken-config",
    "other-policy",
    "other-policy",
    "other-store",
  ]);
});

test("with no policy yet, the fix drafts one first", async () => {
  const { findings } = await project().examine();
  expect(findings[0].fix).toMatch(/^Run `chaincaps init --config .* and `chaincaps wrap/);
});

test("no guard at all is an error", async () => {
  expect((await project({}).examine()).codes).toEqual(["nothing-guarded"]);
});

test("Claude Code's hooks judge its servers and its own tools, while they are in place", async () => {
  const { examine, write, home, user } = project({});
  const mcpServers = (name) => ({ mcpServers: { [name]: { command: name } } });
  write(".mcp.json", JSON.stringify(mcpServers("a")));
  const everywhere = { ...mcpServers("b"), projects: { "/other": mcpServers("c") } };
  writeFileSync(join(user, ".claude.json"), JSON.stringify(everywhere));
  expect((await examine()).findings.at(-1).fix).toContain("chaincaps setup --host claude-code");

  const options = {
    folder: ".",
    state: home,
    launcher: ownLauncher(),
    policyOptions: withOwnPacks,
  };
  (await planSetup({ ...options, hosts: ["claude-code"] })).apply();
  const { states, findings } = await examine();
  expect(Object.values(states)).toEqual(["hooks", "hooks", "other-project", "hooks"]);
  expect(findings.filter(({ code }) => code !== "hooks")).toMatchObject([
    { tool: "b", severity: "warning" },
  ]);

  write("inner/.git/HEAD", "");
  const configs = [configFile(write("inner/.mcp.json", JSON.stringify(mcpServers("d"))))];
  expect((await examine({ configs, found: false })).states["Claude Code: d"]).toBe("nothing");

  (await planSetup({ ...options, hosts: ["claude-code"], shadow: true })).apply();
  const shadowed = await examine();
  expect(Object.values(shadowed.states)).toEqual(["shadow", "shadow", "other-project", "shadow"]);
  expect(shadowed.codes).toContain("shadow-mode");

  write(".claude/settings.local.json", "{}");
  const broken = await examine();
  expect(Object.values(broken.states)).toEqual(["nothing", "nothing", "other-project", "nothing"]);
  expect(broken.findings).toContainEqual(
    expect.objectContaining({ code: "hooks", severity: "error" }),
  );
});

test("wrap points the user of a coding host to setup", async () => {
  const { run, write } = project();
  write(".codex/config.toml", '[mcp_servers.a]\ncommand = "a"\n');
  const { stderr } = await run(["wrap", "--policy", "p.yaml", ".codex/config.toml"]);
  expect(stderr).toContain("To guard those of Codex, run `chaincaps setup`");
});

test("the fix that the command prints for an unwrapped server works", async () => {
  const { run, wrap, home } = project();
  wrap({ servers: ["a"] });
  const { code, stdout } = await run(["doctor"]);
  expect([code, stdout]).toEqual([1, expect.stringMatching(/^Cursor +b +not guarded/m)]);
  await run(/fix: Run `chaincaps (wrap .*)`/.exec(stdout)[1].split(" "));
  expect(JSON.parse(readFileSync(CURSOR, "utf8")).mcpServers.b.args).toContain(home);
  expect((await run(["doctor"])).code).toBe(0);
});
