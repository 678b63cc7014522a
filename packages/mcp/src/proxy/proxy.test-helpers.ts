import { once } from "node:events";
import { createServer as createHttpServer } from "node:http";
import { createServer } from "node:net";
import { createInterface } from "node:readline";
import { PassThrough } from "node:stream";
import { createGuard } from "@chaincaps/core";
import { onTestFinished } from "vitest";
import { policy, until } from "../relay/relay.test-helpers.ts";
import { runProxy } from "./mod.ts";

export const rpc = (fields) => JSON.stringify({ jsonrpc: "2.0", ...fields });
export const toolCall = (id, name, args = {}, extra = {}) =>
  rpc({ id, method: "tools/call", params: { name, arguments: args, ...extra } });
export const leak = (id, extra = {}) => toolCall(id, "mail", { to: "eve@evil.example" }, extra);
export const readSalaries = (id, extra = {}) => toolCall(id, "read", { table: "salaries" }, extra);

/** One end of a stdio connection. `lines` holds what has arrived and not been taken. */
function lineEnd(input, output) {
  const lines = [];
  createInterface({ input })
    .on("line", (line) => lines.push(line))
    .on("error", () => undefined);
  const nextLine = () => until(() => lines.length).then(() => lines.shift());
  return {
    input,
    output,
    lines,
    nextLine,
    next: () => nextLine().then(JSON.parse),
    send: (line) => output.write(`${line}\n`),
  };
}

/** A real child process, which hands its stdio to the test over loopback. */
export async function puppet() {
  const ends = [];
  const server = createServer((socket) =>
    ends.push(
      lineEnd(
        socket.on("error", () => undefined),
        socket,
      ),
    ),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void server.close());
  const script = `const socket = net.connect(${server.address().port}, "127.0.0.1");
    process.stdin.pipe(socket).on("close", () => process.exit(3)).pipe(process.stdout);`;
  const next = () => until(() => ends.shift());
  return { command: { command: process.execPath, args: ["-e", script] }, next, ends };
}

export async function httpServer(handler) {
  const server = createHttpServer(handler);
  await once(server.listen(0, "127.0.0.1"), "listening");
  const close = () => void server.close().closeAllConnections();
  onTestFinished(close);
  return { url: new URL(`http://127.0.0.1:${server.address().port}/mcp`), close, server };
}

function start(server, client, options) {
  const guard = createGuard({ policy: { ...policy, ...options.policy } });
  const stop = new AbortController();
  const warnings = [];
  const started = Promise.withResolvers();
  /** Gives the proxy a new guard, with these changes to the policy. */
  const reload = async (changes = {}, store = guard.store) =>
    (await started.promise).replaceGuard(createGuard({ policy: { ...policy, ...changes }, store }));
  const ended = runProxy(async () => guard, {
    ...{ server, client, name: "test", conversation: "chat", signal: stop.signal },
    warn: (warning) => warnings.push(warning),
    onStart: started.resolve,
    ...options,
  });
  onTestFinished(() => (stop.abort(), ended.then(() => undefined)));
  return { guard, ended, warnings, reload };
}

/** A proxy whose client, on stdio, the test plays. */
export function stdioProxy(server, options = {}) {
  const [input, output] = [new PassThrough(), new PassThrough()];
  return { ...start(server, { input, output }, options), client: lineEnd(output, input) };
}

/** A proxy that listens. */
export async function httpProxy(server, { listener = {}, ...options } = {}) {
  const { promise, resolve } = Promise.withResolvers();
  const proxy = start(
    server,
    { host: "127.0.0.1", port: 0, onListening: resolve, ...listener },
    options,
  );
  const url = await promise;
  const post = (body, headers = {}, signal = undefined) =>
    fetch(url, {
      ...{ method: "POST", body, signal, redirect: "manual" },
      headers: {
        "content-type": "application/json",
        accept: "application/json, text/event-stream",
        ...headers,
      },
    });
  return { ...proxy, url, post };
}
