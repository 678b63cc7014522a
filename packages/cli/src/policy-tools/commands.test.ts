import { PassThrough } from "node:stream";
import { expect, test } from "vitest";
import { sandbox } from "../cli.test-helpers.ts";
import { askQuestions } from "./questions.ts";

const schema = (...names) => ({
  type: "object",
  properties: Object.fromEntries(names.map((name) => [name, { type: "string" }])),
});
const policy = (budget) => `version: 1
sources:
  "file:/hr/**": ${budget}
tools:
  read_file: { reads: "file:{path}" }
  send: { writes: "email:{to}" }
`;
const files = {
  "old.yaml": policy("[display]"),
  "new.yaml": policy('[display, "email:*@corp.example"]'),
  "tools.json": JSON.stringify([
    { name: "read_file", inputSchema: schema("path") },
    { name: "send", inputSchema: schema("to", "bcc") },
  ]),
};

test("check exits 1 on an error, unless that one is ignored", async () => {
  const box = sandbox(files);
  const check = ["check", "--policy", "new.yaml", "--tools", "tools.json"];
  const [text, json] = await Promise.all([
    box.run(check),
    box.run([...check, "--json", "--ignore", "uncovered-argument:send.bcc"]),
  ]);
  expect(text.code).toBe(1);
  expect(text.stdout).toMatch(/^file:\/hr\/\*\* +any +some$/m);
  expect(text.stdout).toMatch(/^new.yaml:6: error: The argument "bcc"/m);
  expect(text.stdout).not.toContain("\u001b");
  expect([json.code, JSON.parse(json.stdout)]).toMatchObject([
    0,
    { version: 1, ok: true, findings: [] },
  ]);
});

test("diff exits 1 only if a flow opens", async () => {
  const box = sandbox(files);
  const [wider, tighter] = await Promise.all([
    box.run(["diff", "old.yaml", "new.yaml"]),
    box.run(["diff", "new.yaml", "old.yaml"]),
  ]);
  expect([wider.code, tighter.code]).toEqual([1, 0]);
  expect(wider.stdout).toContain("opens  file:/hr/** -> email:*@corp.example");
  expect(tighter.stdout).toContain("closes file:/hr/** -> email:*@corp.example");
});

test("explain finds a tool that the policy keeps under one server", async () => {
  const box = sandbox({
    "p.yaml": 'version: 1\nextends: [{ from: "@chaincaps/packs/filesystem", server: files }]\n',
  });
  const calls = ["--after", 'read_file {"path":"/srv/a"}', "write_file", '{"path":"/srv/b"}'];
  const { stdout } = await box.run(["explain", "--policy", "p.yaml", "--json", ...calls]);
  expect(JSON.parse(stdout)).toMatchObject({ code: "budget-exceeded", skipped: [] });
});

test("the edit that explain prints can be pasted", async () => {
  const box = sandbox(files);
  const call = ["--after", 'read_file {"path":"/hr/a"}', "send", '{"to":"x@out.example"}'];
  const denied = await box.run(["explain", "--policy", "old.yaml", ...call]);
  expect([denied.code, denied.stdout]).toEqual([1, expect.stringContaining("old.yaml:3")]);
  const edit = /^ {2}sources:\n.*/m.exec(denied.stdout)[0].replace(/^ {2}/gm, "");
  box.write("edited.yaml", `version: 1\nextends: ./old.yaml\n${edit}\n`);
  expect((await box.run(["explain", "--policy", "edited.yaml", ...call])).code).toBe(0);
});

test("init prints a draft that check accepts, and schema prints JSON Schema", async () => {
  const box = sandbox(files);
  const draft = await box.run(["init", "--tools", "-"], { input: files["tools.json"] });
  expect(draft.stdout).toContain("# guess:");
  box.write("draft.yaml", draft.stdout);
  expect((await box.run(["check", "--policy", "draft.yaml", "--tools", "tools.json"])).code).toBe(
    0,
  );
  expect(JSON.parse((await box.run(["schema"])).stdout).title).toBe("ChainCaps policy");
});

test("a known server that does not start gets its pack, and an unknown one is reported", async () => {
  const mcpServers = {
    gh: { command: "./no/github-mcp-server" },
    other: { command: "./no/other" },
  };
  const box = sandbox({ "mcp.json": JSON.stringify({ mcpServers }) });
  const { code, stdout, stderr } = await box.run(["init", "--config", "mcp.json"]);
  expect(code).toBe(1);
  expect(stdout).toContain('{ from: "@chaincaps/packs/github", server: "gh" }');
  expect(stderr).toMatch(/other did not list its tools.*stay denied/);
});

test.each([
  [["init"], /say where the tools are/],
  [["init", "--tools", "old.yaml"], /old.yaml is not JSON/],
  [["init", "--tools", "tools.json", "-o", "old.yaml"], /old.yaml exists/],
  [["check", "--policy", "old.yaml", "--ignore", "all"], /--ignore takes one of/],
  [["explain", "--policy", "old.yaml"], /holds no denial/],
  [["explain", "--policy", "old.yaml", "send", "{to}"], /not JSON/],
])("%j exits 2", async (args, message) => {
  expect(await sandbox(files).run(args)).toEqual({
    code: 2,
    stdout: "",
    stderr: expect.stringMatching(message),
  });
});

test("only the questions that matter are asked", async () => {
  const [input, output] = [new PassThrough(), new PassThrough()];
  input.end('/hr, "/my keys"\ncorp.example\n');
  const answers = await askQuestions({ folders: ["/team"] }, ["email", "file"], { input, output });
  expect(answers).toEqual({
    folders: ["/team"],
    secrets: ["/hr", "/my keys"],
    mailDomains: ["corp.example"],
  });
  expect(String(output.read())).not.toMatch(/Slack|repositories|hold your work/);
});

test("diff folds the calls up to a cap, and names what it has no example for", async () => {
  const capped = (cap, digest) =>
    JSON.stringify({ version: 1, kinds: { pin: { digest } }, tools: { ping: { cap } } });
  const box = sandbox({ "old.json": capped(20, false), "new.json": capped(30, true) });
  const { code, stdout } = await box.run(["diff", "old.json", "new.json"]);
  expect(code).toBe(1);
  expect(stdout).toContain(
    "(ask before, allow now, past 20 calls of ping)\n    ping {} (21 times)\n",
  );
  expect(stdout).toContain("no example of its own: kinds.pin.");
});

test("explain says that a condition was undecided, without the value", async () => {
  const box = sandbox({
    "p.yaml": `version: 1
sources: { prompt: display }
tools: { refund: { writes: { scope: "large:x", when: { amount: { over: 100 } } } } }
`,
  });
  const { stdout } = await box.run(["explain", "--policy", "p.yaml", "refund", '{"amount":"77"}']);
  expect(stdout).toContain('"amount is over 100" is undecided');
  expect(stdout).not.toMatch(/\b77\b/);
});
