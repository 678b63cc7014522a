import {
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  CompositeBackend,
  createSummarizationMiddleware,
  FilesystemBackend,
  LocalShellBackend,
  StateBackend,
  StoreBackend,
} from "deepagents";
import { tool } from "langchain";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { call, inside, read, secret } from "../office.test-helpers.ts";
import { both, deepOffice, grep, mailBoth, open, write } from "./deep.test-helpers.ts";

const perThread = () =>
  new StoreBackend({ namespace: ({ config }) => [config.configurable.thread_id] });
const mounted = (route) => new CompositeBackend(new StateBackend(), { "/kept/": route });

function ownBackend() {
  const inner = new StoreBackend();
  const names = ["ls", "read", "readRaw", "write", "edit", "glob", "grep"];
  return Object.fromEntries(names.map((name) => [name, inner[name].bind(inner)]));
}

function folder() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "chaincaps-")));
  onTestFinished(() => rmSync(root, { recursive: true }));
  return root;
}

describe("in a backend that threads share", () => {
  const backend = new StoreBackend();

  test.each([
    ["a store", backend],
    ["a store from a factory", (runtime) => new StoreBackend(runtime)],
    ["a mounted store", mounted(backend)],
    ["a store mounted twice over", new CompositeBackend(mounted(backend), {})],
  ])("a file in %s keeps its label, and the file beside it has none", async (_, backend) => {
    const { turn } = deepOffice({ backend });
    await turn("a", [write("/kept/menu.md"), read(), write("/kept/pay.md", secret)]);
    for (const [id, reads] of [open("/kept/pay.md"), grep("Ada")].entries()) {
      const { seen, mailed } = await turn(`b${id}`, [reads, mailBoth()]);
      expect(seen).toContain(secret);
      expect(mailed).toEqual([inside]);
    }
    expect((await turn("c", [open("/kept/menu.md"), mailBoth()])).mailed).toEqual(both);
  });

  test.each([
    ["ls", {}],
    ["glob", { pattern: "**" }],
  ])("%s takes on the labels of the files that it may name", async (name, args) => {
    const { turn } = deepOffice({ backend });
    await turn("a", [write("/open/menu.md"), read(), write("/pay/Ada-90000.md")]);
    const list = (path) => turn(path, [call(name, { ...args, path }), mailBoth()]);
    expect(await list("/pay")).toMatchObject({
      seen: expect.stringContaining("Ada-90000"),
      mailed: [inside],
    });
    expect((await list("/open")).mailed).toEqual(both);
  });

  test.each(["Pay", secret])("a long result keeps its thread's label: %s", async (text) => {
    const dump = tool(() => `${text}\n${"filler\n".repeat(15_000)}`, {
      name: "dump",
      schema: z.object({ name: z.string() }),
    });
    const policy = { tools: { dump: { reads: "doc:{name}" } } };
    const { turn } = deepOffice({ backend }, { policy });
    await turn("a", [call("dump", { name: text === secret ? "salaries" : "menu" })], {
      tools: [dump],
    });
    const { seen, mailed } = await turn("b", [grep(text.slice(0, 2)), mailBoth()]);
    expect(seen).toContain("/large_tool_results/");
    expect(mailed).toEqual(text === secret ? [inside] : both);
  });

  test.each([
    ["salaries", [inside]],
    ["menu", both],
  ])("saved history keeps the label of %s", async (name, allowed) => {
    const withBackend = (backend) => [
      createSummarizationMiddleware({
        backend,
        trigger: { type: "messages", value: 5 },
        keep: { type: "messages", value: 2 },
      }),
    ];
    const { turn } = deepOffice({ backend }, { options: { withBackend } });
    await turn("a", [read(name), read("menu"), "Summary."]);
    const { seen, mailed } = await turn("b", [grep("Tool"), mailBoth(), "Summary."]);
    expect(seen).toContain(name === "menu" ? "Soup." : secret);
    expect(mailed).toEqual(allowed);
  });

  const skill = (text) => `---\nname: pay\ndescription: ${text}\n---\nSteps.`;
  describe.each([
    ["memory", { memory: ["/AGENTS.md", "/none.md"] }, (text) => write("/AGENTS.md", text)],
    ["a skill", { skills: ["/skills/"] }, (text) => write("/skills/pay/SKILL.md", skill(text))],
  ])("%s", (_, params, save) => {
    test.each([
      ["salaries", secret, [inside]],
      ["menu", "Soup.", both],
    ])("brings the label of %s into the prompt", async (name, text, allowed) => {
      const { turn } = deepOffice({ backend, ...params });
      await turn("a", [read(name), save(text)]);
      const { seen, mailed } = await turn("b", [mailBoth()]);
      expect(seen).toContain(text);
      expect(mailed).toEqual(allowed);
    });
  });

  test("a write needs a place in the budget, however its path is spelled", async () => {
    const policy = { sources: { "doc:salaries": ["display"] } };
    const permissions = [{ operations: ["write"], paths: ["/locked/**"], mode: "deny" }];
    const { turn } = deepOffice({ backend: mounted(backend), permissions }, { policy });
    const paths = ["/kept/a", "//kept/b", "/./kept/c", "/own"];
    const { state } = await turn("a", [read(), paths.map((path) => write(path, secret))]);
    expect(Object.keys(state.files)).toEqual(["/own"]);
    expect((await turn("b", [grep("Ada")])).seen).not.toContain(secret);
  });

  test.each([
    ["./a.md", write("./a.md", "Lost")],
    ["/docs/../a.md", write("/docs/../a.md", "Lost")],
    ["ls .", call("ls", { path: "." })],
    ["grep in ./", grep("Soup", "./")],
  ])("a dot segment is denied with advice that works: %s", async (_, dotted) => {
    const { turn, decisions } = deepOffice({ backend });
    const advised = [write("/.a..md", "Soup."), call("ls", { path: "/" }), grep("o")];
    const { state } = await turn("a", [dotted, ...advised]);
    const answers = state.messages.filter(({ type }) => type === "tool").map(({ text }) => text);
    expect(answers[0]).toContain("Give the path from the root");
    expect(answers[2]).toBe("/.a..md (5 bytes)");
    expect(answers[3]).toContain("Soup.");
    expect(answers[3]).not.toContain("Lost");
    expect(decisions.flatMap(({ code }) => code ?? [])).toEqual(["ambiguous-argument"]);
  });

  test("a search meets the labels of the namespaces beneath its own", async () => {
    const { turn } = deepOffice();
    const at = (...namespace) => ({ backend: new StoreBackend({ namespace }) });
    await turn("a", [read(), write("/docs/pay.md", secret)], at("team", "ada"));
    const { seen, mailed } = await turn("b", [grep("Ada", "/docs"), mailBoth()], at("team"));
    expect(seen).toContain(secret);
    expect(mailed).toEqual([inside]);
  });

  test("a backend of the application's own keeps labels by path", async () => {
    const { turn } = deepOffice({ backend: ownBackend(), memory: ["/AGENTS.md"] });
    expect((await turn("a", [mailBoth(), read(), write("/AGENTS.md")])).mailed).toEqual(both);
    expect((await turn("b", [mailBoth()])).mailed).toEqual([inside]);
  });
});

