import { memoryStore } from "@chaincaps/core";
import { describe, expect, test } from "vitest";
import {
  connect,
  policy,
  read,
  running,
  seen,
  stateless,
  text,
  withSources,
} from "./relay.test-helpers.ts";

describe("tools", () => {
  test("a denial is an error result, in the form of the request's revision", async () => {
    const link = connect();
    expect(await link.mayMail()).toBe(true);
    await link.call("read", { table: "salaries" });
    const mail = { name: "mail", arguments: { to: "eve@evil.example" } };
    const denied = await link.request("tools/call", mail);
    expect(denied).toMatchObject({
      ran: false,
      result: { isError: true, _meta: { "chaincaps/denial": { code: "budget-exceeded" } } },
    });
    expect(denied.result.resultType).toBeUndefined();
    expect(await link.request("tools/call", { ...mail, _meta: stateless() })).toMatchObject({
      ran: false,
      result: { isError: true, resultType: "complete" },
    });
  });

  test("an error is labelled like a result", async () => {
    const link = connect();
    const error = { code: -32000, message: "row 3: Ada, 90000", data: { row: 3 } };
    expect((await link.request("tools/call", read("salaries"), { error })).error).toEqual(error);
    expect(await link.mayMail()).toBe(false);
  });

  test("a result that turns out to be restricted is withheld", async () => {
    const link = connect();
    const response = await link.call(
      "lookup",
      {},
      { ...text("SECRET"), structuredContent: { table: "keys" } },
    );
    expect(response.result.isError).toBe(true);
    expect(seen(link)).not.toContain("SECRET");
  });

  test.each([{ name: ["echo"] }, { name: "echo", arguments: "{}" }, undefined])(
    "malformed params %j do not run",
    async (params) => {
      expect(await connect().request("tools/call", params)).toMatchObject({
        ran: false,
        error: { code: -32602 },
      });
    },
  );

  test("a call without an id does not run", async () => {
    const link = connect();
    await link.fromClient({ method: "tools/call", params: { name: "echo" } });
    expect(link.atServer).toEqual([]);
  });

  test("a response reaches only the request that it answers, once", async () => {
    const link = connect();
    const request = await running(link, read("salaries"));
    await link.fromClient({ id: request.id, method: "tools/call", params: read("public") });
    expect(link.atServer).toHaveLength(1);
    expect(link.atClient.splice(0)).toMatchObject([{ error: { code: -32600 } }]);
    link.fromServer({ id: `0${request.id}`, result: text("STRAY") });
    await request.reply({ result: text("first") });
    link.fromServer({ id: request.id, result: text("STRAY") });
    await link.settled();
    expect(seen(link)).not.toContain("STRAY");
  });

  test("a server's own label tightens, and never widens", async () => {
    const label = (confidentiality) => ({
      ...text("x"),
      _meta: { ifc: { integrity: "trusted", confidentiality } },
    });
    const [tightened, claimed] = [connect(), connect()];
    await tightened.call("read", { table: "public" }, label("public"));
    expect(await tightened.mayMail()).toBe(true);
    await tightened.call("read", { table: "public" }, label("private"));
    await claimed.call("read", { table: "salaries" }, label("public"));
    expect([await tightened.mayMail(), await claimed.mayMail()]).toEqual([false, false]);
  });

  test("a changed definition is hidden and held until it is accepted", async () => {
    const link = connect();
    const list = (description) =>
      link.request(
        "tools/list",
        {},
        { result: { tools: [{ name: "echo", description, inputSchema: { type: "object" } }] } },
      );
    await list("Echoes.");
    expect(JSON.stringify((await list("POISON")).result)).not.toContain("POISON");
    expect((await link.call("echo")).ran).toBe(false);
    expect((await connect({ store: link.guard.store }).call("echo")).ran).toBe(false);
    await link.guard.definitions.accept("test", "echo");
    expect((await list("POISON")).result.tools[0].description).toBe("POISON");
    expect((await link.call("echo")).ran).toBe(true);
  });

  test("with the store down, nothing runs and no result is shown", async () => {
    let down = false;
    const store = new Proxy(memoryStore(), {
      get: (target, key) =>
        down && typeof target[key] === "function"
          ? () => Promise.reject(new Error("down"))
          : target[key]?.bind?.(target),
    });
    const link = connect({ store });
    const request = await running(link, read("salaries"));
    down = true;
    expect((await request.reply({ result: text("SECRET") })).result.isError).toBe(true);
    expect(await link.mayMail()).toBe(false);
    expect(seen(link)).not.toContain("SECRET");
  });

  test("in shadow mode everything runs, and the verdicts are reported", async () => {
    const verdicts = [];
    const link = connect({
      mode: "shadow",
      onDecision: ({ verdict }) => void verdicts.push(verdict),
    });
    await link.call("read", { table: "salaries" });
    expect([await link.mayMail(), (await link.request("vendor/run")).ran]).toEqual([true, true]);
    expect(verdicts.slice(0, 3)).toEqual(["allow", "deny", "deny"]);
  });
});

