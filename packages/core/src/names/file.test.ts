import { renameSync, symlinkSync, unlinkSync } from "node:fs";
import { homedir } from "node:os";
import { expect, test } from "vitest";
import { caller, folder, setUp } from "../guard.test-helpers.ts";
import { createGuard } from "../mod.ts";

const [RAN, DENIED, AMBIGUOUS, HIDDEN] = [
  "ran",
  "budget-exceeded",
  "ambiguous-argument",
  "not-displayable",
];
const colleague = { to: "a@corp.test" };

function office(entries = {}, policy = {}) {
  const root = folder({
    "work/plan.md": "",
    "work/hr/pay.csv": "",
    "public/index.html": "",
    ...entries,
  });
  const sources = {
    [`file:${root}/work/**`]: ["display", "email:*@corp.test", `file:${root}/work/**`],
    [`file:${root}/work/hr/**`]: ["display", `file:${root}/work/**`],
    [`file:${root}/work/Résumés/**`]: [],
    [`file:${root}/public/**`]: "*",
    "file:**/.env": [],
  };
  return { root, ...setUp({ sources, ...policy }) };
}

test.each([
  ["a linked parent", { "public/up": "-> ../work/hr" }, "public/up/pay.csv"],
  ["a link to the file", { "public/pay": "-> ../work/hr/pay.csv" }, "public/pay"],
  [
    "a link out of the restricted folder",
    { "work/hr/out": "-> ../../public/index.html" },
    "work/hr/out",
  ],
  [
    "a chain through the restricted folder",
    { "public/a": "-> ../work/hr/b", "work/hr/b": "-> ../plan.md" },
    "public/a",
  ],
  ["a link under another Unicode form", { "public/é": "-> ../work/hr/pay.csv" }, "public/e\u0301"],
  ["another letter case", {}, "work/HR/pay.csv"],
  ["dot segments and doubled slashes", {}, "public/.././work//hr/pay.csv"],
])("a read through %s keeps the restriction", async (_, entries, path) => {
  const { root, call } = office(entries);
  expect(await call("read", { path: `${root}/${path}` })).toBe(RAN);
  expect(await call("mail", colleague)).toBe(DENIED);
});

test.each([
  ["a linked parent", "work/out/new.md", DENIED],
  ["a dangling last component", "work/dangling", DENIED],
  [".. after a link", "work/out/../work/a.md", AMBIGUOUS],
  ["a loop", "work/loop", AMBIGUOUS],
  ["a folder in another letter case", "WORK/a.md", DENIED],
  ["a link into the budget", "public/in/a.md", RAN],
  ["folders not yet made", "work/a/b/c.md", RAN],
])("a write through %s", async (_, path, outcome) => {
  const links = {
    "work/out": "-> ../public",
    "work/dangling": "-> ../public/new.html",
    "work/loop": "-> loop",
    "public/in": "-> ../work",
  };
  const { root, call } = office(links);
  await call("read", { path: `${root}/work/plan.md` });
  expect(await call("write", { path: `${root}/${path}` })).toBe(outcome);
});

test.each(["work/Re\u0301sume\u0301s/a", "work/RÉSUMÉS/a", "public/.ENV", "public/.e\u200dnv"])(
  "%j is still never shown",
  async (path) => {
    const { root, call } = office();
    expect(await call("read", { path: `${root}/${path}` })).toBe(HIDDEN);
  },
);

test("a link swapped while the tool runs is met when the result is labelled", async () => {
  const { root, conversation, call } = office({ "public/x": "-> index.html" });
  const admitted = await conversation.admit({ tool: "read", args: { path: `${root}/public/x` } });
  unlinkSync(`${root}/public/x`);
  symlinkSync("../work/hr/pay.csv", `${root}/public/x`);
  await admitted.label({ result: "91000" });
  expect(await call("mail", colleague)).toBe(DENIED);
});

test("a denial does not tell the model where a link leads", async () => {
  const { root, run } = office({ "public/pay": "-> ../work/hr/pay.csv" });
  const { message, decision } = await run("mail", { ...colleague, attach: `${root}/public/pay` });
  expect(message).toContain("public/pay");
  expect(message).not.toContain("hr");
  expect(decision.reasons[0].source.origin).toBe(`file:${root}/work/hr/pay.csv`);
});

test("a rule that is written through a link applies to the real path", async () => {
  const root = folder({ "real/key": "", alias: "-> real" });
  const { call } = setUp({ sources: { [`file:${root}/alias/**`]: [] } });
  expect(await call("read", { path: `${root}/real/key` })).toBe(HIDDEN);
});

test("relative paths need a base, and ~ expands", async () => {
  const sources = { "file:~/.ssh/**": [], "file:/base/secret": [] };
  expect(await setUp({ sources }).call("read", { path: "notes" })).toBe(AMBIGUOUS);
  const { call } = setUp({ sources, kinds: { file: { base: "/base/sub" } } });
  for (const path of ["../secret", "~/.ssh/id", `${homedir()}/.ssh/id`])
    expect(await call("read", { path })).toBe(HIDDEN);
  for (const path of [
    "~root/x",
    "file:///base/secret",
    '["/base/secret"]',
    "/base/secret ",
    "/proc/self/cwd/x",
  ]) {
    expect(await call("read", { path })).toBe(AMBIGUOUS);
  }
  expect(await call("read", { path: "notes" })).toBe(RAN);
});

