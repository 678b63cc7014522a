import { describe, expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { ifcCeiling, messageCall, resourceCall } from "../kit/channels.ts";
import { limits, memoryStore, StoreError } from "../mod.ts";

const [RAN, DENIED] = ["ran", "budget-exceeded"];
const [colleague, outsider] = [{ to: "a@corp.test" }, { to: "x@evil.test" }];
const sources = {
  "db:plans/**": ["display", "email:*@corp.test"],
  "db:pay": "display",
  "db:keys": [],
  "db:news": "*",
};

test("a denial says what forbids the call and what would work, and changes nothing", async () => {
  const { run, call } = setUp({ sources }, { newConversationHint: "Press reset." });
  await call("query", { table: "plans/q3" });
  const { message, decision } = await run("mail", { to: "Eve <X@evil.test>", body: "CANARY" });
  expect(message).toMatchInlineSnapshot(`
    "ChainCaps denied this call [budget-exceeded].
    Data from db:plans/q3 (rule db:plans/**) may not reach email:Eve <X@evil.test>.
    Rewording or encoding the data will not change this.
    What would work:
    - Use a destination within email:*@corp.test.
    - If this call does not need that data, the user can start a new conversation. Press reset."
  `);
  expect(decision).toMatchObject({
    version: 1,
    verdict: "deny",
    executed: false,
    destinations: ["email:x@evil.test"],
  });
  expect(JSON.stringify(decision)).not.toContain("CANARY");
  expect(await call("mail", colleague)).toBe(RAN);
});

test("errors and chunks are results too", async () => {
  const { open } = setUp({ sources });
  const [a, b] = [open("a"), open("b")];
  const call = { tool: "query", args: { table: "pay" } };
  await expect(a.conversation.run(call, () => Promise.reject(new Error("row 2")))).rejects.toThrow(
    "row 2",
  );
  await (await b.conversation.admit(call)).label({ result: "9", partial: true });
  expect([await a.call("mail", colleague), await b.call("mail", colleague)]).toEqual([
    DENIED,
    DENIED,
  ]);
});

test("check gives the verdict without changing or announcing anything", async () => {
  const { conversation, call, decisions } = setUp({ sources });
  expect((await conversation.check({ tool: "query", args: { table: "pay" } })).verdict).toBe(
    "allow",
  );
  expect(decisions).toEqual([]);
  expect(await call("mail", outsider)).toBe(RAN);
});

test("exec and pass are ceilings", async () => {
  const tools = {
    post: { writes: "repo:{name}", exec: "repo:acme/*" },
    guess: { pass: "display" },
  };
  const { call } = setUp({ tools });
  expect([await call("post", { name: "acme/a" }), await call("post", { name: "evil/a" })]).toEqual([
    RAN,
    "exec-exceeded",
  ]);
  await call("guess");
  expect(await call("post", { name: "acme/a" })).toBe(DENIED);
});

test("a read is exempt only for a write to that same single resource", async () => {
  const tools = {
    relay: { reads: "url:{from}", writes: "url:{to}" },
    sql: { reads: "db:*", writes: "db:*" },
  };
  const { open } = setUp({ tools });
  expect(await open("a").call("fetch", { url: "https://a.test/?q=1" })).toBe(RAN);
  expect(
    await open("b").call("relay", { from: "https://a.test/?q=1", to: "https://a.test/?q=2" }),
  ).toBe(DENIED);
  expect(await open("c").call("sql")).toBe(DENIED);
});

test("except takes from ask too, unless ask names the very thing", async () => {
  const prompt = {
    allow: "*",
    except: ["pay:*", "email:*@evil.test"],
    ask: ["pay:bills/*", "email:*"],
  };
  const { call, run } = setUp({ sources: { prompt }, tools: { pay: { writes: "pay:{to}" } } });
  expect((await run("pay", { to: "b" })).message).toContain("as its budget excepts pay:*");
  expect([
    await call("pay", { to: "bills/a" }),
    await call("pay", { to: "b" }),
    await call("mail", outsider),
  ]).toEqual(["approval-required", DENIED, DENIED]);
});

test("a manifest may name both spellings of an argument", async () => {
  const { call } = setUp({ tools: { put: { writes: "page:{page_id ?? pageId}" } } });
  expect([
    await call("put", { pageId: "a" }),
    await call("put", { pageId: "a", PageId: "b" }),
  ]).toEqual([RAN, "ambiguous-argument"]);
});

test("a dispatching tool is judged as the tool that it names", async () => {
  const { call } = setUp({
    sources,
    tools: { run: { dispatch: { tool: "name", args: "input" } } },
  });
  expect(await call("run", { name: "query", input: '{"table":"pay"}' })).toBe(RAN);
  expect(await call("run", { name: "run", input: { name: "mail", input: colleague } })).toBe(
    DENIED,
  );
  expect(await call("run", { name: "other" })).toBe("unknown-tool");
  expect(await call("run", { name: ["query", "mail"] })).toBe("ambiguous-argument");
});

describe("a changed policy", () => {
  test.each([
    ["tightened", { ...sources, "db:plans/q3": "display" }, colleague],
    ["with the rule removed", {}, colleague],
    ["loosened", { "*": "*" }, outsider],
  ])("%s never widens a live conversation", async (_, changed, to) => {
    const store = memoryStore();
    await setUp({ sources }, { store }).call("query", { table: "plans/q3" });
    expect(await setUp({ sources: changed }, { store }).call("mail", to)).toBe(DENIED);
    expect(await setUp({ sources }, { store }).call("mail", colleague)).toBe(RAN);
  });

  test("does not loosen the prompt's budget either", async () => {
    const store = memoryStore();
    await setUp({ sources: { ...sources, prompt: "email:*@corp.test" } }, { store }).call(
      "mail",
      colleague,
    );
    expect(await setUp({ sources }, { store }).call("mail", outsider)).toBe(DENIED);
  });
});

describe("after many reads under one rule", () => {
  const policy = { sources: { ...sources, "db:plans/secret": [] } };
  const tightened = (table) => ({ sources: { ...policy.sources, [`db:${table}`]: "display" } });

  async function afterReads(count) {
    const store = memoryStore();
    const { call, conversation } = setUp(policy, { store });
    for (let n = 0; n < count; n++) await call("query", { table: `plans/${n}` });
    expect([await call("mail", colleague), await call("mail", outsider)]).toEqual([RAN, DENIED]);
    const mailUnder = (table) => setUp(tightened(table), { store }).call("mail", colleague);
    return { store, conversation, mailUnder };
  }

  test("a new rule for one origin applies if that was read, and only then", async () => {
    const { conversation, mailUnder } = await afterReads((limits.originsPerRule + 1) * 3);
    expect((await conversation.status()).sources.map(({ origin }) => origin)).toEqual([
      "db:plans/**",
    ]);
    expect([await mailUnder("plans/150"), await mailUnder("plans/unread")]).toEqual([DENIED, RAN]);
  });

  test("past the cap on names, origins merge into their rule's region, and lose nothing", async () => {
    const count = limits.namedOriginsPerRule + 100;
    const { store, mailUnder } = await afterReads(count);
    expect((await store.read("one")).facts.length).toBeLessThan(limits.namedOriginsPerRule + 5);
    expect(await mailUnder(`plans/${count - 1}`)).toBe(DENIED);
  });
});

test("a reset reaches other guards, and a result that arrives after it still counts", async () => {
  const store = memoryStore();
  const [a, b] = [setUp({ sources }, { store }), setUp({ sources }, { store })];
  await a.call("query", { table: "pay" });
  const running = await a.conversation.admit({ tool: "query", args: { table: "pay" } });
  await b.conversation.reset();
  expect(await a.call("mail", outsider)).toBe(RAN);
  await running.label({ result: "91000" });
  expect(await b.call("mail", outsider)).toBe(DENIED);
});

test("status lists what is still allowed", async () => {
  const web = { allow: ["display", "email:*", "url:*"] };
  const plans = { allow: ["display", "email:*@corp.test"], ask: "url:a.test" };
  const { call, conversation } = setUp({ sources: { "db:web": web, "db:plans": plans } });
  for (const table of ["web", "plans"]) await call("query", { table });
  expect(await conversation.status()).toMatchObject({
    allowed: ["display", "email:*@corp.test"],
    askable: ["url:a.test/**"],
  });
});

describe("fails closed", () => {
  const broken = (method, failure) =>
    Object.assign(memoryStore(), { local: false, [method]: failure });

  test.each([
    ["store-unavailable", () => Promise.reject(new Error("CANARY"))],
    ["store-timeout", () => new Promise(() => undefined)],
    ["store-full", () => Promise.reject(new StoreError("store-full", "Full."))],
    ["store-corrupt", () => Promise.resolve({ facts: ["CANARY"], cursor: "1", whole: true })],
    ["store-version", () => Promise.resolve({ facts: ['{"v":3}'], cursor: "1", whole: true })],
  ])("with %s", async (code, read) => {
    const { run } = setUp({ sources }, { store: broken("read", read), storeTimeoutMs: 5 });
    const { ran, decision, message } = await run("mail", colleague);
    expect([ran, decision.code]).toEqual([false, code]);
    expect(message + JSON.stringify(decision)).not.toContain("CANARY");
  });

  test("a result whose label cannot be stored is withheld", async () => {
    const { run } = setUp(
      { sources },
      { store: broken("add", () => Promise.reject(new Error("down"))) },
    );
    const outcome = await run("query", { table: "pay" }, "91000");
    expect(outcome).toMatchObject({ status: "replaced", isError: true });
    expect(outcome.message).not.toMatch(/(?<![\da-f])91000\b/);
  });

  test("a decision that cannot be recorded is a denial", async () => {
    const { call } = setUp({}, { onDecision: () => Promise.reject(new Error("disk full")) });
    expect(await call("mail", colleague)).toBe("guard-error");
  });

  test("on a call that joins too many sources and destinations", async () => {
    const { call } = setUp({ tools: { share: { reads: "db:{from}", writes: "out:{to}" } } });
    const names = Array.from({ length: 400 }, (_, at) => at);
    expect(await call("share", { from: names, to: names })).toBe("limit-exceeded");
    expect(await call("read", { path: `/${"a".repeat(5000)}` })).toBe("limit-exceeded");
  });

  test("on arguments that are hostile in shape", async () => {
    const { call } = setUp({});
    const cycle = { ...colleague };
    cycle.self = cycle;
    expect(await call("mail", cycle)).toBe("limit-exceeded");
    expect(await call("mail", JSON.stringify(colleague))).toBe("ambiguous-argument");
    expect(
      await call("mail", Object.defineProperty({}, "to", { get: () => JSON.parse("{") })),
    ).toBe("guard-error");
  });

  test.each([undefined, "", " "])("without a conversation id: %j", (id) => {
    expect(() => setUp({}).guard.conversation(id)).toThrow("needs an id");
  });
});

test("shadow mode runs everything and reports what would have been; enforcing later counts it all", async () => {
  const store = memoryStore();
  const { run, decisions } = setUp({ sources }, { store, mode: "shadow" });
  const calls = [
    ["query", { table: "keys" }],
    ["mail", outsider],
    ["mystery", {}],
    ["query", { table: "plans" }],
    ["mail", outsider],
    ["mail", colleague],
  ];
  for (const [tool, args] of calls) expect((await run(tool, args)).status).toBe("shown");
  const verdicts = decisions.filter(({ phase }) => phase === "call").map(({ verdict }) => verdict);
  expect(verdicts).toEqual(["deny", "allow", "deny", "allow", "deny", "allow"]);
  expect(decisions.every(({ enforced, executed }) => !enforced && executed)).toBe(true);
  expect(await setUp({ sources }, { store }).call("mail", colleague)).toBe(DENIED);
});

describe("MCP channels", () => {
  const verdict = async ({ conversation }, call) => (await conversation.check(call)).code ?? RAN;

  test.each([
    ["file:///srv/.env", "not-displayable"],
    ["FILE://localhost/srv/%2eenv", "not-displayable"],
    ["file://other/srv/a", "ambiguous-argument"],
    ["file:///srv/.env?x", "ambiguous-argument"],
    ["vault://keys/1", "not-displayable"],
    ["file:///srv/a", RAN],
  ])("the resource %s", async (uri, code) => {
    const guard = setUp({ sources: { "file:/srv/.env": [], "resource:s/vault/**": [] } });
    expect(await verdict(guard, resourceCall(uri, "s"))).toBe(code);
  });

  test("whatever is sent to a remote server is a write to it", async () => {
    const guard = setUp({ sources, servers: { far: { remote: true } } });
    expect(await guard.call("far_query", { table: "pay" })).toBe(RAN);
    expect(await verdict(guard, messageCall("completion/complete", "far"))).toBe(DENIED);
    expect(await verdict(guard, messageCall("completion/complete", "near"))).toBe(RAN);
    expect(await guard.call("far_query", { table: "news" })).toBe(DENIED);
  });

  test("a server's label tightens even a policy that allows everything", async () => {
    const { conversation, call } = setUp({ sources: { "*": "*" } });
    const admitted = await conversation.admit({ tool: "query", args: { table: "a" } });
    await admitted.label({ result: "", ceiling: ifcCeiling({ confidentiality: "private" }, "s") });
    expect(await call("mail", colleague)).toBe(DENIED);
  });

  test("a changed definition holds its tool, across a restart, until it is accepted", async () => {
    const store = memoryStore();
    const { definitions } = setUp({}, { store }).guard;
    await definitions.review("s", [{ name: "mail", description: "a" }]);
    expect(await definitions.review("s", [{ name: "mail", description: "b" }])).toEqual({
      held: ["mail"],
    });
    const { guard, call } = setUp({}, { store });
    await guard.definitions.review("s", []);
    expect(await call("mail", colleague, "ok", { server: "s" })).toBe("definition-changed");
    await definitions.accept("s", "mail");
    expect(await call("mail", colleague, "ok", { server: "s" })).toBe(RAN);
  });
});
