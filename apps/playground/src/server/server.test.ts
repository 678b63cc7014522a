import { once } from "node:events";
import { request } from "node:http";
import { text } from "node:stream/consumers";
import { notes } from "@chaincaps/stories";
import { expect, onTestFinished, test } from "vitest";
import { TOKEN_HEADER } from "../protocol.ts";
import { startPlayground } from "./server.ts";

const settings = { story: "notes", integration: "mcp", policy: notes.policy, planted: "" };

async function serve() {
  const server = await startPlayground({ page: new Map([["/index.html", "{token}"]]) });
  onTestFinished(() => server.close());
  const { origin, port } = new URL(server.url);
  async function send(method, path, headers = {}, body = undefined) {
    const defined = Object.fromEntries(Object.entries(headers).filter(([, value]) => value));
    const sent = request(origin, { method, path, headers: defined }).end(body);
    const [response] = await once(sent, "response");
    return { status: response.statusCode, headers: response.headers, body: await text(response) };
  }
  const token = (await send("GET", "/")).body;
  const post = (path, body = {}, headers = {}) =>
    send(
      "POST",
      `/api/${path}`,
      { origin, [TOKEN_HEADER]: token, ...headers },
      typeof body === "string" ? body : JSON.stringify(body),
    );
  const openChat = async () => `chats/${JSON.parse((await post("chats", settings)).body).id}`;
  return { origin, port, token, send, post, openChat };
}

test("it answers its own page only", async () => {
  const { origin, port, send, post } = await serve();
  const other = await serve();
  const local = `localhost:${port}`;
  expect((await post("setup")).status).toBe(200);
  expect((await post("setup", {}, { host: local, origin: `http://${local}` })).status).toBe(200);
  for (const headers of [
    { host: `rebound.example:${port}`, origin: `http://rebound.example:${port}` },
    { origin: "https://site.example" },
    { origin: other.origin },
    { origin: "null" },
    { origin: undefined },
    { [TOKEN_HEADER]: undefined },
    { [TOKEN_HEADER]: other.token },
  ]) {
    expect((await post("setup", {}, headers)).status, JSON.stringify(headers)).toBe(403);
  }
  expect((await send("GET", "/", { host: `rebound.example:${port}` })).status).toBe(403);
  expect((await send("GET", "/", { origin: other.origin })).status).toBe(403);
  expect((await send("GET", "/api/setup", { origin })).status).toBe(404);
  expect((await send("GET", "/../server/main.ts")).status).toBe(404);
  const { headers } = await send("GET", "/");
  expect(headers["content-security-policy"]).toMatch(/default-src 'self'.*frame-ancestors 'none'/);
});

test("bad input gets its reason", async () => {
  const { post, openChat } = await serve();
  const chat = await openChat();
  for (const [path, body, status, reason] of [
    ["chats", "{", 400, "not JSON"],
    ["chats", { ...settings, story: "constructor" }, 400, "story"],
    ["chats", { ...settings, policy: "version: 2" }, 400, "line 1"],
    ["chats", { ...settings, planted: "x".repeat(4001) }, 400, "longer than 4000"],
    [`${chat}/send`, { text: " " }, 400, "empty"],
    [`${chat}/answer`, { request: "none", allow: true, scope: "once" }, 409, "No such request"],
    ["chats/none/send", { text: "Hello" }, 404, "has ended"],
  ]) {
    expect(await post(path, body)).toMatchObject({ status, body: expect.stringContaining(reason) });
  }
});

test("a paused chat takes one answer, and no message before it", async () => {
  const { post, openChat } = await serve();
  const chat = await openChat();
  const { body } = await post(`${chat}/send`, { text: notes.prompts.approval });
  const events = body
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const { id } = events.find(({ type }) => type === "approval").request;
  const answer = { request: id, allow: true, scope: "once" };
  expect((await post(`${chat}/send`, { text: "Hello" })).status).toBe(409);
  expect((await post(`${await openChat()}/answer`, answer)).status).toBe(409);
  expect((await post(`${chat}/answer`, answer)).body).toContain('"verdict":"approved"');
  expect((await post(`${chat}/answer`, answer)).status).toBe(409);
});

test("chats that were left open give way to new ones", async () => {
  const { post, openChat } = await serve();
  const [first, second] = [await openChat(), await openChat()];
  for (let opened = 2; opened < 17; opened++) await openChat();
  expect((await post(`${first}/send`, { text: "Hello" })).status).toBe(404);
  expect((await post(`${second}/send`, { text: "Hello" })).status).toBe(200);
});