test("in a local folder only the entries that exist count, links included", async () => {
  const { root, open } = office({
    "work/docs/a.md": "",
    "work/app/.env": "",
    "work/links/pay": "-> ../hr",
  });
  const after = async (dir) => {
    const { call } = open(dir);
    return [await call("grep", { dir: `${root}/${dir}` }), await call("mail", colleague)];
  };
  expect(await after("work/docs")).toEqual([RAN, RAN]);
  expect(await after("work/links")).toEqual([RAN, DENIED]);
  expect(await after("work/app")).toEqual([HIDDEN, RAN]);
  expect(await after("work/not-there")).toEqual([HIDDEN, RAN]);
});

test("a listing reads only its folder, but attaching it reads all beneath", async () => {
  const { root, call } = office();
  expect(await call("read", { path: `${root}/work` })).toBe(RAN);
  expect(await call("mail", colleague)).toBe(RAN);
  expect(await call("mail", { ...colleague, attach: `${root}/work` })).toBe(DENIED);
});

test("a folder that is not on this disk is known by the rules beneath it", async () => {
  const { call } = setUp({
    sources: { "file:/remote/**": "*", "file:/remote/a/hr/**": "display" },
  });
  expect(await call("mail", { ...colleague, attach: "/remote/a" })).toBe(DENIED);
  expect(await call("mail", { ...colleague, attach: "/remote/b" })).toBe(RAN);
});

test("a moved folder takes the restrictions of what is in it along", async () => {
  const { root, call, open } = office();
  const [from, to] = [`${root}/work/hr`, `${root}/work/misc`];
  expect(await call("move", { from, to: `${root}/public/hr` })).toBe(DENIED);
  expect(await call("move", { from, to })).toBe(RAN);
  renameSync(from, to);
  expect(await open("two").call("mail", { ...colleague, attach: `${to}/pay.csv` })).toBe(DENIED);
});

test("a trailing slash protects what is in the folder", async () => {
  const { call } = setUp({ sources: { "file:/srv/**/": "*", "file:/srv/keys/": [] } });
  expect([
    await call("read", { path: "/srv/keys/a" }),
    await call("read", { path: "/srv/a" }),
  ]).toEqual([HIDDEN, RAN]);
});

test("no tool may change the policy, touch the state, or move a folder that holds them", async () => {
  const root = folder({
    "conf/policy.yaml": "version: 1\nextends: ./team.yaml",
    "conf/team.yaml": `version: 1\nsources: {"*": "*"}\ntools:
      {read: {reads: "file:{path}"}, write: {writes: "file:{path}"}, copy: {reads: "file:{from}", writes: "file:{to}"}, shell: {writes: "*"}, find: {reads: "file:{result.path}"}}`,
    "var/state/db": "",
    link: "-> conf/team.yaml",
  });
  const guard = createGuard({ policy: `${root}/conf/policy.yaml`, protect: [`${root}/var/state`] });
  const { call, run } = caller(guard.conversation("one"));
  expect((await run("find", {}, { path: `${root}/var/state/db` })).message).toContain("withheld");
  for (const path of ["conf/policy.yaml", "conf/TEAM.yaml", "link", "var/state/new", "var"]) {
    expect(await call("write", { path: `${root}/${path}` })).toBe("protected-path");
  }
  expect(await call("read", { path: `${root}/var/state/db` })).toBe("protected-path");
  expect(await call("copy", { from: `${root}/conf`, to: `${root}/other` })).toBe("protected-path");
  expect(await call("shell")).toBe("approval-required");
  expect(await call("read", { path: `${root}/conf/policy.yaml` })).toBe(RAN);
  expect(await call("write", { path: `${root}/conf/notes.md` })).toBe(RAN);
});

test.each([
  ["a rule with a wildcard beneath it", "/remote/team", DENIED],
  ["a trailing slash", "/other/team/", DENIED],
  ["nothing", "/other/team", RAN],
  ["an extension", "/remote/plan.md", RAN],
])("a path that is not on this disk, with %s", async (_, attach, outcome) => {
  const sources = { "*": "*", "file:/remote/*/secret/**": "display", "file:**/*.key": "display" };
  expect(await setUp({ sources }).call("mail", { ...colleague, attach })).toBe(outcome);
});

test.each([
  ["move", { from: "docs", to: "notes" }, RAN],
  ["move", { from: "docs", to: "repo/.git/hooks" }, DENIED],
  ["move", { from: "kit", to: "fresh/.git" }, DENIED],
  ["move", { from: "kit/hooks", to: "bare/.git" }, DENIED],
  ["move", { from: "repo", to: "elsewhere" }, DENIED],
  ["move", { from: "docs/.bashrc", to: "home" }, DENIED],
  ["move", { from: "docs/a.md", to: "home" }, RAN],
  ["move", { from: "docs/a.md", to: "absent" }, DENIED],
  ["write", { path: "repo/.git" }, DENIED],
  ["write", { path: "docs" }, RAN],
])(
  "exceptions are tested against what is there and what arrives: %s %j",
  async (tool, paths, outcome) => {
    const names = [
      "docs/a.md",
      "docs/.bashrc",
      "kit/hooks/run",
      "repo/.git/hooks/run",
      "bare/.git/HEAD",
      "home/a",
    ];
    const root = folder(Object.fromEntries(names.map((name) => [name, ""])));
    const except = [
      "file:**/.git/hooks/**",
      `file:${root}/home/.bashrc`,
      `file:${root}/absent/keys/**`,
    ];
    const { call } = setUp({ sources: { "*": "*", prompt: { allow: "*", except } } });
    const args = Object.fromEntries(
      Object.entries(paths).map(([key, path]) => [key, `${root}/${path}`]),
    );
    expect(await call(tool, args)).toBe(outcome);
  },
);
