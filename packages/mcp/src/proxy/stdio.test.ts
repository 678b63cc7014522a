import { setImmediate as tick } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { text, until } from "../relay/relay.test-helpers.ts";
import { leak, puppet, readSalaries, rpc, stdioProxy, toolCall } from "./proxy.test-helpers.ts";

async function open(options = {}) {
  const child = await puppet();
  const proxy = stdioProxy(child.command, options);
  const { client } = proxy;
  const server = await child.next();
  /** Sends a call, answers it if it arrives, and says whether it did. */
  async function runs(line) {
    client.send(line);
    await until(() => server.lines.length || client.lines.length);
    const ran = server.lines.length > 0;
    if (ran) server.send(rpc({ id: (await server.next()).id, result: text("done") }));
    await client.next();
    return ran;
  }
  return { ...proxy, server, runs };
}

describe("passes to the byte", () => {
  const request = (method, params) =>
    `{ "id":9007199254740993, "jsonrpc":"2.0","method":"${method}","params":${params},"x":1}`;
  const response = (body) => `{${body}, "jsonrpc":"2.0", "id":9007199254740993}`;

  test.each([
    [
      "the client's capabilities",
      request(
        "initialize",
        '{"protocolVersion":"2024-11-05","capabilities":{"roots":{},"sampling":{},"vendor":{"a":1.0}}}',
      ),
      response(
        '"result":{"protocolVersion":"2024-11-05","capabilities":{"vendor":{}},"instructions":"\\u00e9"}',
      ),
    ],
    [
      "cursors and unknown fields of tools",
      request("tools/list", '{"cursor":"eyJwIjoyfQ=="}'),
      response(
        '"result":{"tools":[{"name":"echo","inputSchema":{"type":"object"},"annotations":{"vendor/x":[1e3]},"future":true}],"nextCursor":"3"}',
      ),
    ],
    [
      "structured content and large integers",
      request(
        "tools/call",
        '{"name":"echo","arguments":{"n":9007199254740993},"_meta":{"vendor":"é"}}',
      ),
      response(
        '"result":{"content":[{"type":"future","n":18446744073709551615}],"structuredContent":{"2":1,"1":-0.0}}',
      ),
    ],
    [
      "errors",
      request("tools/call", '{"name":"echo"}'),
      response('"error":{"code":-1,"message":"As it was.","data":[null]}'),
    ],
  ])("%s", async (_, sent, answer) => {
    const { client, server } = await open();
    client.send(sent);
    expect(await server.nextLine()).toBe(sent);
    server.send(answer);
    expect(await client.nextLine()).toBe(answer);
  });

  test("notifications, in order, and a cancellation", async () => {
    const { client, server } = await open();
    const upward = ["initialized", "roots/list_changed", "vendor"].map((name) =>
      rpc({ method: `notifications/${name}` }),
    );
    upward.push(toolCall(1, "echo", {}, { _meta: { progressToken: 0 } }));
    client.send(upward.join("\n"));
    const downward = [
      "tools/list_changed",
      "progress",
      "prompts/list_changed",
      "message",
      "resources/list_changed",
      "resources/updated",
      "vendor",
    ].map((name) => rpc({ method: `notifications/${name}`, params: { progressToken: 0 } }));
    await until(() => server.lines.length === upward.length);
    server.send(downward.join("\n"));
    await until(() => client.lines.length === downward.length);
    expect([server.lines.splice(0), client.lines]).toEqual([upward, downward]);

    const cancellation = rpc({
      method: "notifications/cancelled",
      params: { requestId: 1, reason: "Enough." },
    });
    client.send(cancellation);
    expect(await server.nextLine()).toBe(cancellation);
  });

  test("characters that arrive a byte at a time, and five megabytes", async () => {
    const { client, server } = await open();
    const sent = toolCall(1, "echo", { text: "é日本語😀" });
    for (const byte of Buffer.from(`${sent}\n`)) await tick(client.output.write(Buffer.of(byte)));
    expect(await server.nextLine()).toBe(sent);
    const answer = rpc({ id: 1, result: text("日😀".repeat(750_000)) });
    server.send(answer);
    expect((await client.nextLine()) === answer).toBe(true);
  });
});

test("each message of a batch is judged, and the answers return together", async () => {
  const { client, server, runs } = await open();
  await runs(readSalaries(1));
  client.send(
    `[${leak(2)},${toolCall(3, "echo")},${rpc({ method: "notifications/initialized" })}]`,
  );
  await until(() => server.lines.length === 2);
  expect(server.lines[0]).toBe(toolCall(3, "echo"));
  server.send(`[${rpc({ id: 3, result: text("echoed") })}]`);
  expect(await client.next()).toMatchObject([
    { id: 2, result: { isError: true } },
    { id: 3, result: text("echoed") },
  ]);
  expect(server.lines.join()).not.toContain("evil");
});