test("a long result in the thread's own files can be read back", async () => {
  const dump = tool(
    () => `${"filler\n".repeat(15_000)}Needle in the middle.\n${"filler\n".repeat(99)}`,
    { name: "dump", schema: z.object({}) },
  );
  const { turn, tools } = deepOffice({}, { policy: { tools: { dump: {} } } });
  const { seen, mailed } = await turn("a", [call("dump"), grep("Needle"), mailBoth()], {
    tools: [...tools, dump],
  });
  expect(seen).toContain("Needle in the middle.");
  expect(mailed).toEqual(both);
});

test.each([
  ["the default backend", undefined],
  ["state under a composite", new CompositeBackend(new StateBackend(), { "/x/": perThread() })],
  ["a namespaced store", perThread()],
  ["a namespaced store under a composite", mounted(perThread())],
])("threads share no labels in %s", async (_, backend) => {
  const { turn } = deepOffice({ backend });
  const use = () => [open("/kept/notes.md"), grep("o"), mailBoth()];
  const first = await turn("a", [read(), write("/kept/notes.md", secret), ...use()]);
  expect(first.mailed).toEqual([inside]);
  const second = await turn("b", [write("/kept/notes.md", "Soup."), ...use()]);
  expect(second.seen).toContain("/kept/notes.md:");
  expect(second.mailed).toEqual(both);
});

