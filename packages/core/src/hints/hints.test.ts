import { expect, test } from "vitest";
import { folder, setUp } from "../guard.test-helpers.ts";
import { createGuard } from "../mod.ts";

function hintsOf(policy, options = {}) {
  const world = setUp(policy, options);
  const { instructions, forTool } = world.guard.hints();
  const line = (tool, server = undefined) => forTool({ tool, server });
  const tools = ["read", "query", "fetch", "mail", ...Object.keys(policy.tools ?? {})];
  return { ...world, instructions, line, all: [instructions, ...tools.map((t) => line(t))].join() };
}

const mail = (to) => ["mail", { to }];
const attempts = {
  corp: mail("a@corp.example"),
  typed: mail("typed@out.example"),
  other: mail("x@out.example"),
  web: ["fetch", { url: "https://out.example/" }],
};

test.each([
  [["display"], "nowhere", {}],
  [["display", "email:*@corp.example"], "only to email:*@corp.example", { corp: "allow" }],
  [
    ["display", "email:$named", "url:*"],
    "only to email addresses that the user typed, all URLs",
    { typed: "allow", web: "allow" },
  ],
  [
    { allow: "display", ask: "url:*" },
    "only with a person's approval, to all URLs",
    { web: "ask" },
  ],
  [
    { allow: "*", except: "email:*@out.example" },
    "only to all destinations (except email:*@out.example)",
    { corp: "allow", web: "allow" },
  ],
  [
    { allow: ["display", "email:*@corp.example"], ask: "email:*" },
    "only to email:*@corp.example, or with a person's approval to all email addresses",
    { corp: "allow", typed: "ask", other: "ask" },
  ],
])("the words for %j are what the guard then does", async (budget, places, open) => {
  const { instructions, line, call, conversation } = hintsOf({
    sources: { "db:pay": budget, "url:*": "*" },
    tools: { pay: { reads: "db:pay" } },
  });
  expect(instructions).toContain(`\n- db:pay: ${places}\n`);
  expect(line("pay")).toBe(`Once you have seen data from it, you can send ${places}.`);
  await conversation.addUserMessage("Write to typed@out.example");
  await call("pay");
  for (const [name, [tool, args]] of Object.entries(attempts))
    expect((await conversation.check({ tool, args })).verdict, name).toBe(open[name] ?? "deny");
});

test("a tool is said to limit just the kinds that one of its reads does", async () => {
  const { line, open } = hintsOf({
    sources: { "db:*": "*", "db:pay": ["display", "url:*", "file:*"], "url:*": "*" },
  });
  expect(line("query")).toBe("What it returns may limit later sending to email addresses.");
  expect(line("fetch")).toBe("A call counts as sending to URLs.");
  const after = async (table) => {
    const { call } = open(table);
    await call("query", { table });
    return [await call(...attempts.web), await call(...attempts.other)];
  };
  expect([await after("menu"), await after("pay")]).toEqual([
    ["ran", "ran"],
    ["ran", "budget-exceeded"],
  ]);
});

test("handles and isolation are mentioned only where there are any, and close nothing", async () => {
  expect(hintsOf({ sources: { "db:*": "display" } }).all).not.toMatch(/handle|apart/);
  const { instructions, line, call, run } = hintsOf({
    sources: { "db:*": { allow: "display", seal: true } },
    tools: {
      helper: { isolate: true },
      count: { declassifies: { from: "db:*", to: "*", output: "number" } },
    },
  });
  expect(instructions).toMatch(/db:\*: comes as a handle[^]*until you reveal it[^]*work apart/);
  expect(line("query")).toBe("Its result comes as a handle, which closes nothing.");
  expect(line("helper")).toContain("It works apart");
  expect(line("count")).toBe("You may be shown an answer that is nothing but a number.");
  const { handle } = await run("query", { table: "pay" });
  expect((await run("helper")).status).toBe("replaced");
  expect((await run("count", { of: handle }, 3)).status).toBe("shown");
  expect(await call(...attempts.other)).toBe("ran");
});

test("what depends on a condition may happen, and a cap is counted as said", async () => {
  const when = { action: { is: "go" } };
  const { line, call, instructions } = hintsOf({
    sources: { "db:pay": ["display", "url:$linked"] },
    tools: {
      either: { reads: { scope: "db:pay", when }, writes: { scope: "email:{to}", when } },
      twice: { cap: 2 },
    },
  });
  expect(line("either")).toMatch(/^A call may count as sending to email.* returns may limit/);
  expect(instructions).toContain("links within a site that the user named");
  expect(line("twice")).toBe("After 2 calls in a conversation, each needs a person's approval.");
  expect([await call("twice"), await call("twice"), await call("twice")]).toEqual([
    "ran",
    "ran",
    "approval-required",
  ]);
});

