import {
  chmodSync,
  lstatSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { parse } from "jsonc-parser";
import { getStaticTOMLValue, parseTOML } from "toml-eslint-parser";
import { describe, expect, onTestFinished, test } from "vitest";
import {
  readClientConfig,
  readConfigEntries,
  unwrapClientConfig,
  wrapClientConfig,
} from "./mod.ts";

const options = { launcher: ["chaincaps"], policy: "/p.yaml" };
const ours = (name) => ["proxy", "--policy", "/p.yaml", "--name", name];
const read = (path) => readFileSync(path, "utf8");

function file(name, content) {
  const directory = mkdtempSync(join(tmpdir(), "chaincaps-"));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  writeFileSync(join(directory, name), content);
  return join(directory, name);
}

const desktop = JSON.stringify(
  {
    theme: "dark",
    mcpServers: {
      files: { command: "npx", args: ["-y", "fs", "--", "C:\\Work"] },
      bare: { command: "srv" },
    },
  },
  null,
  2,
);
const claudeCode = JSON.stringify({
  mcpServers: {
    api: {
      type: "http",
      url: "${BASE:-https://a.example}/mcp",
      headers: { Authorization: "Bearer ${KEY}" },
    },
  },
  projects: {
    "/srv/app": { mcpServers: { db: { type: "stdio", command: "db", args: ["${DSN}"], env: {} } } },
  },
});
const cursor = `{\n\t"mcpServers": {\n\t\t"a": { "args": ["\${workspaceFolder}"], "command": "a" },\n\t\t"b": { "url": "https://b.example/mcp" }\n\t}\n}\n`;
const vsCode = `{
  // Asked for once.
  "inputs": [{ "id": "key", "type": "promptString" }],
  "servers": {
    "files": {
      "command": "npx", // pinned below
      "args": [
        // the package
        "fs@1", /* and its root */
        "\${workspaceFolder}",
      ],
      "envFile": "\${workspaceFolder}/.env",
    },
    "remote": {
      "type": "http",
      "url": "https://r.example/mcp", // ours, really,
      "headers": { "X-Key": "\${input:key}" /* secret */, "X-Team": "a" },
    },
  },
}`;
const codex = `model = "m" # mine

[mcp_servers.files]
command = 'C:\\bin\\fs' # literal
args = [
  "--root", # the root
  "/srv",
]
enabled = false

[mcp_servers.files.env]
A = "1"

[mcp_servers."my bare"]
command = "srv" # no args
startup_timeout_sec = 20

[mcp_servers.remote]
url = "https://r.example/mcp"
env_http_headers = { "X-Team" = "TEAM" }
bearer_token_env_var = "TOKEN"

[mcp_servers.remote.http_headers]
X-Region = "eu"

[mcp_servers]
inline = { command = "i" }
dotted.command = "d"
`;

const url = "https://r.example/mcp";
const headers = { "X-Key": "k" };
const pretty = (value) => JSON.stringify(value, null, 2);
const gemini = pretty({
  mcp: { allowed: ["a", "b"] },
  mcpServers: { a: { httpUrl: url, headers, trust: true }, b: { command: "b", args: [] } },
});
const windsurf = pretty({ mcpServers: { "//": "ours", a: { serverUrl: url, headers } } });
const cline = pretty({ mcpServers: { a: { url, type: "streamableHttp", headers: {} } } });
const zed = pretty({
  context_servers: {
    a: { source: "custom", command: "a", args: [], env: {} },
    old: { command: { path: "old", args: ["-v"], env: { A: "1" } }, settings: {} },
    remote: { url, headers },
  },
});
const opencodeServers = {
  a: { type: "local", command: ["a", "-v"], environment: { A: "1" } },
  remote: { type: "remote", url, headers, oauth: false, enabled: true },
};
const opencode = pretty({ mcp: opencodeServers });
const codexInherited = `[mcp_servers.a]
env_http_headers = { "X-Team" = "TEAM" }
enabled = true
url = "${url}"

[mcp_servers.b]
args = [ ]
command = "b"
`;

const client = { clientId: "c", clientSecret: "SECRET", scopes: ["a", "b"] };
const signsIn = pretty({
  mcpServers: {
    middle: { type: "http", url, oauth: client, timeout: 1 },
    headed: { url, headers, auth: { CLIENT_ID: "${env:ID}" } },
    empty: { url, headers: {}, oauth: {} },
  },
});
const codexSignsIn = `[mcp_servers.a]
url = "${url}"
scopes = ['a', "b"]
oauth_resource = "${url}"

[mcp_servers.b]
url = "${url}"
oauth = { client_id = "c" }
bearer_token_env_var = "T"

[mcp_servers.b.http_headers]
X-Region = "eu"
`;

describe.each([
  ["OAuth settings", "mcp.json", signsIn],
  ["Codex's OAuth settings", "config.toml", codexSignsIn],
  ["VS Code's settings", "settings.json", pretty({ "mcp.servers": { a: { command: "a" } } })],
  ["Gemini CLI", "settings.json", gemini],
  ["Windsurf", "mcp_config.json", windsurf],
  ["Cline", "mcp.json", cline],
  ["Zed", "settings.json", zed],
  ["opencode", "opencode.json", opencode],
  ["opencode, minified", "opencode.json", JSON.stringify({ mcp: opencodeServers })],
  ["opencode 2", "opencode.json", pretty({ mcp: { timeout: {}, servers: opencodeServers } })],
  ["Codex with its keys in another order", "config.toml", codexInherited],
  ["Claude Desktop", "claude_desktop_config.json", desktop],
  ["Claude Code", ".claude.json", claudeCode],
  ["Cursor", "mcp.json", cursor],
  ["VS Code", "mcp.json", vsCode],
  ["Codex", "config.toml", codex],
  ["Codex with CRLF", "config.toml", codex.replaceAll("\n", "\r\n")],
])("%s", (_, name, text) => {
  test("every server is wrapped once, with a backup and its comments, and unwrapped to the byte", () => {
    const path = file(name, text);
    const before = readClientConfig(path);
    const { servers, backup } = wrapClientConfig(path, options);
    expect(new Set(servers.map(({ outcome }) => outcome))).toEqual(new Set(["wrapped"]));
    expect(read(backup)).toBe(text);
    for (const comment of text.match(/(?<= )(#|\/\/ |\/\*)[^\r\n"]*/g) ?? [])
      expect(read(path)).toContain(comment);
    expect(readClientConfig(path)).toEqual(before.map((server) => ({ ...server, wrapped: true })));

    const wrapped = read(path);
    expect(wrapClientConfig(path, options).backup).toBeUndefined();
    expect(read(path)).toBe(wrapped);
    unwrapClientConfig(path);
    expect(read(path)).toBe(text);
    expect(unwrapClientConfig(path).backup).toBeUndefined();
    expect(read(backup)).toBe(text);
  });
});

test("placeholders stay where the host fills them in, and header values stay out of the arguments", () => {
  const { after } = wrapClientConfig(file("mcp.json", vsCode), options);
  expect(parse(after).servers).toEqual({
    files: {
      command: "chaincaps",
      args: [...ours("files"), "--", "npx", "fs@1", "${workspaceFolder}"],
      envFile: "${workspaceFolder}/.env",
    },
    remote: {
      type: "stdio",
      command: "chaincaps",
      args: [
        ...[...ours("remote"), "--url", "https://r.example/mcp"],
        ...[
          "--header-env",
          "X-Key=CHAINCAPS_HEADER_1",
          "--header-env",
          "X-Team=CHAINCAPS_HEADER_2",
        ],
      ],
      env: { CHAINCAPS_HEADER_1: "${input:key}", CHAINCAPS_HEADER_2: "a" },
    },
  });
});

test("Codex is told to pass on the variables that a remote server's headers come from", () => {
  const { after } = wrapClientConfig(file("config.toml", codex), options);
  expect(getStaticTOMLValue(parseTOML(after)).mcp_servers.remote).toEqual({
    command: "chaincaps",
    args: [
      ...[
        ...ours("remote"),
        "--url",
        "https://r.example/mcp",
        "--header-env",
        "X-Region=CHAINCAPS_HEADER_1",
      ],
      ...["--bearer-env", "TOKEN", "--header-env", "X-Team=TEAM"],
    ],
    env_vars: expect.arrayContaining(["TOKEN", "TEAM", "HTTPS_PROXY", "no_proxy"]),
    env: { CHAINCAPS_HEADER_1: "eu" },
  });
});

test("a dry run writes nothing, and one server can be chosen", () => {
  const path = file("mcp.json", desktop);
  const { servers, after } = wrapClientConfig(path, {
    ...options,
    dryRun: true,
    servers: ["bare"],
  });
  expect(servers).toEqual([{ name: "bare", outcome: "wrapped" }]);
  expect(JSON.parse(after).mcpServers.files.command).toBe("npx");
  expect([read(path), readdirSync(dirname(path))]).toEqual([desktop, ["mcp.json"]]);
  expect(() => wrapClientConfig(path, { ...options, servers: ["typo"] })).toThrow(
    /It has: files, bare/,
  );
});

test("wrapping with another policy changes the policy alone", () => {
  const path = file("mcp.json", desktop);
  const { after } = wrapClientConfig(path, { ...options, flags: ["--shadow"] });
  expect(wrapClientConfig(path, { ...options, policy: "/q.yaml" }).after).toBe(
    after.replaceAll("/p.yaml", "/q.yaml"),
  );
});

test("what the proxy cannot stand in for is left alone, with the reason", () => {
  const mcpServers = {
    old: { type: "sse", url: "https://a.example/sse" },
    signIn: { url: "https://a.example/mcp", auth: "account" },
    line: { command: "npx -y server" },
  };
  const { servers, backup } = wrapClientConfig(
    file("mcp.json", JSON.stringify({ mcpServers })),
    options,
  );
  expect(servers.map(({ outcome, note }) => `${outcome}: ${note}`)).toEqual([
    "skipped: it uses neither stdio nor Streamable HTTP",
    'skipped: the proxy cannot take over its "auth"',
    "skipped: its command holds arguments; move them to args",
  ]);
  expect(backup).toBeUndefined();
});

test("another program's proxy is wrapped like any server", () => {
  const mcpServers = { a: { command: "other", args: ["proxy", "--", "srv"] } };
  expect(
    wrapClientConfig(file("mcp.json", JSON.stringify({ mcpServers })), options).servers[0].outcome,
  ).toBe("wrapped");
});

test.each([
  ["UTF-8 with a BOM", Buffer.from(`\uFEFF${desktop}`)],
  ["UTF-16", Buffer.from(`\uFEFF${desktop}`, "utf16le")],
])("%s, the file's mode and a link to it are kept", (_, bytes) => {
  const target = file("real.json", bytes);
  const link = join(dirname(target), "mcp.json");
  chmodSync(target, 0o640);
  symlinkSync(target, link);
  expect(statSync(wrapClientConfig(link, options).backup).mode & 0o777).toBe(0o640);
  unwrapClientConfig(link);
  expect([
    readFileSync(target),
    statSync(target).mode & 0o777,
    lstatSync(link).isSymbolicLink(),
  ]).toEqual([bytes, 0o640, true]);
});

test.each([
  [
    "mcp.json",
    '{\n "mcpServers": { "a" 1 } }',
    /mcp\.json:2:22: not valid JSON \(colon expected\)/,
  ],
  ["config.toml", "[mcp_servers.a]\ncommand = \n", /config\.toml:\d+:\d+: not valid TOML/],
  ["mcp.json", "", /not valid JSON/],
  ["mcp.json", '{"name": "x"}', /lists no MCP servers/],
  [
    "mcp.json",
    '{"servers": {"a": {"command": "x"}, "a": {"command": "y"}}}',
    /servers\.a\.command must be given exactly once/,
  ],
])("a bad %s is reported and left as it is", (name, text, message) => {
  const path = file(name, text);
  expect(() => wrapClientConfig(path, options)).toThrow(message);
  expect(read(path)).toBe(text);
});

test("a name that a policy or a command line cannot hold is respelled", () => {
  const servers = { "io.example/files": { command: "a" }, "-x": { command: "b" } };
  const path = file("mcp.json", JSON.stringify({ servers }));
  expect(wrapClientConfig(path, options).servers[0].note).toContain("io.example-files");
  expect(Object.values(parse(read(path)).servers).map(({ args }) => args)).toEqual([
    [...ours("io.example-files"), "--", "a"],
    [...ours("_x"), "--", "b"],
  ]);
  expect(readClientConfig(path).map(({ name }) => name)).toEqual(["io.example-files", "_x"]);
});

test.each([
  [["--shadow"], [], "skipped"],
  [[], ["--shadow"], "skipped"],
  [["--conversation", "a"], ["--conversation", "b"], "skipped"],
  [["--conversation", "a", "--shadow"], ["--conversation", "a", "--shadow"], "unchanged"],
  [["--conversation", "a"], [], "unchanged"],
])("wrapped with %j and then with %j, a server is %s", (first, second, outcome) => {
  const path = file(
    "mcp.json",
    JSON.stringify({ servers: { a: { command: "a", args: ["--shadow"] } } }),
  );
  const { after } = wrapClientConfig(path, { ...options, flags: first });
  expect(wrapClientConfig(path, { ...options, flags: second }).servers).toMatchObject([
    { outcome },
  ]);
  expect(read(path)).toBe(after);
});

const wrapped = (text, more = {}) =>
  parse(wrapClientConfig(file("c.json", text), { ...options, ...more }).after);
const viaUrl = (name, ...more) => [
  ...[...ours(name), "--url", url, ...more],
  ...["--header-env", "X-Key=CHAINCAPS_HEADER_1"],
];

test("each host gets an entry with its own keys alone", () => {
  const env = { CHAINCAPS_HEADER_1: "k" };
  expect(wrapped(gemini).mcpServers.a).toEqual({
    command: "chaincaps",
    args: viaUrl("a", "--was", "url=httpUrl"),
    env,
    trust: true,
  });
  expect(wrapped(zed).context_servers.old.command).toEqual({
    path: "chaincaps",
    args: [...ours("old"), "--", "old", "-v"],
    env: { A: "1" },
  });
  expect(wrapped(opencode).mcp).toEqual({
    a: { ...opencodeServers.a, command: ["chaincaps", ...ours("a"), "--", "a", "-v"] },
    remote: {
      type: "local",
      command: ["chaincaps", ...viaUrl("remote"), "--was", "oauth-after=headers"],
      environment: { ...env, CHAINCAPS_WAS_OAUTH: "false" },
      enabled: true,
    },
  });
  expect(readClientConfig(file("c.json", opencode))).toMatchObject([
    { command: "a", args: ["-v"], env: { A: "1" } },
    { transport: "http", url, headers },
  ]);
});

test.each([gemini, windsurf, cline, zed, opencode, signsIn])(
  "an entry comes back after the host has written the file anew (%#)",
  (text) => {
    const { after } = unwrapClientConfig(file("c.json", JSON.stringify(wrapped(text), null, 4)));
    expect(JSON.stringify(parse(after))).toBe(JSON.stringify(parse(text)));
  },
);

test.each([
  [{ url, headersHelper: "print" }, /"headersHelper"/],
  [{ url, http_headers_helper: "print" }, /"http_headers_helper"/],
  [{ httpUrl: url, authProviderType: "google_credentials" }, /"authProviderType"/],
  [{ serverUrl: "https://r.example/sse" }, /neither stdio nor/],
  [{ command: "a", httpUrl: url }, /both "command" and "httpUrl"/],
  [{ command: "chaincaps", args: [...ours("a"), "--", "a"], url }, /both "command" and "url"/],
  [
    { command: "chaincaps", args: [...ours("a"), "--url", url], http_headers_helper: "p" },
    /unwrap/,
  ],
  [{ source: "extension", settings: {} }, /neither a command nor a url/],
  ["npx server", /neither a command nor a url/],
])("%j is reported, and left alone", (entry, reason) => {
  const path = file("c.json", pretty({ mcpServers: { a: entry } }));
  expect(wrapClientConfig(path, options)).toMatchObject({
    servers: [{ outcome: "skipped", note: expect.stringMatching(reason) }],
    backup: undefined,
  });
  expect(readConfigEntries(path)).toMatchObject([{ obstacle: { remedy: expect.any(String) } }]);
});

describe.each([
  ["args", cursor],
  ["one list", opencode],
  ["a nested command", zed],
])("wrapped again, with %s", (_, text) => {
  const present = [process.execPath, import.meta.filename];
  const again = (first, second) => wrapped(pretty(wrapped(text, first)), second);

  test.each([
    [["/gone/node", import.meta.filename]],
    [[process.execPath, "--flag", "/gone/main.js"]],
    [["/gone/chaincaps"]],
  ])("the launcher %j is mended, along with the policy and the home", (launcher) => {
    const wanted = { launcher: present, policy: "/q.yaml", home: "/state" };
    const flagsOf = (config) =>
      readConfigEntries(file("c.json", pretty(config))).map(({ proxy }) => proxy.flags.toSorted());
    const mended = again({ launcher }, wanted);
    expect(flagsOf(mended)).toEqual(flagsOf(wrapped(text, wanted)));
    expect(again({ launcher }, { launcher: present })).toEqual(
      wrapped(text, { launcher: present }),
    );
    expect(parse(unwrapClientConfig(file("c.json", pretty(mended))).after)).toEqual(parse(text));
  });

  test("a launcher that works stays, unless it is to be replaced", () => {
    expect(again({}, { launcher: present })).toEqual(wrapped(text));
    expect(again({ launcher: present }, { replaceLauncher: true })).toEqual(wrapped(text));
  });

  test("another state directory is reported, and not taken", () => {
    const path = file("c.json", pretty(wrapped(text, { home: "/one" })));
    const { servers, backup } = wrapClientConfig(path, { ...options, home: "/two" });
    expect([servers[0].note, backup]).toEqual([expect.stringContaining("--home"), undefined]);
  });
});

test("one project's servers can be wrapped by themselves", () => {
  const own = { mcpServers: { a: { command: "a" } } };
  const text = pretty({ ...own, projects: { "/one": own, "/two": own } });
  const { mcpServers, projects } = wrapped(text, { project: "/two/" });
  const commands = [mcpServers, projects["/one"].mcpServers, projects["/two"].mcpServers];
  expect(commands.map(({ a }) => a.command)).toEqual(["a", "a", "chaincaps"]);
  expect(() => wrapped(text, { project: "/three" })).toThrow(/no servers for the project/);
});

test("under mcp, shorthands for a server are reported, and settings are not", () => {
  const mcp = { allowed: ["a"], timeout: {}, jira: { enabled: true }, serverCommand: "srv" };
  const entries = readConfigEntries(file("c.json", pretty({ mcp })));
  expect(entries.map(({ name, server }) => [name, server])).toEqual([
    ["jira", undefined],
    ["serverCommand", undefined],
  ]);
});

test("an entry that signs in loses the host's keys, and gets a command with no secret in it", () => {
  const { servers, after } = wrapClientConfig(file("c.json", signsIn), options);
  const { args, ...rest } = parse(after).mcpServers.middle;
  expect(Object.keys(rest).sort()).toEqual(["command", "env", "timeout", "type"]);
  expect(servers.map(({ note }) => /`(.*)`/.exec(note)[1])).toEqual([
    `chaincaps login --client-id c --port PORT --client-secret-env VARIABLE --scope 'a b' ${url}`,
    `chaincaps login --client-id ID --port PORT ${url}`,
    `chaincaps login ${url}`,
  ]);
  expect(JSON.stringify([args, servers])).not.toContain("SECRET");
});

test("Codex's table of OAuth settings comes back with the same values", () => {
  const text = `[mcp_servers.a]\nurl = "${url}"\n\n[mcp_servers.a.oauth]\nclient_id = "c"\ncallback_port = 1\n`;
  const [path, valueOf] = [file("c.toml", text), (toml) => getStaticTOMLValue(parseTOML(toml))];
  expect(valueOf(wrapClientConfig(path, options).after).mcp_servers.a.oauth).toBeUndefined();
  expect(valueOf(unwrapClientConfig(path).after)).toEqual(valueOf(text));
});

test.each([cursor, windsurf, cline, signsIn])(
  "a remote entry gets the proxy variables, except a password, until it is unwrapped (%#)",
  (text) => {
    const copied = { HTTPS_PROXY: "http://office.example:3128", no_proxy: ".corp.example" };
    const network = { ...copied, HTTP_PROXY: "http://me:hunter2@office.example", OTHER: "1" };
    const path = file("c.json", text);
    const { servers, after } = wrapClientConfig(path, { ...options, network });
    for (const { server, proxy } of readConfigEntries(path))
      expect(proxy.env).toEqual(server.url ? expect.objectContaining(copied) : {});
    expect(servers.at(-1).note).toContain("add HTTP_PROXY to its env");
    expect(JSON.stringify([servers, after])).not.toMatch(/hunter2|OTHER/);
    expect(unwrapClientConfig(path).after).toBe(text);
  },
);

test("an entry that has since got a HOME is told the user's", () => {
  const config = wrapped(desktop, { userHome: "/me" });
  config.mcpServers.bare.env = { HOME: "/srv" };
  const { files, bare } = wrapped(pretty(config), { userHome: "/me" }).mcpServers;
  expect(bare.args).toEqual([...ours("bare"), "--user-home", "/me", "--", "srv"]);
  expect(files.args).not.toContain("--user-home");
});

test.each([
  '[mcp_servers.a]\r\nurl = "https://a.test"\r\n[mcp_servers.b] # b\r\ncommand = "b"\r\n[mcp_servers.a.http_headers]\r\nX = "1"\r\n',
  '[mcp_servers]\n  a.url = "https://a.test" # a\n  b.command = "b"\n  a.http_headers.X = "1"',
  'mcp_servers.a.url = "https://a.test"\nmcp_servers.b = { command = "b" }\n',
  'mcp_servers = { a = { url = "https://a.test" }, b = { command = "b" } }\n',
  'mcp_servers = { a.url = "https://a.test", b.command = "b", a.enabled = true }\n',
])("edits entries whose lines lie between each other's: %j", (text) => {
  const path = file("config.toml", text);
  wrapClientConfig(path, options);
  expect(readClientConfig(path)).toMatchObject([
    { name: "a", wrapped: true, url: "https://a.test" },
    { name: "b", wrapped: true, command: "b" },
  ]);
  unwrapClientConfig(path);
  expect(read(path)).toBe(text);
});

test.each([1100, 50_000])("refuses a config that is %i levels deep, by name", (depth) => {
  const lists = "[".repeat(depth) + "]".repeat(depth);
  for (const path of [file("deep.json", `{"a": ${lists}}`), file("deep.toml", `a = ${lists}`)])
    expect(() => wrapClientConfig(path, options)).toThrow(`${path}: it nests more than`);
});