test.each([
  ["virtual", (rootDir) => [new FilesystemBackend({ rootDir, virtualMode: true }), "/"]],
  [
    "doubly rooted",
    (rootDir) => [new FilesystemBackend({ rootDir, virtualMode: true }), `/${rootDir}/`],
  ],
  [
    "with a shell",
    (rootDir) => [
      new CompositeBackend(new LocalShellBackend({ rootDir, virtualMode: true }), {}),
      "/",
    ],
  ],
  ["absolute", (rootDir) => [new FilesystemBackend({ rootDir }), `${rootDir}/`]],
  ["relative", (rootDir) => [new FilesystemBackend({ rootDir }), "./"]],
  [
    "mounted",
    (rootDir) => [mounted(new FilesystemBackend({ rootDir, virtualMode: true })), "/kept/"],
  ],
])("a path on the disk answers to the real file's rules: %s", async (_, make) => {
  const root = folder();
  const [backend, at] = make(root);
  writeFileSync(join(root, "pay.csv"), secret);
  writeFileSync(join(root, "menu.md"), "Soup.");
  const sources = {
    [`file:${root}/**`]: "*",
    [`file:${root}/pay.csv`]: ["display", "email:*@corp.example"],
  };
  const { turn } = deepOffice({ backend }, { policy: { sources } });
  for (const [id, reads] of [
    open(`${at}pay.csv`),
    grep("Ada", at),
    grep("Ada", `${at}pay.csv`),
  ].entries()) {
    const { seen, mailed } = await turn(`a${id}`, [reads, write(`${at}copy.csv`), mailBoth()]);
    expect(seen).toContain(secret);
    expect(mailed).toEqual([inside]);
  }
  expect(existsSync(join(root, "copy.csv"))).toBe(false);
  const honest = [
    open(`${at}menu.md`),
    grep("Soup", `${at}menu.md`),
    write(`${at}copy.csv`),
    mailBoth(),
  ];
  expect((await turn("b", honest)).mailed).toEqual(both);
  expect(existsSync(join(root, "copy.csv"))).toBe(true);
});

test.each([
  ["ls", {}],
  ["glob", { pattern: "**" }],
])("on a disk, %s is not restricted by an edit to a secret file beneath", async (name, args) => {
  const rootDir = folder();
  writeFileSync(join(rootDir, "pay.csv"), secret);
  const pay = `file:${rootDir}/pay.csv`;
  const policy = { sources: { [`file:${rootDir}/**`]: "*", [pay]: ["display", pay] } };
  const backend = new FilesystemBackend({ rootDir, virtualMode: true });
  const { turn } = deepOffice({ backend }, { policy });
  await turn("a", [open("/pay.csv"), write("/pay.csv", "Raised.")]);
  const { seen, mailed } = await turn("b", [call(name, { ...args, path: "/" }), mailBoth()]);
  expect(readFileSync(join(rootDir, "pay.csv"), "utf8")).toBe("Raised.");
  expect(seen).toContain("/pay.csv");
  expect(mailed).toEqual(both);
});

test("memory that may not be shown stays out of the prompt", async () => {
  const rootDir = folder();
  writeFileSync(join(rootDir, "AGENTS.md"), secret);
  const backend = new FilesystemBackend({ rootDir, virtualMode: true });
  const policy = { sources: { [`file:${rootDir}/**`]: [] } };
  const { turn } = deepOffice({ backend, memory: ["/AGENTS.md"] }, { policy });
  const { seen, mailed } = await turn("a", [mailBoth()]);
  expect(seen).not.toContain(secret);
  expect(mailed).toEqual(both);
});

test("a sealed value cannot be put in the thread's files and read back", async () => {
  const policy = { sources: { "doc:salaries": { allow: ["display"], seal: true } } };
  const { turn, decisions } = deepOffice({ backend: new StateBackend() }, { policy });
  const save = (messages) => write("/pay.md", messages.at(-1).text);
  const { seen } = await turn("a", [read(), save, open("/pay.md")]);
  expect(seen).not.toContain(secret);
  expect(decisions).toContainEqual(expect.objectContaining({ code: "unsupported" }));
});

describe("a sandbox", () => {
  function sandbox(policy) {
    const commands = [];
    const execute = (command) => ({ output: `Command ${commands.push(command)}`, exitCode: 0 });
    const backend = { ...ownBackend(), id: "box", execute };
    return { commands, ...deepOffice({ backend }, { policy }) };
  }
  const run = call("execute", { command: "ls" });

  test.each([
    [["display", "memory:*"], []],
    ["*", ["ls"]],
  ])("runs a command only if all data may go anywhere: %j", async (salaries, ran) => {
    const { turn, commands } = sandbox({ sources: { "*": "*", "doc:salaries": salaries } });
    await turn("a", [run]);
    expect(commands).toEqual(ran);
  });

  test("with no network can have a narrower manifest, and counts as one file", async () => {
    const inSandbox = { reads: "memory:sandbox/*", writes: "memory:sandbox/*" };
    const { turn, commands } = sandbox({ tools: { "deepagents/execute": inSandbox } });
    expect((await turn("a", [run, mailBoth(), read(), write("/pay.md")])).mailed).toEqual(both);
    expect((await turn("b", [open("/link"), mailBoth()])).mailed).toEqual([inside]);
    expect((await turn("c", [run, mailBoth()])).mailed).toEqual([inside]);
    expect(commands).toEqual(["ls", "ls"]);
  });
});
