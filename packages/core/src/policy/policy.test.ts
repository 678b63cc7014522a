import { expect, test } from "vitest";
import { caller, folder, setUp } from "../guard.test-helpers.ts";
import { createGuard, definePolicy, loadPolicy, parsePolicy, PolicyError } from "../mod.ts";

function mistakes(load) {
  try {
    load();
  } catch (error) {
    if (error instanceof PolicyError) return error;
    throw error;
  }
  throw new Error("The policy loaded.");
}

test("reports all mistakes at once, each with its place and a fix", () => {
  const text = `version: 1
source: {}
budgets:
  internal: [display, "email:corp.test"]
sources:
  "file:docs/**": internl
tools:
  mail: { write: ["email:{to}"], reads: ["file:{a|link}"], exce: [] }
  idle:
`;
  expect(mistakes(() => parsePolicy(text, { file: "p.yaml" })).message).toMatchInlineSnapshot(`
    "p.yaml:2:1: error: Unknown key "source".
      fix: Did you mean "sources"?
    p.yaml:4:23: error: "email:corp.test" is not a plain list of mail addresses.
      fix: Write it like "email:*@corp.example".
    p.yaml:6:3: error: "file:docs/**" is a relative path, and the policy declares no base.
      fix: Write an absolute path, start with "**/" for any folder, or set kinds.file.base.
    p.yaml:6:19: error: There is no budget named "internl".
      fix: Did you mean "internal"?
    p.yaml:8:11: error: Unknown key "write".
      fix: Did you mean "writes"?
    p.yaml:8:42: error: There is no filter "link".
      fix: Did you mean "links"?
    p.yaml:8:60: error: Unknown key "exce".
      fix: Did you mean "exec"?
    p.yaml:9:3: error: Expected a map, but found nothing.
      fix: Write {} for a tool that reads and writes nothing."
  `);
});

test.each([
  ["", "no version"],
  ["version: 2", "only version 1"],
  ["- 1", "is a map"],
  ["version: 1\nsources:\n  a:b: [*]", "double quotes"],
  ["version: 1\nsources:\n\ta:b: []", "Indent with spaces"],
  ["version: 1\ntools: {a: {}, a: {}}", "given twice"],
  ["version: 1\ntools: [a]", "Expected a map"],
  ["version: 1\ntools: {__proto__: {}}", "reserved"],
  ["version: 1\nbudgets: {a: b, b: a}", "includes itself"],
  ["version: 1\nbudgets: {a: [email: x]}", "no space after the colon"],
  ['version: 1\nbudgets: {a: "https://a.test"}', '"url:https://a.test"'],
  ['version: 1\nbudgets: {a: "email:$name"}', '"$named"'],
  ['version: 1\nbudgets: {a: {allow: "*", except: "email:$named"}}', "cannot be used here"],
  ['version: 1\nbudgets: {a: "display, email:*"}', "no kind"],
  ['version: 1\nsources: {"file:/a/**.env": []}', "whole segment"],
  ['version: 1\nsources: {"file:/a/*.{pem,key}": []}', "one pattern for each"],
  ['version: 1\nsources: {"file:{path}": []}', "only in a tool's manifest"],
  ['version: 1\ntools: {a: {writes: "k:{result.x}"}}', "cannot use the result"],
  ['version: 1\ntools: {a: {reads: "k:{a?}/{b}"}}', "only as the one hole"],
  ['version: 1\ntools: {a: {reads: "k:{a...}/{b}"}}', "not the last hole"],
  ['version: 1\ntools: {a: {reads: "k:{a"}}', "no partner"],
  ["version: 1\nkinds: {repo: {case: lower}}", '"exact" or "fold"'],
  ["version: 1\nextends: ./none.yaml", "Cannot read"],
  ['version: 1\nextends: "@none/none"', "Cannot find"],
])("%j", (text, words) => expect(mistakes(() => parsePolicy(text)).message).toContain(words));

