import { expect, test } from "vitest";
import { createGuard } from "../mod.ts";

const sources = { "doc:*": "*", "doc:pay": ["display"], "doc:keys": [] };

function chatWith(manifest, more = {}) {
  const tools = { tool: manifest, read: { reads: "doc:{id}" }, post: { writes: "board:all" } };
  const policy = { version: 1, sources: { ...sources, ...more }, tools };
  return createGuard({ policy }).conversation("chat");
}

const verdict = async (chat, tool, args = {}) => (await chat.check({ tool, args })).verdict;

test.each([
  ["{result.also}", { result: { also: "menu" } }, "shown", "allow"],
  ["{result.also}", { result: { also: "pay" } }, "shown", "deny"],
  ["{result.also}", { result: { also: "keys" } }, "replaced", "allow"],
  ["{result.also}", { result: "prose" }, "replaced", "allow"],
  ["{result.also?}", { result: "prose" }, "shown", "allow"],
  ["{result.also?}", { result: undefined }, "replaced", "allow"],
  ["{result|values}", { error: new Error("pay") }, "shown", "deny"],
  ["{result.also?}", { error: "unknown" }, "replaced", "allow"],
  ["pay", { result: [] }, "shown", "deny"],
])(
  "shows doc:%s spares the call's own write; %j is %s, then %s",
  async (scope, outcome, status, then) => {
    const chat = chatWith({ shows: `doc:${scope}`, writes: "board:all" });
    const admitted = await chat.admit({ tool: "tool", args: {} });
    expect((await admitted.label(outcome)).status).toBe(status);
    expect(await verdict(chat, "post")).toBe(then);
  },
);

test.each([
  ["vacuum", "deny"],
  ["/**/VACUUM;", "deny"],
  [undefined, "deny"],
  [["vacuum"], "deny"],
  ["select vacuums, no_vacuum", "allow"],
])("has: vacuum, given %j, leads to %s", async (sql, expected) => {
  const writes = { scope: "board:all", when: { sql: { has: "vacuum" } } };
  expect(await verdict(chatWith({ writes }, { prompt: "display" }), "tool", { sql })).toBe(
    expected,
  );
});

test("{*} is each argument that the manifest does not name", async () => {
  const writes = ["note:{name}", "url:{*|values|links}"];
  const chat = chatWith({ writes }, { prompt: ["display", "note:*"] });
  expect(await verdict(chat, "tool", { name: "shop.com", a: "plain" })).toBe("allow");
  for (const key of ["a", "*"])
    expect(await verdict(chat, "tool", { name: "n", [key]: [{ b: "shop.com" }] })).toBe("deny");
});

test("a link in such an argument is checked when it comes from a sealed value", async () => {
  const sealed = { "doc:card": { allow: "note:*", seal: true } };
  const chat = chatWith({ writes: ["note:a", "url:{*|values|links}"] }, sealed);
  for (const [result, expected] of [
    ["plain", "allow"],
    ["https://out.example/a", "deny"],
  ]) {
    const admitted = await chat.admit({ tool: "read", args: { id: "card" } });
    const [handle] = /\[\[sealed:.*?\]\]/.exec(JSON.stringify(await admitted.label({ result })));
    expect(await verdict(chat, "tool", { html: handle })).toBe(expected);
  }
});
