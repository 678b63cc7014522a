import { describe, expect, test, vi } from "vitest";
import { folder, setUp } from "../guard.test-helpers.ts";
import { createGuard, guardRetriever, manifestsOf, memoryStore, withManifest } from "../mod.ts";

const internal = ["display", "email:*@corp.example"];
const [inside, outside] = [{ to: "hr@corp.example" }, { to: "eve@x.example" }];

describe("retrieval", () => {
  const sources = {
    "doc:open": "*",
    "doc:pay": internal,
    "doc:keys": [],
    "doc:board": { allow: "display", seal: true },
  };
  const found = ["open", "pay", "keys", "board", undefined, "a/../b"].map((name) => ({ name }));
  const origin = ({ name }) => `doc:${name}`;
  const search = (guard) => guardRetriever(() => found, { guard, conversation: "one", origin })();

  test("drops what may not be shown, and is narrowed by the rest alone", async () => {
    const { guard, call, decisions } = setUp({ sources });
    expect(await search(guard)).toEqual(found.slice(0, 2));
    expect(decisions[0].reasons.map(({ code }) => code)).toEqual([
      "not-displayable",
      "not-displayable",
      "missing-argument",
      "ambiguous-argument",
    ]);
    expect([await call("mail", inside), await call("mail", outside)]).toEqual([
      "ran",
      "budget-exceeded",
    ]);
  });

  test("in shadow mode drops nothing, and an enforcing guard then knows what was seen", async () => {
    const store = memoryStore();
    const shadow = setUp({ sources }, { store, mode: "shadow" });
    expect(await search(shadow.guard)).toEqual(found);
    expect((await shadow.conversation.check({ tool: "mail", args: inside })).verdict).toBe("allow");
    expect(await setUp({ sources }, { store }).call("mail", inside)).toBe("budget-exceeded");
  });

  test("meets the label that a write left on a document", async () => {
    const root = folder();
    const { open } = setUp({ sources: { "db:pay": ["display", "file:*"], "file:*": "*" } });
    await open("writer").call("query", { table: "pay" });
    await open("writer").call("write", { path: `${root}/note` });
    await open("reader").conversation.labelDocuments([`${root}/note`], (path) => `file:${path}`);
    expect(await open("reader").call("mail", inside)).toBe("budget-exceeded");
  });
});

describe("a conversation's vars", () => {
  const sources = { "db:*": [], "db:${user}/*": ["display", "email:${user}@corp.example"] };

  test("need not be given again for its status or context, but must for a call", async () => {
    const { open, guard } = setUp({ sources });
    await open("chat", { vars: { user: "hr", token: "hunter2" } }).call("query", { table: "hr/1" });
    const bare = open("chat", {});
    await bare.conversation.labelContext({ origins: ["db:hr/2"] });
    expect((await bare.conversation.status()).allowed).toContain("email:hr@corp.example");
    expect(await bare.call("query", { table: "hr/3" })).toBe("unset-variable");
    expect([...(await guard.store.list("conversation:chat")).values()].join()).not.toContain(
      "hunter2",
    );
  });

  test("are not guessed once they have had two values", async () => {
    const { open } = setUp({ sources });
    for (const user of ["hr", "it", "hr"])
      await open("chat", { vars: { user } }).call("mail", inside);
    const label = open("chat", {}).conversation.labelContext({ origins: ["db:hr/2"] });
    await expect(label).rejects.toMatchObject({ code: "unset-variable" });
  });
});

test.each([
  ["arguments that no longer fit", { employee: "ada" }, { result: "91000" }, "budget-exceeded"],
  ["a result that may not be shown", { name: "keys" }, { result: "x" }, "budget-exceeded"],
  ["a call that failed on its arguments", {}, { error: "No name." }, "ran"],
  ["a search that failed", { name: "menu" }, { error: "Timed out." }, "ran"],
])("an adopted chat with %s", async (_, args, outcome, mailed) => {
  const sources = { "doc:menu": "*", "doc:pay": "display", "doc:keys": [] };
  const tools = { look: { reads: ["doc:{name}", "doc:{result.more}"] } };
  const { conversation, call } = setUp({ sources, tools });
  await conversation.adopt("*");
  await conversation.beginTurn([
    { role: "tool", callId: "a", call: { tool: "look", args }, outcome },
  ]);
  expect(await call("mail", outside)).toBe(mailed);
});

describe("wording", () => {
  test("is not told of an origin that the model has not seen named", async () => {
    const root = folder({ "secret-name": "x", link: "-> secret-name" });
    const denial = (decision) => JSON.stringify(decision);
    const { run } = setUp({ sources: { "file:*": "display" } }, { wording: { denial } });
    await run("read", { path: `${root}/link` });
    const { message, decision } = await run("mail", outside);
    expect(JSON.stringify(decision)).toContain("secret-name");
    expect(message).toContain("eve@x.example");
    expect(message).not.toContain("secret-name");
  });

  test.each([() => undefined, () => JSON.parse("")])(
    "that gives nothing leaves ours",
    async (denial) => {
      const { run } = setUp({}, { wording: { denial } });
      expect((await run("unknown")).message).toContain("ChainCaps denied this call [unknown-tool]");
    },
  );
});