test("a mistake in an object is placed by its keys", () => {
  const { message } = mistakes(() => definePolicy({ version: 1, tools: { a: { reads: ["x"] } } }));
  expect(message).toContain("(policy): tools.a.reads.0: error");
});

test("policies as people save them are the same policy", () => {
  const text =
    'version: 1\nsources:\n  "db:é": [display]\ntools:\n  query: { reads: ["db:{table}"] }\n';
  const json = JSON.stringify(
    { tools: { query: { reads: "db:{table}" } }, sources: { "db:é": "display" }, version: 1 },
    null,
    "\t",
  );
  const utf16 = Buffer.from(`\ufeff${text}`, "utf16le");
  const saved = [
    `\ufeff${text}`,
    text.replaceAll("\n", "\r\n"),
    json,
    utf16,
    Buffer.from(utf16).swap16(),
    Buffer.from(text, "utf16le"),
  ];
  for (const form of saved) expect(parsePolicy(form).hash).toBe(parsePolicy(text).hash);
  expect(parsePolicy(text.replace("display", "")).hash).not.toBe(parsePolicy(text).hash);
  expect(mistakes(() => parsePolicy(Buffer.from(text, "latin1"))).message).toContain(
    "Line 3 is not valid UTF-8",
  );
});

test("an extending file's key replaces the same key, and budgets resolve across files", async () => {
  const root = folder({
    "base/base.yaml":
      'version: 1\nkinds: {file: {base: ..}}\nbudgets: {inside: []}\nsources: {"url:A.test": [], "file:x": inside}\ntools: {get: {reads: "url:{u}"}, read: {reads: "file:{p}"}}',
    "team.yaml": "version: 1\nextends: base/base.yaml\nbudgets: {inside: display}",
    "policy.yaml":
      'version: 1\nextends: [./team.yaml, ./base/base.yaml]\nsources: {"url:a.test/": display}',
  });
  const policy = loadPolicy(`${root}/policy.yaml`);
  const { call } = caller(createGuard({ policy }).conversation("one"));
  expect([await call("get", { u: "https://a.test" }), await call("read", { p: "x" })]).toEqual([
    "ran",
    "ran",
  ]);
  expect(policy.files).toHaveLength(3);
});

test("files that disagree, or extend each other, are mistakes", () => {
  const root = folder({ "a.yaml": "version: 1\nextends: sub/../a.yaml", "sub/x": "" });
  expect(mistakes(() => loadPolicy(`${root}/a.yaml`)).message).toContain("extends itself");
  const [a, b] = [
    { version: 1, tools: { t: {} } },
    { version: 1, tools: { t: { writes: "*" } } },
  ];
  expect(mistakes(() => definePolicy({ version: 1, extends: [a, b] })).message).toContain(
    "defined differently",
  );
  expect(
    definePolicy({
      version: 1,
      extends: [
        { from: a, server: "a" },
        { from: b, server: "b" },
      ],
    }).files,
  ).toEqual([]);
});

test.each([
  ["get_user", undefined, "get_user"],
  ["get_team", undefined, "get_*"],
  ["get_user", "crm", "crm/get_user"],
  ["mcp__crm__get_user", undefined, "crm/get_user"],
  ["crm_list", undefined, "crm/*"],
  ["files_read", undefined, "read"],
  ["get_file", undefined, "ambiguous-tool"],
  ["get_team", "crm", "ambiguous-tool"],
  ["other_read", undefined, "unknown-tool"],
  ["READ", undefined, "unknown-tool"],
  ["constructor", undefined, "unknown-tool"],
])("the tool %s of %s is judged by %s", async (tool, server, key) => {
  const tools = { "get_*": {}, get_user: {}, "*_file": {}, "crm/*": {}, "crm/get_user": {} };
  const { run } = setUp({ servers: { files: {} }, tools });
  const { decision } = await run(tool, { path: "/a" }, "ok", { server });
  expect(decision.manifest?.key ?? decision.code).toBe(key);
});
