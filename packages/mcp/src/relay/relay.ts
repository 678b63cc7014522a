import { type Conversation, isChainCapsError } from "@chaincaps/core";
import { limits } from "../wire/limits.ts";
import {
  edit,
  errorCodes,
  failure,
  isId,
  isRequest,
  type Packet,
  type RequestId,
} from "../wire/packet.ts";
import { substitute } from "./answers.ts";
import { cancel, giveUp, handleNotification, handleReply } from "./client-messages.ts";
import { handleRequest } from "./client-requests.ts";
import { OpenRequests } from "./open-requests.ts";
import { Recent } from "./recent.ts";
import { causeOf, screenMessage } from "./server-messages.ts";
import { screenResponse } from "./server-responses.ts";
import type { Connection, GuardedServer, OpenRequest, Route } from "./state.ts";
import { turnsTaken } from "./turns.ts";

/**
 * Stands between one client and one server, whatever carries their messages. No promise that it
 * returns rejects, and each resolves when the message has been passed on, answered or dropped.
 */
export class Relay {
  readonly #connection: Connection;
  /** The server's messages are labelled one after another, so that they keep their order. */
  #inbound: Promise<unknown> = Promise.resolve();

  constructor(server: GuardedServer, conversation: Conversation) {
    this.#connection = {
      server,
      conversation,
      open: new OpenRequests(),
      cancelled: new Recent(limits.openRequests),
      unlabelled: new Set(),
      questions: new Map(),
      serverQuestions: new Recent(limits.openRequests),
      clientCapabilities: {},
      hushed: false,
    };
  }

  get open(): ReadonlyMap<RequestId, OpenRequest> {
    return this.#connection.open;
  }

  /** Whether the server may yet answer a request with this id. */
  knows(id: RequestId): boolean {
    return this.#connection.open.has(id) || this.#connection.cancelled.has(String(id));
  }

  async fromClient(packet: Packet, route: Route): Promise<void> {
    const connection = this.#connection;
    const { message } = packet;
    let request: OpenRequest | undefined;
    try {
      if (message.method === undefined) return await handleReply(connection, packet, route);
      if (!isRequest(message)) return await handleNotification(connection, packet, route);

      const { id, method } = message;
      // One response must never be labelled as another call's.
      if (this.knows(id) || connection.open.isFull) {
        const reason = this.knows(id)
          ? "The id belongs to a request that is still open."
          : "Too many requests are open.";
        return await route.toClient(failure(packet, errorCodes.invalidRequest, reason));
      }
      const named = route.conversation(message);
      const conversation = (connection.conversation = named ?? connection.conversation);
      request = {
        id,
        method,
        route,
        conversation,
        packet,
        size: packet.bytes?.length ?? 0,
        sent: false,
        cancelled: false,
        heard: 0,
      };
      connection.open.set(id, request);
      await handleRequest(connection, request, named !== undefined);
    } catch (error) {
      const refusal = this.#guardFailure(packet, error);
      if (request?.cancelled || !isRequest(message)) return;
      if (request) connection.open.delete(request.id);
      await request?.call?.end();
      await route.toClient(refusal);
    }
  }

  /**
   * Takes a server's message. It goes to the client `via` the route given, or else by that of the
   * request that caused it, or else by `fallback`.
   */
  fromServer(packet: Packet, routes: { via: Route } | { fallback: Route }): Promise<void> {
    const connection = this.#connection;
    const { id, method } = packet.message;
    const routeFor = (cause: OpenRequest | undefined) =>
      "via" in routes ? routes.via : (cause?.route ?? routes.fallback);

    if (method === undefined && isId(id)) {
      const request = connection.open.get(id);
      if (request?.sent) {
        const response =
          id === request.id ? packet : edit(packet, (answer) => ({ ...answer, id: request.id }));
        return this.#settle(request, routeFor(request), () =>
          screenResponse(connection, request, response),
        );
      }
      connection.cancelled.delete(String(id));
      return Promise.resolve();
    }

    const cause = causeOf(connection, packet.message);
    const route = routeFor(cause);
    const arrival = ++connection.server.arrivals;
    if (cause) cause.heard = Date.now();
    return this.#inOrder(cause?.conversation ?? connection.conversation, async () => {
      try {
        const shown = await screenMessage(connection, packet, { route, arrival });
        if (shown) await route.toClient(shown);
      } catch (error) {
        const refusal = this.#guardFailure(packet, error);
        if (isRequest(packet.message)) void route.toServer(refusal);
      }
    });
  }

  /** Answers a request that the server will not answer. `reason` is our own text. */
  fail(id: RequestId, code: number, reason: string): Promise<void> {
    const request = this.#connection.open.get(id);
    if (!request) return Promise.resolve();
    const response = failure(request.packet, code, reason);
    if (!request.sent) {
      return Promise.resolve(request.route.toClient(response)).then(() => this.cancel(id));
    }
    return this.#settle(request, request.route, async () => {
      this.#connection.cancelled.set(String(id), true);
      // Whether a call fails may depend on a sealed value.
      if (request.call?.admitted.sealed) return screenResponse(this.#connection, request, response);
      await giveUp(this.#connection, request);
      return response;
    });
  }

  /**
   * Labels a failure that came in no JSON-RPC message, such as an HTTP error page. If this
   * resolves to true the caller passes it on; otherwise the request has been answered.
   */
  async mayShowFailure(id: RequestId, error: unknown): Promise<boolean> {
    const request = this.#connection.open.get(id);
    if (!request) return false;
    let shown = false;
    await this.#settle(request, request.route, async () => {
      const labelled = await request.call?.label({ error });
      if (labelled?.status === "replaced") return substitute(request.packet, labelled);
      shown = true;
      return undefined;
    });
    return shown;
  }

  /** The client no longer waits for this request. */
  async cancel(id: RequestId): Promise<void> {
    const request = this.#connection.open.get(id);
    if (request) await cancel(this.#connection, request);
  }

  /** The client will send no more. Resolves when what it did send has been judged. */
  async endOfInput(): Promise<void> {
    const { server, conversation, questions } = this.#connection;
    const conversations = [
      conversation,
      ...[...this.open.values()].map((each) => each.conversation),
    ];
    for (const each of conversations) await turnsTaken(server.options.guard, each);
    for (const resolve of questions.values()) resolve(undefined);
  }

  /** Resolves when all that the server has sent so far is dealt with. */
  flushed(): Promise<unknown> {
    return this.#inbound;
  }

  /** Ends every open request: with an error if a reason is given, and otherwise in silence. */
  async close(reason?: string): Promise<void> {
    const ending = [...this.open.values()].map((request) => {
      if (reason === undefined) return request.answered ? undefined : this.cancel(request.id);
      return this.fail(request.id, errorCodes.connectionClosed, reason);
    });
    await Promise.all([...ending, this.#inbound]);
  }

  #settle(request: OpenRequest, route: Route, screen: () => Promise<Packet | undefined>) {
    if (request.answered) return Promise.resolve();
    request.answered = true;
    return this.#inOrder(request.conversation, async () => {
      if (request.cancelled) return;
      const response = await screen().catch(async (error: unknown) => {
        await request.call?.end();
        return this.#guardFailure(request.packet, error);
      });
      if (this.#connection.open.get(request.id) !== request) return;
      this.#connection.open.delete(request.id);
      if (response) await route.toClient(response);
    });
  }

  #inOrder(conversation: Conversation, work: () => Promise<void>): Promise<void> {
    const { guard, warn } = this.#connection.server.options;
    const earlier = turnsTaken(guard, conversation);
    const done = this.#inbound
      .then(earlier ? () => earlier.then(work) : work)
      .catch(() => warn("a message could not be delivered to the client."));
    this.#inbound = done;
    return done;
  }

  #guardFailure(request: Packet, error: unknown): Packet {
    // Only our own errors are known to hold no protected data.
    const { code, message } = isChainCapsError(error)
      ? error
      : { code: "guard-error", message: "The guard failed." };
    this.#connection.server.options.warn(`a message was denied (${code}): ${message}`);
    const text = `ChainCaps denied this request (${code}). ${message}`;
    return substitute(request, { message: text, isError: true }, { code });
  }
}
