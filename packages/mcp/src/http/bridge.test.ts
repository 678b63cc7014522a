import { json as readJson } from "node:stream/consumers";
import { expect, test } from "vitest";
import {
  httpServer,
  leak,
  readSalaries,
  rpc,
  stdioProxy,
  toolCall,
} from "../proxy/proxy.test-helpers.ts";
import { stateless, text, until } from "../relay/relay.test-helpers.ts";

const events = { "content-type": "text/event-stream" };

/** A stdio client of a server with sessions. `special` may take a request over. */
async function open(special = () => false) {
  const received = [];
  const state = { session: 0 };
  const server = await httpServer(async (request, response) => {
    const message = request.method === "POST" ? await readJson(request) : {};
    const seen = { verb: request.method, headers: request.headers, path: request.url, ...message };
    received.push(seen);
    if (special(seen, response)) return;
    if (message.method === "initialize") response.setHeader("mcp-session-id", ++state.session);
    else if (state.session && request.headers["mcp-session-id"] !== String(state.session))
      return response.writeHead(404).end();
    if (message.id === undefined)
      return response.writeHead(request.method === "GET" ? 405 : 202).end();
    const result =
      message.method === "initialize" ? { protocolVersion: "2025-06-18" } : text("done");
    response.writeHead(200, events).end(`data: ${rpc({ id: message.id, result })}\n\n`);
  });
  const proxy = stdioProxy({ url: server.url, headers: { authorization: "Bearer a" } });
  const ask = (line) => (proxy.client.send(line), proxy.client.next());
  const greet = () =>
    ask(`${rpc({ id: 0, method: "initialize" })}\n${rpc({ method: "notifications/initialized" })}`);
  return { ...proxy, received, state, server, ask, greet };
}

test("it keeps the session and the revision, guards calls, and ends the session", async () => {
  const { ask, greet, received, client, ended } = await open();
  await greet();
  await ask(readSalaries(1));
  expect((await ask(leak(2))).result.isError).toBe(true);
  client.output.end();
  await ended;
  const requests = received.filter(({ verb }) => verb !== "GET");
  expect(requests.map(({ verb, method }) => method ?? verb)).toEqual([
    "initialize",
    "notifications/initialized",
    "tools/call",
    "DELETE",
  ]);
  expect(requests[2].headers).toMatchObject({
    authorization: "Bearer a",
    "mcp-session-id": "1",
    "mcp-protocol-version": "2025-06-18",
  });
});

test("a session that the server has lost is started anew, with the same budget", async () => {
  const { ask, greet, state } = await open();
  await greet();
  await ask(readSalaries(1));
  state.session++;
  expect((await ask(toolCall(2, "echo"))).result).toEqual(text("done"));
  expect((await ask(leak(3))).result.isError).toBe(true);
});

test("it listens for notifications, and resumes a stream that broke off", async () => {
  const { ask, greet, client } = await open(({ verb, method, headers }, response) => {
    if (method === "tools/call")
      return response.writeHead(200, events).end("id: e1\nretry: 1\ndata:\n\n");
    if (verb !== "GET") return false;
    const late = headers["last-event-id"] === "e1" && rpc({ id: 1, result: text("late") });
    response
      .writeHead(200, events)
      .write(`data: ${late || rpc({ method: "notifications/tools/list_changed" })}\n\n`);
    return true;
  });
  await greet();
  expect((await client.next()).method).toBe("notifications/tools/list_changed");
  expect((await ask(toolCall(1, "echo"))).result).toEqual(text("late"));
});

test("without a handshake it mirrors the body in headers, and cancels by closing the stream", async () => {
  let closed = false;
  const inputSchema = { properties: { region: { type: "string", "x-mcp-header": "Region" } } };
  const { ask, client, received } = await open(({ id, method }, response) =>
    method === "tools/list"
      ? response.end(rpc({ id, result: { tools: [{ name: "echo", inputSchema }] } }))
      : response.on("close", () => (closed = true)),
  );
  await ask(rpc({ id: 1, method: "tools/list", params: { _meta: stateless() } }));
  client.send(toolCall(2, "echo", { region: "é" }, { _meta: stateless() }));
  expect((await until(() => received[1])).headers).toMatchObject({
    "mcp-protocol-version": "2026-07-28",
    "mcp-method": "tools/call",
    "mcp-name": "echo",
    "mcp-param-region": "=?base64?w6k=?=",
  });
  client.send(rpc({ method: "notifications/cancelled", params: { requestId: 2 } }));
  expect([await until(() => closed), received.length]).toEqual([true, 2]);
});

test("a redirect within the origin is followed", async () => {
  const { ask } = await open(
    ({ path }, response) => path === "/mcp" && response.writeHead(307, { location: "/mcp/" }).end(),
  );
  expect((await ask(toolCall(1, "echo"))).result).toEqual(text("done"));
});

test("HTTP errors, and a server that is gone, become errors of the request", async () => {
  const error = { code: -32000, message: "Bad request" };
  const { ask, server } = await open(({ id }, response) =>
    response.writeHead(id === 1 ? 401 : 400).end(id === 1 ? "No" : rpc({ id: null, error })),
  );
  expect((await ask(toolCall(1, "echo"))).error.message).toMatch(
    /status 401.*needs valid credentials/,
  );
  expect(await ask(toolCall(2, "echo"))).toMatchObject({ id: 2, error });
  server.close();
  expect((await ask(toolCall(3, "echo"))).error.message).toMatch(/connection to the server failed/);
});
