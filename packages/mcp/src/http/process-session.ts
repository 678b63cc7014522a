import type { ProxyContext } from "../proxy/context.ts";
import { type ServerCommand, ServerProcess } from "../proxy/server-process.ts";
import { processUpstream, type Upstream } from "../proxy/stdio.ts";
import type { Relay } from "../relay/relay.ts";
import type { Route } from "../relay/state.ts";
import { isRequest, notification, type Packet } from "../wire/packet.ts";
import type { Sent } from "../wire/streams.ts";
import type { Exchange } from "./exchange.ts";
import { withUniqueIds } from "./unique-ids.ts";

const heldMessages = 64;

/** A stdio server that serves one HTTP session, or all sessionless requests of one conversation. */
export class ProcessSession {
  readonly ended: Promise<void>;
  /** When the last client left, or nothing while one is connected. */
  idleSince: number | undefined;
  readonly #context: ProxyContext;
  readonly #isShared: boolean;
  readonly #relay: Relay;
  readonly #upstream: Upstream;
  readonly #exchanges = new Set<Exchange>();
  /** What the server said while no stream was open. */
  readonly #held: Packet[] = [];

  constructor(
    context: ProxyContext,
    command: ServerCommand,
    conversation: string,
    isShared: boolean,
  ) {
    const server = context.openServer();
    this.#context = context;
    this.#isShared = isShared;
    this.#relay = context.openRelay(server, conversation);
    this.#upstream = processUpstream(context, new ServerProcess(command))(this.#relay, {
      conversation: () => undefined,
      toClient: (packet) => this.#sendUnsolicited(packet),
      toServer: (packet) => this.#upstream.send(packet),
    });
    this.ended = this.#upstream.ended.then(async ({ description }) => {
      await context.closeRelay(this.#relay, `The server ${description}.`);
      await context.closeServer(server);
      for (const exchange of this.#exchanges) exchange.end();
    });
  }

  async serve(exchange: Exchange): Promise<void> {
    this.#exchanges.add(exchange);
    this.idleSince = undefined;
    exchange.onClose(() => {
      this.#exchanges.delete(exchange);
      if (!this.#exchanges.size) this.idleSince = Date.now();
    });
    if (exchange.request.method === "GET") {
      exchange.openStream();
      for (const packet of this.#held.splice(0)) void exchange.send(packet);
      return;
    }
    await Promise.all(exchange.packets.map((packet) => this.#relayFrom(exchange, packet)));
    if (!exchange.packets.some(({ message }) => isRequest(message))) exchange.end();
  }

  async stop(): Promise<void> {
    await this.#upstream.stop(0);
    await this.ended;
  }

  #relayFrom(exchange: Exchange, original: Packet): Promise<void> {
    const relay = this.#relay;
    const { packet, restore } = this.#isShared
      ? withUniqueIds(relay, original)
      : { packet: original, restore: (same: Packet) => same };
    const route: Route = {
      conversation: this.#context.conversations(exchange.conversation),
      toClient: (answer) => exchange.send(restore(answer)),
      toServer: this.#upstream.send,
      abandon: () => exchange.answered(original.message.id),
    };
    const relayed = relay.fromClient(packet, route);
    const { message } = packet;
    if (!isRequest(message)) return relayed;
    // Without a session, leaving is cancelling. In one, it only drops a call that has not begun.
    exchange.onClose((early) => {
      const request = relay.open.get(message.id);
      if (!early || request?.route !== route || (request.sent && !this.#isShared)) return;
      void relay.fromClient(
        notification("notifications/cancelled", { requestId: message.id }),
        route,
      );
    });
    return relayed;
  }

  // On stdio a message does not say which request caused it. A question or a log line most likely
  // belongs to the latest request; a change to a list belongs on the session's own stream.
  #sendUnsolicited(packet: Packet): Sent {
    const streams = [...this.#exchanges].filter(
      ({ isOpen, request }) =>
        isOpen && /text\/event-stream|\*\/\*/.test(request.headers.accept ?? "*/*"),
    );
    const own = streams.findLast(({ request }) => request.method === "GET");
    const latest = streams.findLast(({ packets }) =>
      packets.some(
        ({ message }) => isRequest(message) && message.method !== "subscriptions/listen",
      ),
    );
    const { message } = packet;
    if (message.method === undefined) return undefined;
    const belongsToRequest = isRequest(message) || message.method === "notifications/message";
    if (this.#isShared && !belongsToRequest) return undefined;
    const stream = belongsToRequest ? (latest ?? own) : own;
    if (!stream && !this.#isShared && this.#held.push(packet) > heldMessages) this.#held.shift();
    return stream?.send(packet);
  }
}
