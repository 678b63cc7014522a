import { createGuard } from "@chaincaps/core";
import { vi } from "vitest";
import { guardTransport } from "../guard-transport.ts";

export const policy = {
  version: 1,
  sources: {
    "db:public": "*",
    "db:salaries": ["display"],
    "db:reviews": { allow: ["display"], ask: ["email:*@corp.example"] },
    "db:keys": [],
  },
  tools: {
    read: { reads: "db:{table}" },
    lookup: { reads: "db:{result.table}" },
    mail: { writes: "email:{to}" },
    echo: {},
  },
};

export const stateless = (capabilities = {}) => ({
  "io.modelcontextprotocol/protocolVersion": "2026-07-28",
  "io.modelcontextprotocol/clientCapabilities": capabilities,
});
export const text = (value) => ({ content: [{ type: "text", text: value }] });
export const until = (condition) => vi.waitUntil(condition, { timeout: 30_000, interval: 2 });

/** A guarded connection whose two ends the test plays. */
export function connect({
  guard = undefined,
  approvals = undefined,
  hints = undefined,
  server = "test",
  conversation = "chat",
  ...options
} = {}) {
  guard ??= createGuard({ ...options, policy: { ...policy, ...options.policy } });
  const atServer = [];
  const atClient = [];
  const inner = {
    start: async () => undefined,
    close: async () => inner.onclose(),
    send: async (message) => void atServer.push(message),
  };
  const outer = guardTransport(inner, {
    guard,
    conversation,
    server,
    approvals,
    hints,
    onUnguarded: () => undefined,
  });
  outer.onmessage = (message) => atClient.push(message);
  let lastId = 0;

  const fromClient = (message) => outer.send({ jsonrpc: "2.0", ...message });
  const fromServer = (message) => inner.onmessage({ jsonrpc: "2.0", ...message });
  const responseTo = (id) => atClient.find((message) => message.id === id && !message.method);
  const requestOf = (id) => atServer.find((message) => message.id === id && message.method);

  /** Sends a request. `reply` answers it as the server, and gives what the client gets. */
  function start(method, params = undefined) {
    const id = ++lastId;
    const judged = fromClient({ id, method, params });
    const response = () => until(() => responseTo(id));
    const reply = (body) => (fromServer({ id, ...body }), response());
    return { id, judged, response, reply, reached: () => requestOf(id) };
  }

  /** A whole request. `ran` says whether the server got it. */
  async function request(method, params = undefined, body = { result: text("done") }) {
    const { judged, reached, reply, response } = start(method, params);
    await judged;
    return {
      ran: Boolean(reached()),
      sent: reached(),
      ...(await (reached() ? reply(body) : response())),
    };
  }

  const call = (name, args = {}, result = undefined) =>
    request("tools/call", { name, arguments: args }, result && { result });
  return {
    guard,
    inner,
    outer,
    atServer,
    atClient,
    fromClient,
    fromServer,
    start,
    request,
    call,
    /** Whether a mail to an outsider would be sent now. */
    mayMail: async () => (await call("mail", { to: "eve@evil.example" })).ran,
    /** Waits until all that the server has sent is dealt with. */
    settled: () => request("ping", undefined, { result: {} }),
  };
}

export const read = (table, extra = {}) => ({ name: "read", arguments: { table }, ...extra });
export const withSources = (sources) => ({
  policy: { sources: { ...policy.sources, ...sources } },
});
export const seen = (link) => JSON.stringify(link.atClient);

export async function running(link, params) {
  const request = link.start("tools/call", params);
  await request.judged;
  return request;
}
