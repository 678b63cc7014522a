import type { ProxyContext } from "../proxy/context.ts";
import type { ServerCommand } from "../proxy/server-process.ts";
import { limits } from "../wire/limits.ts";
import {
  at,
  errorCodes,
  isObject,
  isRequest,
  type Message,
  statelessRevision,
} from "../wire/packet.ts";
import type { Exchange } from "./exchange.ts";
import { mismatchedHeader } from "./headers.ts";
import { ProcessSession } from "./process-session.ts";

const firstStatelessRevision = "2026-07-28";

/** Does the HTTP server's part (sessions, streams, header checks) for a server on stdio. */
export class ProcessBackend {
  readonly #context: ProxyContext;
  readonly #command: ServerCommand;
  /** By `session:ID`, or by `shared:CONVERSATION` for requests that have no session. */
  readonly #sessions = new Map<string, ProcessSession>();
  readonly #running = new Set<ProcessSession>();
  readonly #sweeper = setInterval(() => this.#stopIdle(), 60_000).unref();

  constructor(context: ProxyContext, command: ServerCommand) {
    this.#context = context;
    this.#command = command;
  }

  async serve(exchange: Exchange): Promise<void> {
    const { method } = exchange.request;
    const message = exchange.packets[0]?.message;
    const id = exchange.header("mcp-session-id");
    const revision = exchange.header("mcp-protocol-version") ?? "";
    if (
      message &&
      (statelessRevision(message) !== undefined || revision >= firstStatelessRevision)
    ) {
      return this.#serveStateless(exchange, message);
    }
    if (message?.method === "initialize") {
      const session = crypto.randomUUID();
      exchange.headers = { "mcp-session-id": session };
      return this.#start(`session:${session}`, exchange)?.serve(exchange);
    }
    if (method === "OPTIONS" || (id === undefined && method !== "POST")) {
      exchange.headers = { allow: "POST" };
      return exchange.refuse(405, "Method not allowed.");
    }
    if (id === undefined) return exchange.refuse(400, "The Mcp-Session-Id header is required.");
    const session = this.#sessions.get(`session:${id}`);
    if (!session) return exchange.refuse(404, "Session not found.");
    if (method !== "DELETE") return session.serve(exchange);
    await this.#stop(`session:${id}`);
    exchange.status = 200;
    exchange.end();
  }

  async close(): Promise<void> {
    clearInterval(this.#sweeper);
    await Promise.all([...this.#running].map((session) => session.stop()));
  }

  async #serveStateless(exchange: Exchange, message: Message): Promise<void> {
    // An id means nothing outside its own stream here: a client cancels by closing that.
    if (!isRequest(message) || exchange.batch) return exchange.end();
    const revision = statelessRevision(message);
    const capabilities = at(message.params, "_meta", "io.modelcontextprotocol/clientCapabilities");
    if (revision === undefined || !isObject(capabilities)) {
      const reason =
        "The request's _meta needs the protocol version and the client's capabilities.";
      return exchange.refuse(400, reason, errorCodes.invalidParams);
    }
    const header =
      exchange.header("mcp-protocol-version") === revision
        ? mismatchedHeader(exchange.request.headers, message, true)
        : "mcp-protocol-version";
    if (header) {
      return exchange.refuse(
        400,
        `The ${header} header disagrees with the body.`,
        errorCodes.headerMismatch,
      );
    }
    const key = `shared:${exchange.conversation}`;
    await (this.#sessions.get(key) ?? this.#start(key, exchange))?.serve(exchange);
  }

  #start(key: string, exchange: Exchange): ProcessSession | undefined {
    if (this.#sessions.size >= limits.processes) {
      const [longestIdle] = this.#idle();
      if (!longestIdle) {
        exchange.headers = {};
        exchange.refuse(
          503,
          `All ${limits.processes} server processes are in use.`,
          errorCodes.internal,
        );
        return undefined;
      }
      void this.#stop(longestIdle.key);
    }
    const session = new ProcessSession(
      this.#context,
      this.#command,
      exchange.conversation,
      key.startsWith("shared:"),
    );
    this.#sessions.set(key, session);
    this.#running.add(session);
    void session.ended.then(() => {
      this.#running.delete(session);
      if (this.#sessions.get(key) === session) this.#sessions.delete(key);
    });
    return session;
  }

  async #stop(key: string): Promise<void> {
    const session = this.#sessions.get(key);
    this.#sessions.delete(key);
    await session?.stop();
  }

  #idle(): { key: string; since: number }[] {
    return [...this.#sessions]
      .flatMap(([key, { idleSince }]) =>
        idleSince === undefined ? [] : [{ key, since: idleSince }],
      )
      .sort((a, b) => a.since - b.since);
  }

  #stopIdle(): void {
    const limit = Date.now() - limits.idleSeconds * 1000;
    for (const { key, since } of this.#idle()) if (since < limit) void this.#stop(key);
  }
}
