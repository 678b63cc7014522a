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
let lastId = 0;

function message(method: string, params: object): string {
  return JSON.stringify({ jsonrpc: "2.0", id: ++lastId, method, params });
}

async function stop(child: ChildProcess): Promise<void> {
  child.stdin?.end();
  if (child.kill()) await once(child, "exit");
}

/** Starts `node ARGS`, and resolves once it has answered `initialize`. */
export async function stdioPeer(args: readonly string[], env: NodeJS.ProcessEnv): Promise<Peer> {
  const child = spawn(process.execPath, args, { env, stdio: ["pipe", "pipe", "inherit"] });
  let chunks: Buffer[] = [];
  let waiting: { resolve(answer: unknown): void; reject(error: Error): void } | undefined;
  child.on("exit", () => waiting?.reject(new Error(`${args.join(" ")} ended early.`)));
  // One request is open at a time, so a line always ends with its chunk.
  child.stdout.on("data", (chunk: Buffer) => {
    chunks.push(chunk);
    if (chunk.at(-1) !== 10) return;
    waiting?.resolve(JSON.parse(Buffer.concat(chunks).toString()));
    chunks = [];
  });
  const send = (method: string, params: object) =>
    new Promise((resolve, reject) => {
      waiting = { resolve, reject };
      child.stdin.write(`${message(method, params)}\n`);
    });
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
      await post(message("initialize", HELLO));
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
  await post(INITIALIZED);
  return {
    send: (method, params) => post(message(method, params)),
    async close() {
      agent.destroy();
      await stop(child);
    },
  };
}