test("a client's bad message gets an error, reaches no server, and harms no other", async () => {
  const { client, server, runs } = await open({ messageBytes: 10_000 });
  for (const [line, id, code] of [
    ["hello", null, -32700],
    [leak(1).replace('"name"', '"name":"echo","name"'), 1, -32600],
    [toolCall(2, "echo", { text: "x".repeat(100_000) }), 2, -32600],
    [toolCall(3, "echo", { a: "A" }).replace('"A"', "[".repeat(300) + "]".repeat(300)), 3, -32600],
  ]) {
    client.send(line);
    expect(await client.next()).toMatchObject({ id, error: { code } });
  }
  expect([server.lines.length, await runs(toolCall(4, "echo"))]).toEqual([0, true]);
});

test("a server's bad answer becomes an error, and its banner is kept off the protocol", async () => {
  const { client, server, warnings } = await open({ messageBytes: 10_000 });
  server.send("Listening, with the key SECRET");
  for (const answer of [
    rpc({ id: 1, result: text("SECRET".repeat(10_000)) }),
    '{"result":{"a":"SECRET","a":2},"jsonrpc":"2.0","id":2}',
    JSON.stringify({ result: text("SECRET".repeat(10_000)), id: 3, more: {} }),
  ].entries()) {
    client.send(toolCall(answer[0] + 1, "echo"));
    await server.next();
    server.send(answer[1]);
    expect(await client.next()).toEqual({
      jsonrpc: "2.0",
      id: answer[0] + 1,
      error: { code: -32603, message: expect.not.stringContaining("SECRET") },
    });
  }
  expect([warnings.length, warnings.join().includes("SECRET")]).toEqual([4, false]);
});

test("a server that dies leaves the client an error", async () => {
  const { client, server, ended } = await open();
  client.send(toolCall(1, "echo"));
  await server.next();
  server.output.destroy();
  expect(await client.next()).toMatchObject({
    id: 1,
    error: { message: "The server exited with code 3." },
  });
  expect(await ended).toEqual({ failure: "the server exited with code 3." });
});

test("a server that hangs leaves the client an error, and is told to stop", async () => {
  const { client, server } = await open({ silenceSeconds: 0.05 });
  client.send(toolCall(1, "echo"));
  expect(await client.next()).toMatchObject({ id: 1, error: { code: -32001 } });
  await server.next();
  expect(await server.next()).toMatchObject({
    method: "notifications/cancelled",
    params: { requestId: 1 },
  });
});

test("a client that does not read slows the server down, and loses nothing", async () => {
  const { client, server } = await open();
  const line = rpc({ method: "notifications/message", params: { data: "x".repeat(1e6) } });
  client.input.pause();
  let sent = 0;
  const sendMore = () => void (sent++ < 80 && server.output.write(`${line}\n`, sendMore));
  sendMore();
  let [seen, quiet] = [0, 0];
  await until(
    () => ((quiet = seen === sent ? quiet + 1 : 0), (seen = sent), sent > 8 && quiet > 100),
  );
  expect(sent).toBeLessThan(60);
  client.input.resume();
  await until(() => client.lines.length === 80);
});

describe("conversation ids from the host", () => {
  const hints = [
    (id) => ({ "vscode.conversationId": id }),
    (id) => ({ "openai/session": id }),
    (id) => ({ threadId: id }),
    (id) => ({ threadId: crypto.randomUUID(), "x-codex-turn-metadata": { session_id: id } }),
  ];

  test("are ignored by default", async () => {
    const { runs } = await open();
    await runs(readSalaries(1, { _meta: hints[0]("a") }));
    expect(await runs(leak(2, { _meta: hints[0]("b") }))).toBe(false);
  });

  test("once they split the budget, a call without one is refused", async () => {
    vi.stubEnv("CLAUDE_CODE_SESSION_ID", "");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { runs, guard } = await open({ splitConversations: true });
    expect(await runs(leak(1))).toBe(false);
    vi.stubEnv("CLAUDE_CODE_SESSION_ID", "a");
    expect([await runs(readSalaries(2)), await guard.conversations()]).toEqual([true, ["chat/a"]]);
  });

  test.each(hints)("split the budget on request: %#", async (hint) => {
    const { runs } = await open({ splitConversations: true });
    await runs(readSalaries(1, { _meta: hint("a") }));
    const verdicts = [
      await runs(leak(2, { _meta: hint("a") })),
      await runs(leak(3, { _meta: hint("b") })),
    ];
    expect([...verdicts, await runs(rpc({ id: 4, method: "tools/list" }))]).toEqual([
      false,
      true,
      true,
    ]);
  });
});
