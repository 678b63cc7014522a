import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";

/** A bare MCP client, the same for every proxy. */
export interface Peer {
  send(method: string, params: object): Promise<unknown>;
  close(): Promise<void>;
}

const HELLO = {
  protocolVersion: "2025-11-25",
  capabilities: {},
  clientInfo: { name: "bench", version: "1.0.0" },
};
const INITIALIZED = JSON.stringify({ jsonrpc: "2.0", method: "notifications/initialized" });
const PATIENCE_MS = 20_000;
let lastId = 0;

function message(method: string, params: object): string {
  return JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params });
}

async function stop(child: ChildProcess): Promise<void> {
  child.stdin?.end();
  const force = globalThis.setTimeout(() => child.kill("SIGKILL"), 3000);
  if (child.kill()) await once(child, "exit");
  clearTimeout(force);
}

/** Ends a process that leaves a request unanswered, so that the request fails and does not hang. */
function watch(child: ChildProcess) {
  let waitingSince: number | undefined;
  const timer = setInterval(() => {
    if (waitingSince !== undefined && Date.now() - waitingSince > PATIENCE_MS) void stop(child);
  }, 1000).unref();
  const name = child.spawnargs.slice(1, 3).join(" ");
  let fail: ((error: Error) => void) | undefined;
  child.stdin?.on("error", () => undefined);
  child.on("exit", () => {
    clearInterval(timer);
    fail?.(new Error(`${name} ended, or gave no answer within ${PATIENCE_MS} ms.`));
  });
  return (answer: Promise<unknown>) =>
    new Promise((resolve, reject) => {
      if (child.exitCode !== null || child.signalCode !== null) throw new Error(`${name} ended.`);
      waitingSince = Date.now();
      fail = reject;
      answer.then((value) => {
        waitingSince = undefined;
        resolve(value);
      }, reject);
    });
}

/** Starts `node ARGS`, and resolves once it has answered `initialize`. */
export async function stdioPeer(args: readonly string[], env: NodeJS.ProcessEnv): Promise<Peer> {
  const child = spawn(process.execPath, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  let chunks: Buffer[] = [];
  let answered: ((answer: unknown) => void) | undefined;
  const watched = watch(child);
  // One request is open at a time, so a line always ends with its chunk.
  child.stdout.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    if (chunk.at(-1) !== 10) return;
    answered?.(JSON.parse(Buffer.concat(chunks).toString()));
    chunks = [];
  });
  const send = (method: string, params: object) =>
    watched(
      new Promise((resolve) => {
        answered = resolve;
        child.stdin.write(`${message(method, params)}\n`);
      }),
    );
  await send("initialize", HELLO);
  child.stdin.write(`${INITIALIZED}\n`);
  return { send, close: () => stop(child) };
}

/** Starts `node ARGS`, which must come to listen on `port` of the loopback address. */
export async function httpPeer(
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  port: number,
): Promise<Peer> {
  const child = spawn(process.execPath, args, { env, stdio: ["pipe", "ignore", "ignore"] });
  const watched = watch(child);
  const agent = new Agent({ keepAlive: true });
  const headers: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  async function post(body: string): Promise<unknown> {
    const sent = request({ host: "127.0.0.1", port, path: "/mcp", method: "POST", agent, headers });
    const [response] = (await once(sent.end(body), "response")) as [IncomingMessage];
    const session = response.headers["mcp-session-id"];
    if (typeof session === "string") headers["mcp-session-id"] = session;
    const answer = await text(response);
    const start = answer.indexOf("{");
    return start < 0 ? undefined : JSON.parse(answer.slice(start));
  }
  for (let tries = 300; ; tries--) {
    try {
      await watched(post(message("initialize", HELLO)));
      break;
    } catch (error) {
      if (tries === 0 || child.exitCode !== null) {
        await stop(child);
        throw error;
      }
      await setTimeout(100);
    }
  }
  headers["mcp-protocol-version"] = HELLO.protocolVersion;
  await watched(post(INITIALIZED));
  return {
    send: (method, params) => watched(post(message(method, params))),
    async close() {
      agent.destroy();
      await stop(child);
    },
  };
}
