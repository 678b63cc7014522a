import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { draftPolicy } from "@chaincaps/analysis";
import { httpListener } from "@chaincaps/testkit";
import { expect, onTestFinished, test, vi } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { asStarted, configEntries, workFolders } from "./config-servers.ts";
import { gatherTools } from "./gather-tools.ts";

/** Lists the tools that it is given, as they are. */
const script = `require("readline").createInterface(process.stdin).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = method === "initialize"
    ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "s", version: "1" } }
    : { tools: JSON.parse(process.argv[1]) };
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;
const serving = (...tools) => ({
  command: process.execPath,
  args: ["-e", script, JSON.stringify(tools)],
});
const tool = (name, argument) => ({
  name,
  inputSchema: { type: "object", properties: { [argument]: { type: "string" } } },
});
const files = (folder) => ({
  mcpServers: { files: { command: "mcp-server-filesystem", args: [folder] } },
});

function setUp(contents) {
  const box = sandbox();
  for (const [name, value] of Object.entries(contents))
    box.write(name, typeof value === "string" ? value : JSON.stringify(value));
  const [before, stderr] = [process.cwd(), vi.spyOn(process.stderr, "write").mockReturnValue(true)];
  process.chdir(box.directory);
  onTestFinished(() => (process.chdir(before), stderr.mockRestore(), vi.unstubAllEnvs()));
  return { ...box, said: () => stderr.mock.calls.join("") };
}
const started = (...paths) => paths.flatMap(configEntries).map((one) => asStarted(one, one.server));

test("every server is listed, or named", async () => {
  const mcpServers = {
    fine: serving(tool("get", "id")),
    empty: serving(),
    off: { command: "off", disabled: true },
    odd: { endpoint: "somewhere" },
    keyless: { command: "keyless", envFile: "gone.env" },
  };
  const { said } = setUp({ "mcp.json": { mcpServers } });
  const { tools, failed } = await gatherTools({ tools: [], config: ["mcp.json"] });
  expect(tools).toMatchObject([{ server: "fine", name: "get" }]);
  expect(failed.map(({ message }) => message)).toEqual([
    "the server odd cannot be started: it has neither a command nor a url.",
    expect.stringMatching(/keyless needs .*gone.env, which cannot be read \(ENOENT\)/),
  ]);
  expect(said()).toMatch(/disabled: off[^]*empty lists no tools/);
});

test("a sloppy list costs only its broken entries, live or saved", async () => {
  const list = [
    tool("send", "to"),
    null,
    { name: "count" },
    { name: "x", inputSchema: 1 },
    tool("send", "url"),
  ];
  const { said } = setUp({
    "mcp.json": { mcpServers: { s: serving(...list) } },
    "list.json": list,
  });
  const live = await gatherTools({ tools: [], config: ["mcp.json"] });
  expect(live.tools.map(({ name }) => name)).toEqual(["send", "count"]);
  expect((await gatherTools({ tools: ["s=list.json"], config: [] })).tools).toEqual(live.tools);
  expect(said()).toMatch(
    /entry 2 .* left out[^]*entry 4.* left out[^]*s\/send has two definitions/,
  );
  const { text } = draftPolicy(live.tools);
  for (const hole of ["{to", "{url"]) expect(text).toContain(hole);
});

test("a remote server is followed within its origin, and a 401 says what to do", async () => {
  const remote = await httpListener(({ method, path, body }) => {
    if (path === "/locked") return new Response(null, { status: 401 });
    if (path === "/mcp") return new Response(null, { status: 307, headers: { location: "/mcp/" } });
    const { id, params } = method === "POST" ? JSON.parse(body) : {};
    if (id === undefined) return new Response(null, { status: method === "POST" ? 202 : 405 });
    const hello = {
      ...params,
      capabilities: { tools: {} },
      serverInfo: { name: "s", version: "1" },
    };
    const result = params?.protocolVersion ? hello : { tools: [tool("get", "id")] };
    return Response.json({ jsonrpc: "2.0", id, result });
  });
  onTestFinished(() => remote.close());
  const mcpServers = {
    a: { httpUrl: `${remote.url}/mcp` },
    b: { serverUrl: `${remote.url}/locked` },
  };
  vi.stubEnv("CHAINCAPS_HOME", setUp({ "mcp.json": { mcpServers } }).home);
  expect(await gatherTools({ tools: [], config: ["mcp.json"] })).toMatchObject({
    tools: [{ server: "a", name: "get" }],
    failed: [{ message: expect.stringContaining("chaincaps login") }],
  });
});

test("each host's placeholders are filled, and env comes before envFile", () => {
  const { directory } = setUp({
    ".env": '\uFEFFA="from file"\r\n# B\r\nexport B=lost\r\n',
    key: "k\n",
    ".vscode/mcp.json": {
      servers: { a: { command: "a", envFile: "${workspaceFolder}/.env", env: { B: "$T" } } },
    },
    ".gemini/settings.json": { mcpServers: { a: { command: "a", env: { B: "$T" } } } },
    "opencode.json": { mcp: { a: { type: "local", command: ["a", "{env:T}", "{file:./key}"] } } },
    ".codex/config.toml": '[mcp_servers.a]\nurl = "https://a.example"\nbearer_token_env_var = "T"',
  });
  vi.stubEnv("T", "t");
  expect(
    started(".vscode/mcp.json", ".gemini/settings.json", "opencode.json", ".codex/config.toml"),
  ).toMatchObject([
    { env: { A: "from file", B: "$T" }, cwd: directory },
    { env: { B: "t" } },
    { args: ["t", "k"] },
    { headers: { Authorization: "Bearer t" } },
  ]);
});

test("projects are kept apart, in one file or in several", () => {
  const { directory, write, said } = setUp({
    "a/.mcp.json": files("."),
    "ab/.mcp.json": files("."),
  });
  const [a, ab] = [join(directory, "a"), join(directory, "ab")];
  const shared = write(
    "all.json",
    JSON.stringify({ projects: { [a]: files("."), [ab]: files(".") } }),
  );
  expect(started(shared)).toEqual([]);
  mkdirSync("ab/src");
  process.chdir("ab/src");
  expect(workFolders(started(shared))).toEqual([ab]);
  expect(workFolders(started(join(a, ".mcp.json"), join(ab, ".mcp.json")))).toEqual([ab]);
  expect(said()).toContain(`project ${a}: files`);
  expect(said()).toContain(`do not count as your work: ${a}.`);
});

test("check does not call an unwrapped server's tools denied", async () => {
  const bare = serving(tool("get", "id"));
  const args = ["proxy", "--policy", "p.yaml", "--name", "a", "--", bare.command, ...bare.args];
  const mcpServers = { a: { command: "chaincaps", args }, b: bare };
  const { run } = setUp({ "p.yaml": "version: 1", "mcp.json": { mcpServers } });
  const { stdout } = await run(["check", "--policy", "p.yaml", "--config", "mcp.json", "--json"]);
  expect(JSON.parse(stdout).findings.map(({ message }) => message)).toEqual([
    expect.stringMatching(/^a\/get .* denied/),
    "b/get runs unguarded, and has no manifest for when b is wrapped.",
    "The server b is not wrapped, so its tools run unguarded.",
  ]);
});
