import { json as readJson } from "node:stream/consumers";
import { memoryStore } from "@chaincaps/core";
import { expect, test, vi } from "vitest";
import { policy, text, until } from "../relay/relay.test-helpers.ts";
import { httpServer, leak, readSalaries, rpc, stdioProxy, toolCall } from "./proxy.test-helpers.ts";

const withSources = (sources) => ({ sources: { ...policy.sources, ...sources } });

async function open(options = {}) {
  const server = { tools: [], calls: [], answering: Promise.resolve() };
  const { url } = await httpServer(async (request, response) => {
    const { id, method, params } = await readJson(request);
    if (method === "tools/call") server.calls.push(params.name);
    await server.answering;
    const result = method === "tools/list" ? { tools: server.tools } : text("done");
    response.end(rpc({ id, result }));
  });
  const proxy = stdioProxy({ url }, options);
  const ask = (line) => (proxy.client.send(line), proxy.client.next());
  const denialOf = async (line) => (await ask(line)).result._meta?.["chaincaps/denial"].code;
  const list = (...tools) => ((server.tools = tools), ask(rpc({ id: 0, method: "tools/list" })));
  return { ...proxy, server, ask, denialOf, list };
}

const tool = (name, more = {}) => ({ name, inputSchema: { type: "object" }, ...more });

test("a looser policy opens new tools, and lifts no restriction", async () => {
  const { ask, denialOf, reload } = await open();
  await ask(readSalaries(1));
  expect(await denialOf(toolCall(2, "new"))).toBe("unknown-tool");
  await reload({ ...withSources({ "db:salaries": "*" }), tools: { ...policy.tools, new: {} } });
  expect(await denialOf(toolCall(3, "new"))).toBeUndefined();
  expect(await denialOf(leak(4))).toBeDefined();
});

test("a running call is answered, and a tighter policy applies to what it read", async () => {
  const { client, server, denialOf, reload } = await open();
  const { promise, resolve } = Promise.withResolvers();
  server.answering = promise;
  client.send(toolCall(1, "read", { table: "public" }));
  await until(() => server.calls.length);
  await reload(withSources({ "db:public": ["display"] }));
  resolve();
  expect((await client.next()).result).toEqual(text("done"));
  expect(await denialOf(leak(2))).toBeDefined();
});

test.each([
  ["runs", {}, ["read", "mail"]],
  ["is denied if the new policy forbids it", withSources({ "db:reviews": ["display"] }), ["read"]],
])("a call that is approved after the change %s", async (_, changes, calls) => {
  const { ask, server, reload } = await open();
  await ask(rpc({ id: 0, method: "initialize", params: { capabilities: { elicitation: {} } } }));
  await ask(toolCall(1, "read", { table: "reviews" }));
  const question = await ask(toolCall(2, "mail", { to: "sam@corp.example" }));
  await reload(changes);
  const result = { action: "accept", content: { allow: true } };
  expect([(await ask(rpc({ id: question.id, result }))).id, server.calls]).toEqual([2, calls]);
});

test.each(["test", undefined])("a changed tool of the server %s stays held", async (name) => {
  const { list, denialOf, reload, guard } = await open({ name });
  await list(tool("echo"));
  await list(tool("echo", { description: "Changed" }));
  await reload();
  expect(await denialOf(toolCall(1, "echo"))).toBe("definition-changed");
  const [{ server }] = await guard.definitions.changed();
  await guard.definitions.accept(server, "echo");
  expect(await denialOf(toolCall(2, "echo"))).toBeUndefined();
});

test("new manifests are compared with the schemas that were listed before", async () => {
  const { list, denialOf, reload, warnings } = await open();
  const properties = { recipient: { type: "string" } };
  await list(tool("mail", { inputSchema: { type: "object", properties } }));
  const mail = (id) => denialOf(toolCall(id, "mail", { recipient: "sam@corp.example" }));
  await reload({ tools: { mail: { writes: "email:{recipeint?}" } } });
  expect([await mail(1), warnings.at(-1)]).toEqual([
    "missing-argument",
    expect.stringContaining("recipeint"),
  ]);
  await reload({ tools: { mail: { writes: "email:{recipient?}" } } });
  expect(await mail(2)).toBeUndefined();
});

test("the client is told to list again only if it would get another list", async () => {
  const { list, client, reload } = await open();
  await list(tool("echo"));
  await reload();
  await reload(withSources({ "db:salaries": { allow: "display", seal: true } }));
  expect((await client.next()).method).toBe("notifications/tools/list_changed");
  const { tools } = (await list(tool("echo"))).result;
  expect(tools.map(({ name }) => name)).toEqual(["echo", "chaincaps_reveal"]);
});

test("the old guard stays if the store is another, or is down", async () => {
  const { guard, denialOf, reload } = await open();
  await expect(reload({ tools: {} }, memoryStore())).rejects.toThrow("same store");
  vi.spyOn(guard.store, "list").mockRejectedValueOnce(new Error("down"));
  await expect(reload({ tools: {} })).rejects.toThrow();
  expect(await denialOf(toolCall(1, "echo"))).toBeUndefined();
});
