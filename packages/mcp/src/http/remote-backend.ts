import type { IncomingMessage } from "node:http";
import type { ProxyContext } from "../proxy/context.ts";
import type { ServerAddress } from "../proxy/options.ts";
import { Recent } from "../relay/recent.ts";
import type { Relay } from "../relay/relay.ts";
import type { GuardedServer, Route } from "../relay/state.ts";
import { limits } from "../wire/limits.ts";
import { errorCodes, isRequest, type Packet, type RequestId } from "../wire/packet.ts";
import { encode } from "../wire/parse.ts";
import type { Exchange } from "./exchange.ts";
import { endToEnd, headerOf } from "./headers.ts";
import { describeFailure, errorIn, isEventStream, Remote } from "./remote.ts";

/** An exchange on its way through. */
interface Passage {
  readonly exchange: Exchange;
  readonly relay: Relay;
  readonly route: Route;
  readonly aborts: Map<RequestId | undefined, () => void>;
}

/** HTTP on both sides: each request becomes one to the server, with its headers and its session. */
export class RemoteBackend {
  readonly #context: ProxyContext;
  readonly #remote: Remote;
  readonly #server: GuardedServer;
  readonly #token: ServerAddress["token"];
  /** A session only scopes request ids. It never selects a budget. */
  readonly #sessions: Recent<string, Relay>;

