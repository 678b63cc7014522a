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
import { readClientConfig, unwrapClientConfig, wrapClientConfig } from "./mod.ts";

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

describe.each([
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
    env_vars: ["TOKEN", "TEAM"],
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
    signIn: { url: "https://a.example/mcp", oauth: { clientId: "c" } },
    line: { command: "npx -y server" },
  };
  const { servers, backup } = wrapClientConfig(
    file("mcp.json", JSON.stringify({ mcpServers })),
    options,
  );
  expect(servers.map(({ outcome, note }) => `${outcome}: ${note}`)).toEqual([
    "skipped: it uses neither stdio nor Streamable HTTP",
    'skipped: the proxy cannot take over its "oauth"',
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
