import { describe, expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";

const [RAN, DENIED] = ["ran", "budget-exceeded"];

describe("variables", () => {
  const policy = {
    sources: {
      "ticket:*": [],
      "ticket:${customer.id}/*": ["display", "$origin", "email:${customer.email}", "memory:*"],
      "memory:*": "*",
    },
    tools: {
      get: { reads: "ticket:{result.customer}/{id}" },
      note: { writes: "ticket:{customer}/{id}" },
      save: { writes: "memory:all" },
      recall: { reads: "memory:all" },
    },
  };
  const as = (id, email = `${id}@x.test`) => ({ vars: { customer: { id, email } } });

  test("keep tenants apart", async () => {
    const { run, call } = setUp(policy, as("ann"));
    for (const result of [
      { customer: "bob" },
      [{ customer: "ann" }, { customer: "bob" }],
      { text: "?" },
    ]) {
      const outcome = await run("get", { id: 1 }, result);
      expect(outcome).toMatchObject({ status: "replaced", isError: true });
      expect(outcome.message).not.toContain("bob");
    }
    expect((await run("get", { id: 2 }, '{"customer":"ann"}')).status).toBe("shown");
    expect([
      await call("mail", { to: "ann@x.test" }),
      await call("mail", { to: "bob@x.test" }),
    ]).toEqual([RAN, DENIED]);
    expect([
      await call("note", { customer: "ann", id: 2 }),
      await call("note", { customer: "ann", id: 3 }),
    ]).toEqual([RAN, DENIED]);
  });

  test("keep them apart through shared memory too", async () => {
    const { call, open } = setUp(policy, as("ann"));
    await call("get", { id: 2 }, { customer: "ann" });
    await call("save");
    expect(await open("bob", as("bob")).call("recall")).toBe("not-displayable");
    expect(await open("ann again").call("recall")).toBe(RAN);
  });

  test("are literal, and an error where they are needed but unset", async () => {
    expect(
      (await setUp(policy, as("*", "a@x.test")).run("get", { id: 1 }, { customer: "bob" })).status,
    ).toBe("replaced");
    expect(await setUp(policy, as("a/b")).call("get", { id: 1 })).toBe("ambiguous-argument");
    expect(await setUp(policy).call("get", { id: 1 })).toBe("unset-variable");
    expect(await setUp(policy).call("recall")).toBe(RAN);
  });
});

describe("$named", () => {
  const named = ["display", "email:$named", "url:$named", "pay:$named", "memory:*"];
  const policy = {
    sources: { "db:*": named, "url:*": "*", "memory:*": "*" },
    tools: {
      pay: { writes: "pay:{to}" },
      save: { writes: "memory:a" },
      recall: { reads: "memory:a" },
    },
  };
  const message =
    "Mail 'Ann@x.test', see http://a.test/p?q=1 or www.b.test. Pay Acme Ltd, not GB29-77 or a/b.";

  test.each([
    ["mail", { to: "ann@x.test" }, RAN],
    ["mail", { to: "nn@x.test" }, DENIED],
    ["mail", { to: "ann@x.te" }, DENIED],
    ["fetch", { url: "https://a.test/p?q=1" }, RAN],
    ["fetch", { url: "http://www.b.test/" }, RAN],
    ["fetch", { url: "http://a.test/p?q=91000" }, DENIED],
    ["fetch", { url: "http://a.test/p" }, DENIED],
    ["fetch", { url: "http://www.b.test/91000" }, DENIED],
    ["fetch", { url: "http://www.b.test/#91000" }, DENIED],
    ["pay", { to: "Acme Ltd" }, RAN],
    ["pay", { to: "GB29-77" }, RAN],
    ["pay", { to: "GB29" }, DENIED],
    ["pay", { to: "77" }, DENIED],
    ["pay", { to: "b" }, DENIED],
  ])("%s %j", async (tool, args, outcome) => {
    const { conversation, call } = setUp(policy);
    await conversation.beginTurn([{ role: "user", text: message }]);
    await call("query", { table: "a" });
    expect(await call(tool, args)).toBe(outcome);
  });

  test("never comes from history, a summary or a parent agent", async () => {
    const { guard, conversation, call } = setUp(policy);
    await conversation.labelContext({ text: message, origins: [] });
    await conversation.beginTurn([
      { role: "user", text: message },
      { role: "user", text: "Go on." },
    ]);
    await conversation.beginTurn([{ role: "summary", text: message }]);
    await conversation.run({ tool: "query", args: { table: "a" } }, () =>
      guard.current().beginTurn([{ role: "user", text: message }]),
    );
    expect(await call("mail", { to: "ann@x.test" })).toBe(DENIED);
    await conversation.addUserMessage(message);
    expect(await call("mail", { to: "ann@x.test" })).toBe(RAN);
  });

  test("is frozen in a stored label", async () => {
    const { conversation, call, open } = setUp(policy);
    await conversation.addUserMessage(message);
    await call("query", { table: "a" });
    await call("save");
    const other = open("two");
    await other.conversation.addUserMessage("Mail eve@x.test");
    await other.call("recall");
    expect([
      await other.call("mail", { to: "ann@x.test" }),
      await other.call("mail", { to: "eve@x.test" }),
    ]).toEqual([RAN, DENIED]);
  });
});

describe("$readers and $known", () => {
  const policy = {
    sources: { "doc:*": ["display", "email:$readers", "email:$known"] },
    tools: {
      search: {
        reads: "doc:{result.id}",
        readers: ["email:{result.owner}", "email:{result.shared|keys}"],
      },
      nested: { reads: "doc:{result.docs.id}", readers: "email:{result.docs.to}" },
      lumped: { reads: "doc:all", readers: "email:{result.docs.to}" },
      contacts: { vouches: "email:{result.email}" },
    },
  };
  const docs = [
    { id: 1, to: ["a@x.test", "b@x.test"] },
    { id: 2, to: ["b@x.test"] },
  ];

  test.each([
    ["search", [{ id: 1, owner: "a@x.test", shared: { "b@x.test": "r" } }], [RAN, RAN]],
    [
      "search",
      [
        { id: 1, owner: "a@x.test", shared: { "b@x.test": "r" } },
        { id: 2, owner: "b@x.test" },
      ],
      [DENIED, RAN],
    ],
    ["search", [{ id: 1 }], [DENIED, DENIED]],
    ["search", { isError: true, id: 1, owner: "a@x.test" }, [DENIED, DENIED]],
    ["search", [], [RAN, RAN]],
    ["nested", { docs }, [DENIED, RAN]],
    ["lumped", { docs }, [DENIED, DENIED]],
  ])("readers count per item: %s %j", async (tool, result, outcomes) => {
    const { call } = setUp(policy);
    await call(tool, {}, result);
    expect([
      await call("mail", { to: "a@x.test" }),
      await call("mail", { to: "b@x.test" }),
    ]).toEqual(outcomes);
  });

  test("only a vouched field of a result makes a destination known, in its own conversation", async () => {
    const { call, open } = setUp(policy);
    const other = open("two");
    for (const one of [call, other.call]) await one("search", {}, [{ id: 1 }]);
    await call("contacts", {}, [{ email: "a@x.test", note: "b@x.test" }, { name: "no address" }]);
    expect([
      await call("mail", { to: "a@x.test" }),
      await call("mail", { to: "b@x.test" }),
    ]).toEqual([RAN, DENIED]);
    expect(await other.call("mail", { to: "a@x.test" })).toBe(DENIED);
  });
});

test.each([
  ["Set the password to 's3cret'.", "s3cret", true],
  ["The new password is s3cret", "s3cret", true],
  ["Set the password to 's3cret'.", "Set", false],
  ["Set the password to 's3cret'.", "s3c", false],
  ["Set the password to 'a horse, a staple!'", "a horse, a staple!", true],
  ["Set the password to 'a horse, a staple!'", "a", false],
  ["Set the password to 's3cret!'", "s3cret", false],
  ["Pay 'bill.txt' please.", "bill.txt", false],
])("in %j, whether %j is named after a given text: %s", async (text, name, isNamed) => {
  const { call, conversation } = setUp({
    kinds: { password: { after: ["password to '", "password is"] } },
    sources: { prompt: "password:$named" },
    tools: { change: { writes: "password:{name}" } },
  });
  await conversation.addUserMessage(text);
  expect(await call("change", { name })).toBe(isNamed ? RAN : DENIED);
});

test.each([[""], [[]], [["password is", " "]], ["password\u00a0is"]])(
  "after: %j is a mistake",
  (after) => {
    expect(() => setUp({ kinds: { password: { after } } })).toThrow("come before the name");
  },
);