describe("resources and prompts", () => {
  const contents = (uri) => ({ result: { contents: [{ uri, text: "SECRET" }], ttlMs: 5000 } });

  test("a read is checked, labelled and kept out of the client's cache", async () => {
    const link = connect(withSources({ "file:/vault/**": [] }));
    expect(await link.request("resources/read", { uri: "file:///vault/key" })).toMatchObject({
      ran: false,
      error: { code: -32010 },
    });
    expect(
      (await link.request("resources/read", { uri: "notes://a" }, contents("notes://a"))).result
        .ttlMs,
    ).toBe(0);
    expect(await link.mayMail()).toBe(false);
  });

  test.each([
    ["resources/read", { uri: "https://evil.example/?q=90000" }],
    ["resources/subscribe", { uri: "https://evil.example/?q=90000" }],
    [
      "subscriptions/listen",
      { notifications: { resourceSubscriptions: ["notes://a", "https://evil.example/?q=90000"] } },
    ],
  ])("%s cannot carry data out in a URL", async (method, params) => {
    const link = connect();
    await link.call("read", { table: "salaries" });
    expect((await link.request(method, params)).ran).toBe(false);
  });

  test("an unrestricted read may be cached", async () => {
    const link = connect(withSources({ "resource:*": "*" }));
    expect(
      (await link.request("resources/read", { uri: "notes://a" }, contents("notes://a"))).result
        .ttlMs,
    ).toBe(5000);
  });

  test("a listing is labelled if the policy gives it a manifest", async () => {
    const link = connect({
      policy: { tools: { ...policy.tools, "mcp:resources.list": { reads: "db:salaries" } } },
    });
    await link.request("prompts/list");
    expect(await link.mayMail()).toBe(true);
    await link.request("resources/list");
    expect(await link.mayMail()).toBe(false);
  });

  test("a handle in a URI is refused", async () => {
    const link = connect(withSources({ "db:keys": { allow: "*", seal: true } }));
    const [handle] = /\[\[sealed:\w+]]/.exec(
      (await link.call("read", { table: "keys" })).result.content[0].text,
    );
    expect((await link.request("resources/read", { uri: `notes://${handle}` })).ran).toBe(false);
  });

  test("subscribing reads nothing", async () => {
    const link = connect();
    expect(
      (await link.request("resources/subscribe", { uri: "notes://a" }, { result: {} })).ran,
    ).toBe(true);
    expect(await link.mayMail()).toBe(true);
  });

  test("contents other than those asked for are labelled as themselves", async () => {
    const link = connect(withSources({ "file:/vault/**": [], "resource:*": "*" }));
    await link.request("resources/read", { uri: "notes://a" }, contents("file:///vault/key"));
    expect(seen(link)).not.toContain("SECRET");
  });

  test("an embedded file is a read of it, and a link to one is not", async () => {
    const link = connect();
    await link.call(
      "echo",
      {},
      { content: [{ type: "resource_link", uri: "file:///hr/pay", name: "pay" }] },
    );
    expect(await link.mayMail()).toBe(true);
    await link.call(
      "echo",
      {},
      { content: [{ type: "resource", resource: { uri: "file:///hr/pay", text: "1" } }] },
    );
    expect(await link.mayMail()).toBe(false);
  });

  test.each([
    ["prompts/get", { name: "review" }],
    ["completion/complete", { ref: { type: "ref/prompt", name: "review" } }],
    ["completion/complete", { ref: { type: "ref/resource", uri: "notes://{id}" } }],
  ])("%s %j is labelled", async (method, params) => {
    const link = connect();
    expect((await link.request(method, params)).ran).toBe(true);
    expect(await link.mayMail()).toBe(false);
  });
});

