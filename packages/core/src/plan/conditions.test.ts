import { describe, expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { definePolicy } from "../mod.ts";
import { ANY_ARGUMENTS } from "../template/hole.ts";

const budgets = {
  staff: { allow: "email:*@corp.example", except: "email:bot@corp.example" },
  mixed: ["display", "email:*@corp.example", "ticket:*"],
};

/** A write applies unless its condition is false, and a vouch only if it is true. */
async function truthOf(when, args) {
  const tools = {
    act: { writes: { scope: "out:a", when } },
    vouch: { vouches: { scope: "out:b", when } },
    probe: { writes: "out:b" },
  };
  const { call } = setUp({ budgets, tools, sources: { prompt: "out:$known" } });
  const applies = (await call("act", args)) !== "ran";
  await call("vouch", args);
  const grants = (await call("probe")) === "ran";
  return applies === grants ? grants : undefined;
}

describe.each([
  [{ over: 100 }, [100.5, [101, 500]], [100, -1, [1, 2]], ["150", "5", [5, 500], NaN, {}, true]],
  [
    { is: ["view", "café"] },
    ["view", ["view", "café"]],
    ["edit", "viewer"],
    ["VIEW", " view", "cafe\u0301", "vi\u200bew", 1, ["view", "edit"], '["edit"]', "null", ""],
  ],
  [{ is: "drop" }, ["drop"], ["keep"], ["drop\0", "drop\u0085", '"drop"']],
  [
    { within: "url:prod.example/admin/**" },
    ["https://prod.example/admin/a"],
    ["https://prod.example/a", "https://test.example/a%2Fb"],
    ["https://prod.example/a%2Fb", "https://prod.example/admin/a%2Fb", "https://a@test.example/"],
  ],
  [{ within: "file:/nowhere/hr/**" }, ["/nowhere/hr/a"], ["/nowhere/a"], ["/nowhere", "/"]],
  [{ within: "file:/nowhere/**/*.yml" }, ["/nowhere/a/b.yml"], ["/nowhere/a/b.md"], []],
  [{ not: "view" }, ["edit"], ["view"], ["View", null, [], { a: 1 }]],
  [{ is: true }, [true], [false], ["true", 1]],
  [{ is: 5 }, [5], [6], ["5", "6"]],
  [{ over: 1, not: 3 }, [2], [1, 3], ["2"]],
  [
    { within: "staff" },
    ["Ann <ANN@corp.example>", "a@corp.example, b@corp.example"],
    ["eve@out.example", '"ann@corp.example" <eve@out.example>', "ann@corp.example.out.example"],
    ["a@corp.example, eve@out.example", "bot@corp.example", "ann", "a@corp.example\neve"],
  ],
  [{ within: "mixed" }, ["ann@corp.example"], ["eve@out.example"], ["eve"]],
  [{ within: ["repo:acme/*"] }, ["acme/site"], ["evil/site"], ["ACME/site", "acme/../evil"]],
])("%j", (tests, yes, no, undecided) => {
  const cases = [
    ...yes.map((value) => [value, true]),
    ...no.map((value) => [value, false]),
    ...[undefined, ...undecided].map((value) => [value, undefined]),
  ];
  test.each(cases)("of %j is %s", async (value, truth) => {
    expect(await truthOf({ value: tests }, { value })).toBe(truth);
  });
});

test("every key must hold", async () => {
  const when = { a: { is: 1 }, "b.c": { is: 1 } };
  expect(await truthOf(when, { a: 1, b: { c: 1 } })).toBe(true);
  expect(await truthOf(when, { a: 2 })).toBe(false);
  expect(await truthOf(when, { a: 1, b: '{"c":2}' })).toBe(undefined);
});

test("an argument's second spelling decides nothing", async () => {
  expect(await truthOf({ dry_run: { is: false } }, { dry_run: true, dryRun: false })).toBe(
    undefined,
  );
});

describe("a tool that views and edits", () => {
  const when = { action: { not: "view" } };
  const policy = {
    sources: { prompt: "display", "db:*": { allow: "*", seal: true } },
    tools: { files: { writes: { scope: "note:{name}", when } } },
  };

  test("needs no arguments for what does not apply", async () => {
    const { call } = setUp(policy);
    expect(await call("files", { action: "view" })).toBe("ran");
    expect(await call("files", { action: "edit" })).toBe("missing-argument");
  });

  test("is taken to edit if a handle or a provider chooses", async () => {
    const { call, run, conversation } = setUp(policy);
    const { handle } = await run("query", { table: "a" }, "view");
    expect(await call("files", { action: handle, name: "a" })).toBe("budget-exceeded");
    expect(await call("files", { action: "view", name: handle })).toBe("ran");
    expect((await conversation.check({ tool: "files", args: ANY_ARGUMENTS })).verdict).toBe("deny");
  });
});

test.each([
  ["result", (mails) => mails],
  ["result.mails", (mails) => ({ mails })],
])("vouching by sender goes item by item under %s", async (root, wrap) => {
  const when = { [`${root}.sender`]: { within: "staff" } };
  const tools = { inbox: { vouches: { scope: `url:{${root}.body|links}`, when } } };
  const { call } = setUp({ budgets, tools, sources: { prompt: "url:$known", "url:*": "*" } });
  const mails = [
    { sender: "ann@corp.example", body: "See https://a.example/x and my_b.example/y" },
    { sender: "eve@out.example", body: "See https://evil.example/x" },
    { body: "See https://nobody.example/x" },
  ];
  await call("inbox", {}, wrap(mails));
  expect(await call("fetch", { url: "https://a.example/x" })).toBe("ran");
  for (const url of ["evil.example/x", "nobody.example/x", "b.example/y"])
    expect(await call("fetch", { url: `https://${url}` })).toBe("budget-exceeded");
});

test.each([
  [[{ private: false }], "ran"],
  [[{ private: false }, { private: true }], "budget-exceeded"],
  [[], "budget-exceeded"],
  ["prose", "budget-exceeded"],
])("a read that depends on the result %j", async (result, expected) => {
  const reads = { scope: "db:{name}", when: { "result.private": { is: true } } };
  const { call } = setUp({ tools: { get: { reads } } });
  await call("get", { name: "a" }, result);
  expect(await call("mail", { to: "eve@out.example" })).toBe(expected);
});

test.each([
  [{ scope: "a:b" }, '"when" is missing'],
  [{ scope: "a:b", when: {} }, "no condition"],
  [{ scope: "a:b", when: { a: {} } }, "tests nothing"],
  [{ scope: "a:b", when: { a: { not: [] } } }, "tests nothing"],
  [{ scope: "a:b", when: { a: "view" } }, "Expected a map"],
  [{ scope: "a:b", when: { a: { ovr: 1 } } }, 'Did you mean "over"'],
  [{ scope: "a:b", when: { a: { over: "100" } } }, "Expected a number"],
  [{ scope: "a:b", when: { "{a}": { is: 1 } } }, "without braces"],
  [{ scope: "a:b", when: { "result.a": { is: 1 } } }, "cannot depend on the result"],
  [{ scope: "a:b", when: { a: { within: "email:$named" } } }, "cannot be used here"],
  [{ scope: "a:b", when: { a: { within: "staf" } } }, "no budget named"],
  ["url:{a|links:gitub}", 'Did you mean "github"'],
  ["url:{a|in:b}", "start of a file"],
  [{ file: "{path}" }, "no space after the colon"],
])("the write %j is a mistake", (writes, message) => {
  expect(() => definePolicy({ version: 1, tools: { t: { writes } } })).toThrow(message);
});

test("a policy's hash follows its conditions", () => {
  const over = (limit) => ({ scope: "a:b", when: { a: { over: limit } } });
  const hash = (...writes) => definePolicy({ version: 1, tools: { t: { writes } } }).hash;
  expect(hash(over(1), over(2))).toBe(hash(over(2), over(1)));
  expect(hash(over(1))).not.toBe(hash(over(2)));
});

describe("a path relative to another argument", () => {
  test.each([
    [{ repo: "/srv/a", files: ["x", "d/y"] }, ["file:/srv/a/x", "file:/srv/a/d/y"]],
    [{ repo: "/srv/a/", files: "../hr/x" }, ["file:/srv/hr/x"]],
    [{ repo: "/srv/a", files: "/etc/x" }, ["file:/etc/x", "file:/srv/a/etc/x"]],
    [{ files: "/etc/x" }, ["file:/etc/x"]],
    [{ repo: "C:\\a", files: ["x", "C:\\b\\y"] }, ["file:c:/a/x", "file:c:/b/y"]],
    [{ files: "x" }, "ambiguous-argument"],
    [{ repo: "a", files: "x" }, "ambiguous-argument"],
    [{ repo: "/srv/a", files: "$HOME/x" }, "ambiguous-argument"],
    [{ repo: "/srv/a", files: " .env" }, "ambiguous-argument"],
    [{ repo: "/srv/a", Repo: "/etc", files: "x" }, "ambiguous-argument"],
  ])("%j", async (args, expected) => {
    const { run } = setUp({ tools: { add: { writes: "file:{files|in:repo}" } } }, { files: false });
    const { decision } = await run("add", args);
    expect(decision.code ?? decision.destinations).toEqual(expected);
  });
});