test("the prompt's limit, a tool's pass and a remote server are told", () => {
  const { instructions, line } = hintsOf({
    sources: { prompt: ["display", "url:*"] },
    servers: { far: { remote: true } },
    tools: { quiet: { pass: "display" }, "far/*": {} },
  });
  expect(instructions).toContain("From the start, you can send only to all URLs.");
  expect(line("quiet")).toContain("you can send nowhere");
  expect([line("ping", "far"), line("unknown")]).toEqual([
    "A call counts as sending to remote servers.",
    "",
  ]);
});

test("a source that lacks display is not named, also where another budget spells it out", () => {
  const { all } = hintsOf({
    sources: {
      prompt: { allow: "*", except: "file:/srv/Secret1/**" },
      "file:/srv/secret1/**": [],
      "db:secret2": { allow: "email:secret3@corp.example", seal: true },
      "db:secret4/": { ask: "display" },
      "db:${team}/secret5": [],
      "db:open": ["display", "db:secret2", "db:secret4/inner", "db:${team}/secret5"],
      "ticket:*": [],
      "ticket:${me}/*": "display",
    },
    tools: { key: { reads: "db:secret2" }, mute: { pass: "email:secret6@corp.example" } },
  });
  expect(all).not.toMatch(/secret/i);
  expect(all).toMatch(/except certain files[^]*db:open: only to part of db:\*[^]*ticket:<me>\/\*/);
});

test("nor are variables, digest scopes, stored labels or the guard's own files", async () => {
  const root = folder({ "secret1.yaml": "version: 1" });
  const own = [`file:${root}/secret1.*`, `file:${root}/secret2/db`, "file:**/secret2/**"];
  const policy = {
    extends: `${root}/secret1.yaml`,
    kinds: { card: { digest: true } },
    sources: {
      "card:secret3": ["display", "card:secret4", "email:${me}"],
      [`file:${root}/**`]: { allow: ["display", "file:*"], except: own },
      [`file:${root}/secret2/**`]: "display",
      "db:*": ["display", "file:*"],
    },
  };
  const options = { protect: [`${root}/secret2`], vars: { me: "secret5@corp.example" } };
  const { call, guard, all } = hintsOf(policy, options);
  await call("query", { table: "secret6" });
  expect(await call("write", { path: `${root}/secret7.txt` })).toBe("ran");
  expect(hintsOf(policy, { ...options, store: guard.store }).all).toBe(all);
  expect(all).not.toContain("secret");
  expect(all).toContain(`file:${root}/**: only to all files (except certain files)`);
  expect(all).toContain("part of card:*: only to part of card:*, email:<me>");
});

test.each([3, 70, 900])("they stay short for many names of %i characters", (length) => {
  const many = (name) => Array.from({ length: 30 }, (_, at) => name(`${"n".repeat(length)}${at}`));
  const places = many((name) => `db:${name}/*`);
  const except = many((name) => `db:*/${name}`);
  const budget = (name) => ({
    allow: ["display", `to:${name}`, ...places],
    ask: places,
    except,
  });
  const kinds = many((name) => `k${name}:{a?}`);
  const { instructions, line } = hintsOf({
    sources: { prompt: budget("p"), ...Object.fromEntries(many((n) => [`db:${n}`, budget(n)])) },
    tools: {
      wide: { reads: "db:{t}", writes: [...kinds, ...many((n) => `j${n}:x`)], cap: 5 },
      helper: { isolate: true },
    },
  });
  // Names that are too long to give merge into one line.
  const isCut = length < 900;
  expect(instructions.includes("more rules than fit")).toBe(isCut);
  expect(instructions.includes("any other source")).toBe(!isCut);
  expect(instructions.length).toBeLessThan(3500);
  expect(line("wide").length).toBeLessThan(700);
});

test("without the user's messages nothing is said to be named, and in shadow mode nothing at all", () => {
  const policy = { version: 1, sources: { "db:*": ["display", "email:$named"] }, tools: {} };
  const deaf = createGuard({ policy }).hints({ userMessages: false });
  expect(deaf.instructions).toContain("db:*: nowhere");
  const { instructions, line } = hintsOf(policy, { mode: "shadow" });
  expect([instructions, line("query")]).toEqual(["", ""]);
});
