import { json as readJson } from "node:stream/consumers";
import { expect, test, vi } from "vitest";
import { httpProxy, httpServer, rpc, stdioProxy, toolCall } from "../proxy/proxy.test-helpers.ts";
import { text, until } from "../relay/relay.test-helpers.ts";

/** A server that takes only the token "good". */
async function picky() {
  const tokens = [];
  const { url } = await httpServer(async (request, response) => {
    const { id } = await readJson(request);
    tokens.push(request.headers.authorization);
    if (tokens.at(-1) === "Bearer good") return response.end(rpc({ id, result: text("done") }));
    const challenge = { "www-authenticate": `Bearer resource_metadata="${url.origin}/about"` };
    response.writeHead(401, challenge).end(rpc({ id, error: { code: 1, message: "No" } }));
  });
  return { url, tokens, advice: () => "Sign in." };
}

test.each([
  ["good", ["Bearer old", "Bearer good"], "done"],
  ["bad", ["Bearer old", "Bearer bad"], "401. Sign in."],
  ["old", ["Bearer old"], "401. Sign in."],
])("a refused token is replaced at most once: by %s", async (next, sent, outcome) => {
  const { tokens, ...address } = await picky();
  const { client } = stdioProxy({ ...address, token: async (refused) => (refused ? next : "old") });
  client.send(toolCall(1, "echo"));
  expect([await client.nextLine(), tokens]).toEqual([expect.stringContaining(outcome), sent]);
});

test("a call that is cancelled while it waits for a token never runs", async () => {
  const { tokens, ...address } = await picky();
  const { promise, resolve } = Promise.withResolvers();
  const token = vi.fn(() => promise);
  const { client } = stdioProxy({ ...address, token });
  client.send(toolCall(1, "echo"));
  await until(() => token.mock.calls.length === 1);
  client.send(rpc({ method: "notifications/cancelled", params: { requestId: 1 } }));
  client.send(toolCall(2, "echo"));
  await until(() => token.mock.calls.length === 2);
  resolve("good");
  expect([(await client.next()).id, tokens.length]).toEqual([2, 1]);
});

test("behind a listener, a client's own token and its 401 pass; one without is told what to do", async () => {
  const { tokens, ...address } = await picky();
  const token = vi.fn(async () => undefined);
  const { post } = await httpProxy({ ...address, token });
  const without = await post(toolCall(1, "echo"));
  expect([without.status, (await without.json()).error.message]).toEqual([
    200,
    "The server answered with HTTP status 401. Sign in.",
  ]);
  token.mockResolvedValue("good");
  expect((await post(toolCall(2, "echo"), { authorization: "Bearer own" })).status).toBe(401);
  expect((await (await post(toolCall(3, "echo"))).json()).result).toEqual(text("done"));
  expect(tokens).toEqual([undefined, "Bearer own", "Bearer good"]);
});

test("behind a listener, a refusal that quotes our token does not reach the client", async () => {
  const { url } = await httpServer(({ headers }, response) =>
    response.writeHead(401).end(`Invalid: ${headers.authorization}`),
  );
  const { post } = await httpProxy({ url, token: async () => "SECRET", advice: () => "Sign in." });
  expect(await (await post(toolCall(1, "echo"))).text()).toMatch(/^(?!.*SECRET).*Sign in/s);
});