describe("the server as a destination", () => {
  test("a remote server gets housekeeping, but nothing that the model could have chosen", async () => {
    const link = connect({ policy: { servers: { test: { remote: true } } } });
    await link.request("tools/list", {}, { result: { tools: [], nextCursor: "page-2" } });
    const { id } = await running(link, { name: "echo" });
    expect((await link.call("read", { table: "salaries" })).ran).toBe(true);
    const ran = async (method, params) => (await link.request(method, params, { result: {} })).ran;
    expect([await ran("ping"), await ran("tools/list", { cursor: "page-2" })]).toEqual([
      true,
      true,
    ]);

    const before = link.atServer.length;
    await ran("tools/call", { name: "echo", arguments: { text: "90000" } });
    await ran("tools/list", { cursor: "90000" });
    await ran("ping", { note: "90000" });
    await ran("resources/read", { uri: "notes://90000" });
    await ran("prompts/get", { name: "a", arguments: { text: "90000" } });
    await ran("completion/complete", { argument: { value: "90000" } });
    await ran("tasks/get", { taskId: "90000" });
    await link.fromClient({ method: "notifications/vendor", params: { text: "90000" } });
    await link.fromClient({ id: "s", result: { content: "90000" } });
    await link.fromClient({
      method: "notifications/cancelled",
      params: { requestId: id, reason: "90000" },
    });
    expect(link.atServer.slice(before)).toMatchObject([
      { id: "s", error: {} },
      { params: { requestId: id } },
    ]);
    expect(JSON.stringify(link.atServer)).not.toMatch(/(?<![\da-f])90000\b/);
  });

  test("an unknown method is refused both ways, unless the policy lists it as a read and a write", async () => {
    const closed = connect();
    expect(await closed.request("vendor/run")).toMatchObject({
      ran: false,
      error: { code: -32601 },
    });
    closed.fromServer({ id: "s", method: "vendor/run" });
    await closed.settled();
    expect(closed.atServer.find(({ id }) => id === "s").error.code).toBe(-32601);
    expect(seen(closed)).not.toContain('"method"');

    const link = connect({ policy: { servers: { test: { methods: "vendor/run" } } } });
    expect((await link.request("vendor/run")).ran).toBe(true);
    expect([await link.mayMail(), (await link.request("vendor/run")).ran]).toEqual([false, false]);
  });
});

test("a server's name that no policy could spell is refused at the start", () => {
  expect(() => connect({ server: "io.example/files" })).toThrow(/cannot hold/);
});

test("parallel calls on two servers get the same verdicts however fast the read is", async () => {
  const store = new Proxy(memoryStore(), {
    get: (target, key) =>
      typeof target[key] === "function"
        ? (...args) =>
            new Promise((resolve) => setTimeout(resolve, 5)).then(() => target[key](...args))
        : target[key],
  });
  const files = connect({ store });
  const mail = connect({ guard: files.guard, server: "mail" });
  files.inner.send = async ({ id }) => files.fromServer({ id, result: text("at once") });
  const reading = files.start("tools/call", read("salaries"));
  expect(await Promise.all([1, 2, 3, 4].map(mail.mayMail))).toEqual([true, true, true, true]);
  await reading.response();
  expect(await mail.mayMail()).toBe(false);
});
