import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { text as readText } from "node:stream/consumers";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import {
  httpProxy,
  httpServer,
  leak,
  readSalaries,
  rpc,
  toolCall,
} from "../proxy/proxy.test-helpers.ts";
import { stateless, text, until } from "../relay/relay.test-helpers.ts";

const json = { "content-type": "application/json" };
const events = { "content-type": "text/event-stream" };

/** A proxy in front of an HTTP server that records what it gets. */
async function open(options = {}, answer = undefined) {
  const received = [];
  const { url, close } = await httpServer(async (request, response) => {
    const body = await readText(request);
    received.push({ method: request.method, url: request.url, headers: request.headers, body });
    if (answer) answer(response, body && JSON.parse(body), request);
    else response.writeHead(200, json).end(rpc({ id: JSON.parse(body).id, result: text("done") }));
  });
  const proxy = await httpProxy({ url }, options);
  const runs = async (body, headers = {}) => {
    const before = received.length;
    await (await proxy.post(body, headers)).text();
    return received.length > before;
  };
  return { ...proxy, received, runs, closeServer: close };
}

describe("in front of an HTTP server", () => {
  test("headers, authorisation, the status and the bytes pass both ways", async () => {
    const answer = '{"id":1, "jsonrpc":"2.0","result":{"n":9007199254740993}}';
    const { post, received } = await open({}, (response) =>
      response.writeHead(200, { ...json, "mcp-session-id": "s", "x-trace": "t" }).end(answer),
    );
    const headers = {
      authorization: "Bearer a",
      "mcp-protocol-version": "2025-06-18",
      "x-team": "b",
    };
    const response = await post(toolCall(1, "echo"), headers);
    expect(received).toMatchObject([{ headers, body: toolCall(1, "echo") }]);
    expect([
      response.headers.get("mcp-session-id"),
      response.headers.get("x-trace"),
      await response.text(),
    ]).toEqual(["s", "t", answer]);
  });

  test("a challenge reaches the client, and an error page is labelled like any error", async () => {
    const { post, runs } = await open({}, (response) =>
      response.writeHead(401, { "www-authenticate": "Bearer" }).end("Ada, 90000"),
    );
    const response = await post(readSalaries(1));
    expect([
      response.status,
      response.headers.get("www-authenticate"),
      await response.text(),
    ]).toEqual([401, "Bearer", "Ada, 90000"]);
    expect(await runs(leak(2))).toBe(false);
  });

  test("a sealed call's HTTP error looks like any sealed result", async () => {
    const sources = { "db:salaries": { allow: "display", seal: true } };
    const { post } = await open({ policy: { sources } }, (response, { id }) =>
      response
        .writeHead(500)
        .end(id === 1 ? "SECRET" : rpc({ id, error: { code: 1, message: "SECRET" } })),
    );
    for (const response of [await post(readSalaries(1)), await post(readSalaries(2))]) {
      expect([response.status, await response.text()]).toEqual([
        200,
        expect.not.stringContaining("SECRET"),
      ]);
    }
  });

  test("a new token or session does not clean the budget", async () => {
    const { runs } = await open();
    await runs(readSalaries(1), { authorization: "Bearer a", "mcp-session-id": "a" });
    expect(await runs(leak(2), { authorization: "Bearer b", "mcp-session-id": "b" })).toBe(false);
  });

  test("the gateway's header selects the budget, and is required", async () => {
    const { runs, received } = await open({ listener: { conversationHeader: "X-Chat" } });
    await runs(readSalaries(1), { "x-chat": "a" });
    expect([
      await runs(leak(2), { "x-chat": "a" }),
      await runs(leak(3), { "x-chat": "b" }),
      await runs(leak(4)),
    ]).toEqual([false, true, false]);
    expect(received[0].headers).not.toHaveProperty("x-chat");
  });

  test("no content type, encoding or header lets a body pass unjudged", async () => {
    const { runs, post, received } = await open();
    expect(await runs(readSalaries(1), { "content-type": "Application/JSON; Charset=UTF-8" })).toBe(
      true,
    );
    const statuses = [];
    for (const [body, headers] of [
      [leak(2), { "content-type": "APPLICATION/JSON" }],
      [leak(2), { "content-type": "text/plain" }],
      [leak(2), { "content-type": "application/json; charset=utf-16" }],
      [gzipSync(leak(2)), { "content-encoding": "gzip" }],
      [toolCall(2, "echo"), { "mcp-name": "mail" }],
      [`[${leak(2)}]`, {}],
      [`[${toolCall(2, "echo")}]`, { "mcp-protocol-version": "2025-06-18" }],
      [leak(2).replace('"name"', '"name":"echo","name"'), {}],
    ]) {
      statuses.push((await post(body, headers)).status);
    }
    expect([statuses, received.length]).toEqual([[200, 415, 415, 415, 400, 200, 400, 400], 1]);
  });

  test("a batch is judged call by call", async () => {
    const { runs, post, received } = await open();
    await runs(readSalaries(1));
    const answers = await (await post(`[${leak(2)},${toolCall(3, "echo")}]`)).json();
    expect(answers).toMatchObject([
      { id: 2, result: { isError: true } },
      { id: 3, result: text("done") },
    ]);
    expect(received.map(({ body }) => body)).toEqual([readSalaries(1), toolCall(3, "echo")]);
  });

  test("Host and Origin must be loopback or allowed", async () => {
    const { url, received } = await open({ listener: { allowedHosts: ["Gateway.internal"] } });
    const status = async (headers) => {
      const request = httpRequest(url, { method: "POST", headers: { ...json, ...headers } }).end(
        toolCall(1, "echo"),
      );
      return (await once(request, "response"))[0].resume().statusCode;
    };
    for (const headers of [
      { host: "evil.example" },
      { host: "evil.example@localhost" },
      { origin: "http://localhost.evil.example" },
      { origin: "null" },
    ]) {
      expect(await status(headers)).toBe(403);
    }
    expect(received).toEqual([]);
    expect([
      await status({ origin: "http://localhost:5173" }),
      await status({ host: "gateway.internal:443" }),
    ]).toEqual([200, 200]);
  });

  test("an oversized body is refused", async () => {
    const { post, received } = await open({ messageBytes: 2000 });
    expect([
      (await post(toolCall(1, "echo", { text: "x".repeat(5000) }))).status,
      received,
    ]).toEqual([413, []]);
  });

  test("a result that comes on a resumed stream is labelled", async () => {
    const { post, url, runs, received } = await open({}, (response, message) =>
      response
        .writeHead(200, events)
        .end(
          message
            ? "id: 1\nretry: 10\ndata:\n\n"
            : `id: 2\ndata: ${rpc({ id: 1, result: text("late") })}\n\n`,
        ),
    );
    const session = { "mcp-session-id": "s" };
    expect(await (await post(readSalaries(1), session)).text()).toBe(
      "id: 1\nretry: 10\ndata: \n\n",
    );
    const resumed = await fetch(url, { headers: { ...session, "last-event-id": "1" } });
    expect(await resumed.text()).toMatch(/id: 2\ndata: .*late/);
    expect([received[1].headers["last-event-id"], await runs(leak(2))]).toEqual(["1", false]);
  });

  test("a client that leaves cancels the request at the server", async () => {
    let closed = false;
    const { post, received } = await open({}, (response) =>
      response.on("close", () => (closed = true)),
    );
    const abort = new AbortController();
    const leaving = post(toolCall(1, "echo", {}, { _meta: stateless() }), {}, abort.signal).catch(
      () => "left",
    );
    await until(() => received.length);
    abort.abort();
    expect([await leaving, await until(() => closed)]).toEqual(["left", true]);
  });

  test("approval is asked for on the call's own stream", async () => {
    const { post, runs, received } = await open({}, (response, { id }) =>
      response.writeHead(200, { ...json, "mcp-session-id": "s" }).end(rpc({ id, result: {} })),
    );
    const session = { "mcp-session-id": "s" };
    await runs(rpc({ id: 1, method: "initialize", params: { capabilities: { elicitation: {} } } }));
    await runs(toolCall(2, "read", { table: "reviews" }), session);
    const stream = (await post(toolCall(3, "mail", { to: "bo@corp.example" }), session)).body
      .pipeThrough(new TextDecoderStream())
      .getReader();
    const next = async () => JSON.parse(/data: (.*)/.exec((await stream.read()).value)[1]);
    const { id } = await next();
    expect(received).toHaveLength(2);
    expect(
      (await post(rpc({ id, result: { action: "accept", content: { allow: true } } }), session))
        .status,
    ).toBe(202);
    expect([await next(), received.length]).toEqual([{ jsonrpc: "2.0", id: 3, result: {} }, 3]);
  });

  test.each([
    [
      "breaks off",
      (response) => response.writeHead(200, events).end(": hello\n\n"),
      /without an answer/,
    ],
    ["drops the connection", (response) => response.destroy(), /ECONNRESET/],
    ["answers with a web page", (response) => response.end("<html>"), /not valid JSON/],
    [
      "redirects elsewhere",
      (response) => response.writeHead(307, { location: "http://localhost:1/" }).end(),
      /redirect/,
    ],
  ])("a server that %s leaves the client an error", async (_, answer, reason) => {
    const response = await (await open({}, answer)).post(toolCall(1, "echo"));
    expect([response.status, await response.text()]).toEqual([200, expect.stringMatching(reason)]);
  });

  test("a server that hangs leaves the client an error", async () => {
    const { post } = await open({ silenceSeconds: 0.05 }, () => undefined);
    expect(await (await post(toolCall(1, "echo"))).json()).toMatchObject({
      id: 1,
      error: { code: -32001 },
    });
  });
});