  constructor(context: ProxyContext, address: ServerAddress) {
    this.#context = context;
    this.#remote = new Remote(address, context.messageBytes, context.options.warn);
    this.#server = context.openServer();
    this.#token = address.token;
    this.#sessions = new Recent(limits.sessions, (relay) => {
      void context.closeRelay(relay, "The proxy has too many sessions.");
    });
  }

  async serve(exchange: Exchange): Promise<void> {
    const context = this.#context;
    const session = exchange.header("mcp-session-id");
    const known = session === undefined ? undefined : this.#sessions.get(session);
    const relay = known ?? context.openRelay(this.#server, exchange.conversation);
    if (session !== undefined) this.#sessions.set(session, relay);

    const aborts: Passage["aborts"] = new Map();
    const route: Route = {
      conversation: context.conversations(exchange.conversation),
      toClient: (packet) => exchange.send(packet),
      toServer: (packet) =>
        exchange.packets.some(
          ({ message }) =>
            message.method === packet.message.method && message.id === packet.message.id,
        )
          ? this.#pass(passage, packet)
          : this.#tell(exchange, packet),
      abandon: (id) => exchange.answered(id),
    };
    const passage: Passage = { exchange, relay, route, aborts };
    exchange.onClose((early) => {
      const isLasting = session !== undefined || this.#isSession(relay, exchange);
      const open = [...relay.open.values()].filter((request) => request.route === route);
      // In a session the client may come back for its answer; without one, leaving is cancelling.
      for (const { id, sent } of open) if (!sent || !isLasting) void relay.cancel(id);
      if (!isLasting) void context.closeRelay(relay);
      const abort = () => aborts.forEach((stop) => stop());
      // A stream that is about to end by itself leaves a connection that can be used again.
      if (early) abort();
      else if (aborts.size) setTimeout(abort, 1000).unref();
    });

    if (exchange.request.method === "POST") {
      await Promise.all(exchange.packets.map((packet) => relay.fromClient(packet, route)));
      await relay.flushed();
    } else await this.#pass(passage);
    exchange.end();

    const isOver =
      exchange.request.method === "DELETE"
        ? (exchange.status ?? 500) < 300
        : exchange.status === 404;
    if (session !== undefined && isOver && this.#sessions.delete(session)) {
      await context.closeRelay(relay, "The session has ended.");
    }
  }

  close(): Promise<void> {
    this.#remote.close();
    return Promise.resolve();
  }

  #isSession(relay: Relay, { headers }: Exchange): boolean {
    return this.#sessions.get(String(headers["mcp-session-id"])) === relay;
  }

  /**
   * A client cannot follow an OAuth challenge: it names the server's URL, and the client called ours.
   * Nor may it see the refusal of our own token, which some servers quote.
   */
  async #isOursToAnswer(exchange: Exchange, { headers }: IncomingMessage): Promise<boolean> {
    if (!this.#token || exchange.header("authorization") !== undefined) return false;
    const isOAuth = headers["www-authenticate"]?.includes("resource_metadata=") ?? false;
    return isOAuth || (await this.#token()) !== undefined;
  }

  #headers({ request }: Exchange) {
    const { client } = this.#context.options;
    const headers = endToEnd(request.headers);
    const own = "port" in client ? client.conversationHeader?.toLowerCase() : undefined;
    return own
      ? Object.fromEntries(Object.entries(headers).filter(([name]) => name !== own))
      : headers;
  }

  /** Sends the server a message of our own making, with the client's credentials. */
  async #tell(exchange: Exchange, packet: Packet): Promise<void> {
    const passed = Object.entries(this.#headers(exchange)).filter(
      ([name]) => !/^(mcp-(method|name|param-)|last-event-id)/.test(name),
    );
    const headers = {
      ...Object.fromEntries(passed),
      accept: "application/json, text/event-stream",
    };
    try {
      (await this.#remote.request({ method: "POST", headers, body: encode(packet) })).resume();
    } catch (error) {
      this.#context.options.warn(describeFailure(error));
    }
  }

  /** Makes the client's request of the server, and relays what comes back. */
  async #pass({ exchange, relay, route, aborts }: Passage, packet?: Packet): Promise<void> {
    const id = packet && isRequest(packet.message) ? packet.message.id : undefined;
    const request = id === undefined ? undefined : relay.open.get(id);
    const fail = async (reason: string) => {
      if (!request) return exchange.refuse(502, reason, errorCodes.connectionClosed);
      if (!request.answered && !request.cancelled)
        await relay.fail(request.id, errorCodes.connectionClosed, reason);
    };
    try {
      const response = await this.#remote.request({
        method: exchange.request.method ?? "GET",
        headers: this.#headers(exchange),
        body: packet && encode(packet),
        onStart: (abort) => aborts.set(id, abort),
      });
      const advice = this.#remote.advise(response);
      if (advice && (await this.#isOursToAnswer(exchange, response))) {
        response.resume();
        aborts.delete(id);
        return await fail(advice);
      }
      if (!exchange.batch) {
        [exchange.status, exchange.headers] = [response.statusCode, endToEnd(response.headers)];
        if (isEventStream(response)) exchange.openStream();
      }
      const session = headerOf(response.headers, "mcp-session-id");
      if (session !== undefined && packet?.message.method === "initialize")
        this.#sessions.set(session, relay);

      const stream = { hasIds: false };
      const body = await this.#remote.read(response, ({ frame, ...event }) => {
        stream.hasIds ||= event.id !== undefined;
        if (!frame) return relay.flushed().then(() => exchange.sendEvent(event));
        const via = { ...route, toClient: (shown: Packet) => exchange.send(shown, event) };
        return this.#context.fromServer(relay, frame, { via }, id);
      });
      aborts.delete(id);
      await relay.flushed();

      if (!body) {
        const canResume =
          stream.hasIds && !exchange.batch && exchange.header("mcp-session-id") !== undefined;
        if (request && !canResume) await fail("The server closed the stream without an answer.");
        return;
      }
      if (request)
        await relayRefusal({ exchange, relay, route }, request.id, response.statusCode, body);
      else if (!exchange.batch) exchange.end(body);
    } catch (error) {
      aborts.delete(id);
      if (exchange.isOpen) await fail(describeFailure(error));
    }
  }
}

/** Passes on an HTTP error, labelled. If we answer in its place, the status must not give it away. */
async function relayRefusal(
  { exchange, relay, route }: Omit<Passage, "aborts">,
  id: RequestId,
  status: number | undefined,
  body: Buffer,
): Promise<void> {
  const error = errorIn(body);
  exchange.status = undefined;
  if (error?.message.id === id) {
    const toClient = (shown: Packet) => {
      if (shown === error && !exchange.batch) exchange.status = status;
      return exchange.send(shown);
    };
    return relay.fromServer(error, { via: { ...route, toClient } });
  }
  if (exchange.batch || exchange.isStreaming) {
    const reason = `The server answered with HTTP status ${String(status)}.`;
    return relay.fail(id, errorCodes.connectionClosed, reason);
  }
  if (!(await relay.mayShowFailure(id, body.toString()))) return;
  exchange.status = status;
  exchange.end(body);
}