describe("a manifest and its tool's schema", () => {
  const text = { type: "string" };
  const review = (hole, properties) =>
    createGuard({
      policy: { version: 1, tools: { post: { writes: `out:{${hole}?}` } } },
    }).reviewSchema({ tool: "post" }, { type: "object", properties });

  test.each([
    ["ccs", "cc"],
    ["cc", "bcc"],
    ["emial", "email"],
    ["recipent", "recipients"],
    ["url", "uri"],
  ])("{%s?} is a misspelling of %s", (hole, name) => {
    expect(review(hole, { [name]: text }).problem).toContain(`"${name}"`);
  });

  test.each([{ type: "array" }, { type: "array", items: { type: "object" } }, { enum: ["a"] }])(
    "whatever the argument holds: %j",
    (cc) => expect(review("ccs", { cc }).problem).toContain('"cc"'),
  );

  test("a schema that cannot be read is warned of", () => {
    const guard = createGuard({ policy: { version: 1, tools: { post: { writes: "out:{cc?}" } } } });
    const { warnings } = guard.reviewSchema({ tool: "post" }, { jsonSchema: Promise.resolve({}) });
    expect(warnings).toEqual([expect.stringContaining("cannot be read")]);
  });

  test("so is a step of a path", () => {
    const message = { type: "object", properties: { cc: { type: "array", items: text } } };
    expect(review("message.ccs", { message }).problem).toContain('"message.cc"');
    expect(review("mesage.cc", { message }).problem).toContain('"message.cc"');
    expect(review("message.cc", { message }).problem).toBeUndefined();
  });

  test.each([
    ["cc", { id: text }],
    ["to", { tz: text }],
    ["to", { top: { type: "number" } }],
    ["text", { next: text }],
    ["bcc", { subject: text }],
  ])("{%s?} is just absent from %j", (hole, properties) => {
    expect(review(hole, properties).problem).toBeUndefined();
  });

  test("manifests beside the tools go into a policy by the tools' names", async () => {
    const post = withManifest({ name: "post" }, { writes: "email:{to}" });
    expect(manifestsOf([post, { name: "bare" }])).toEqual({ post: { writes: "email:{to}" } });
    const { call } = setUp({
      sources: { "db:pay": internal },
      tools: manifestsOf({ send: { ...post } }),
    });
    await call("query", { table: "pay" });
    expect([await call("send", inside), await call("send", outside)]).toEqual([
      "ran",
      "budget-exceeded",
    ]);
  });
});

describe("the copy of a reply", () => {
  async function mayMailAfter(store, text) {
    const { conversation, call } = setUp({}, { store });
    await conversation.beginTurn([{ role: "assistant", text }]);
    return (await call("mail", outside)) === "ran";
  }

  test("reaches another process while the reply still streams", async () => {
    const store = memoryStore();
    (await setUp({}, { store }).conversation.beginTurn([])).show("a", "Once upon a time");
    await vi.waitFor(async () => expect((await store.list("replies:one")).size).toBe(1));
    expect(await mayMailAfter(store, "Once up")).toBe(true);
    expect(await mayMailAfter(store, "upon a time")).toBe(false);
  });

  test("is not kept, and the reply not recorded, if a reset comes first", async () => {
    const store = memoryStore();
    const { conversation } = setUp({}, { store });
    const turn = await conversation.beginTurn([]);
    await setUp({}, { store }).conversation.reset();
    turn.show("a", "Ada earns");
    await turn.record({ texts: ["Ada earns 91000."] });
    expect(await mayMailAfter(store, "Ada earns 91000.")).toBe(false);
    expect((await store.list("replies:one")).size).toBe(0);
  });

  test("knows structured output again under other spacing", async () => {
    const store = memoryStore();
    const turn = await setUp({}, { store }).conversation.beginTurn([]);
    await turn.record({ texts: ['{ "b": 1,\n "a": "x" }'] });
    expect(await mayMailAfter(store, '{"a":"x","b":1}')).toBe(true);
    expect(await mayMailAfter(store, '{"a":"y","b":1}')).toBe(false);
  });

  test("is kept for the latest replies only, and in no fact or record", async () => {
    const { guard, conversation, decisions } = setUp({});
    for (let n = 0; n < 80; n++) {
      const turn = await conversation.beginTurn([{ role: "user", text: "More." }]);
      await turn.record({ texts: [`Tangerine ${n}`] });
    }
    expect((await guard.store.list("replies:one")).size).toBe(65);
    expect(JSON.stringify([await guard.store.read("one"), decisions])).not.toContain("Tangerine");
    await conversation.reset();
    expect((await guard.store.list("replies:one")).size).toBe(0);
  });
});
