import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import type { ProxyContext } from "../proxy/context.ts";
import type { ServerAddress } from "../proxy/options.ts";
import type { Connect, Upstream } from "../proxy/stdio.ts";
import { Recent } from "../relay/recent.ts";
import type { Relay } from "../relay/relay.ts";
import type { Route } from "../relay/state.ts";
import {
  at,
  errorCodes,
  isRequest,
  listAt,
  notification,
  type Packet,
  type RequestId,
  respond,
  statelessRevision,
  stringAt,
} from "../wire/packet.ts";
import { encode, type Frame } from "../wire/parse.ts";
import { headerOf, mirrorHeaders } from "./headers.ts";
import { describeFailure, errorIn, isEventStream, Remote } from "./remote.ts";

/** Where an event stream can be taken up again. */
interface Place {
  id?: string | undefined;
  retry?: number | undefined;
}

const waitMs = { reconnect: 1000, longest: 30_000, farewell: 1000 };

export function bridgeUpstream(context: ProxyContext, address: ServerAddress): Connect {
  return (relay, fallback) => new Bridge(context, address, relay, fallback);
}

/** Does the HTTP client's part (session, streams, mirrored headers) for a client on stdio. */
class Bridge implements Upstream {
  /** A remote server does not end: each request that it fails is answered with an error. */
  readonly ended = new Promise<never>(() => undefined);
  readonly #context: ProxyContext;
  readonly #relay: Relay;
  readonly #fallback: Route;
  readonly #remote: Remote;
  readonly #stopping = new AbortController();
  readonly #posts = new Set<Promise<void>>();
  readonly #aborts = new Map<RequestId, () => void>();
  readonly #schemas = new Recent<string, unknown>(10_000);
  /** HTTP does not keep order, so what follows the handshake or a notification waits for it. */
  #gate: Promise<unknown> = Promise.resolve();
  #handshake: Packet | undefined;
  #session: string | undefined;
  #revision: string | undefined;
  #renewal: Promise<void> | undefined;

  constructor(context: ProxyContext, address: ServerAddress, relay: Relay, fallback: Route) {
    this.#context = context;
    this.#relay = relay;
    this.#fallback = fallback;
    this.#remote = new Remote(address, context.messageBytes, context.options.warn);
  }

  readonly send = (packet: Packet): Promise<void> | undefined => {
    const { id, method } = packet.message;
    // With no handshake there is no session, and closing the request's stream is what cancels it.
    if (method === "notifications/cancelled" && !this.#handshake) return undefined;
    const post = this.#gate.then(() => this.#post(packet));
    this.#posts.add(post);
    void post.then(() => this.#posts.delete(post));
    if (method === "initialize" || (method !== undefined && id === undefined)) {
      const patience = sleep(waitMs.longest, undefined, { ref: false });
      this.#gate = Promise.race([post, patience]);
    }
    return isRequest(packet.message) ? undefined : post;
  };

  readonly abandon = (id: RequestId): void => this.#aborts.get(id)?.();

  async stop(graceMs: number): Promise<void> {
    const within = (ms: number, work: Promise<unknown>) =>
      Promise.race([work.catch(() => undefined), sleep(ms, undefined, { ref: false })]);
    if (graceMs) await within(graceMs, Promise.all(this.#posts));
    if (this.#stopping.signal.aborted) return;
    this.#stopping.abort();
    if (this.#session !== undefined) {
      await within(
        waitMs.farewell,
        this.#remote.request({ method: "DELETE", headers: this.#headers() }),
      );
    }
    this.#remote.close();
  }

  #headers() {
    return {
      accept: "application/json, text/event-stream",
      ...(this.#session !== undefined && { "mcp-session-id": this.#session }),
      ...(this.#revision !== undefined && { "mcp-protocol-version": this.#revision }),
    };
  }

  #request(packet: Packet): Promise<IncomingMessage> {
    const { message } = packet;
    const schema =
      message.method === "tools/call" && this.#schemas.get(stringAt(message.params, "name") ?? "");
    return this.#remote.request({
      method: "POST",
      headers: { ...this.#headers(), ...mirrorHeaders(message, schema) },
      body: encode(packet),
      onStart: isRequest(message) ? (abort) => this.#aborts.set(message.id, abort) : undefined,
    });
  }

  async #post(packet: Packet): Promise<void> {
    const { message } = packet;
    const id = isRequest(message) ? message.id : undefined;
    const request = id === undefined ? undefined : this.#relay.open.get(id);
    const isAwaited = () => request !== undefined && !request.answered && !request.cancelled;
    if (id !== undefined && !isAwaited()) return;
    let problem = "The server closed the stream without an answer.";
    try {
      const response = await this.#deliver(packet);
      const place: Place = {};
      const body = await this.#read(response, place, id);
      const advice = this.#remote.advise(response);
      if (advice) problem = advice;
      else if (body) {
        problem = `The server answered with HTTP status ${String(response.statusCode)}.`;
        const error = errorIn(body)?.message.error;
        if (error && request)
          await this.#take({ packets: [respond(packet, { error })], batch: false });
        else this.#context.options.warn(problem);
      } else if (message.method === "notifications/initialized") void this.#listen();
      while (isAwaited() && place.id !== undefined && statelessRevision(message) === undefined) {
        if (!(await this.#resume(place, id))) break;
      }
    } catch (error) {
      problem = describeFailure(error);
    }
    if (id === undefined) return;
    if (!this.#relay.open.has(id) || this.#relay.open.get(id) === request) this.#aborts.delete(id);
    if (isAwaited()) await this.#relay.fail(id, errorCodes.connectionClosed, problem);
  }

  async #deliver(packet: Packet): Promise<IncomingMessage> {
    if (packet.message.method === "initialize") {
      [this.#handshake, this.#session, this.#revision] = [packet, undefined, undefined];
      const response = await this.#request(packet);
      this.#session = headerOf(response.headers, "mcp-session-id");
      return response;
    }
    await this.#renewal;
    const session = this.#session;
    const response = await this.#request(packet);
    if (response.statusCode !== 404 || session === undefined || !isRequest(packet.message))
      return response;
    // The session is gone, so the request did not run. A client on stdio cannot know to start anew.
    response.resume();
    if (session === this.#session) {
      this.#renewal ??= this.#renew(session).finally(() => (this.#renewal = undefined));
    }
    await this.#renewal;
    return this.#request(packet);
  }

  async #renew(lost: string): Promise<void> {
    if (!this.#handshake) return;
    const { accept } = this.#headers();
    const body = encode(this.#handshake);
    const response = await this.#remote.request({ method: "POST", headers: { accept }, body });
    await this.#remote.read(response, () => undefined);
    this.#session = headerOf(response.headers, "mcp-session-id") ?? lost;
    (await this.#request(notification("notifications/initialized", {}))).resume();
    void this.#listen();
  }

  /** Keeps open the stream for messages that belong to no request, for as long as the session lasts. */
  async #listen(): Promise<void> {
    const session = this.#session;
    const place: Place = {};
    let delay = 0;
    while (session === this.#session && !this.#stopping.signal.aborted) {
      try {
        if (!(await this.#resume(place, undefined, delay))) return;
        delay = place.retry ?? waitMs.reconnect;
      } catch {
        delay = Math.min(delay * 2 + waitMs.reconnect, waitMs.longest);
      }
    }
  }

  /** Reads a GET stream to its end, and says whether the server offered one. */
  async #resume(place: Place, id?: RequestId, delay = place.retry ?? waitMs.reconnect) {
    await sleep(Math.min(delay, waitMs.longest), undefined, { signal: this.#stopping.signal });
    const response = await this.#remote.request({
      method: "GET",
      headers: { ...this.#headers(), ...(place.id && { "last-event-id": place.id }) },
      onStart: id === undefined ? undefined : (abort) => this.#aborts.set(id, abort),
    });
    if (isEventStream(response)) await this.#read(response, place, id);
    else response.resume();
    return isEventStream(response);
  }

  #read(response: IncomingMessage, place: Place, request: RequestId | undefined) {
    return this.#remote.read(response, ({ id, retry, frame }) => {
      place.id = id ?? place.id;
      place.retry = retry ?? place.retry;
      const awaited = this.#relay.open.get(request ?? "");
      const taken = frame && this.#take(frame, request);
      // Some servers leave a stream open after its answer.
      if (awaited?.answered && !response.complete) {
        setTimeout(() => response.complete || response.destroy(), waitMs.farewell).unref();
      }
      return taken;
    });
  }

  #take(frame: Frame, request?: RequestId): Promise<unknown> {
    for (const { message } of "packets" in frame ? frame.packets : []) {
      const method = this.#relay.open.get(message.id ?? "")?.method;
      if (method === "initialize") this.#revision ??= stringAt(message.result, "protocolVersion");
      for (const tool of method === "tools/list" ? listAt(message.result, "tools") : []) {
        this.#schemas.set(stringAt(tool, "name") ?? "", at(tool, "inputSchema"));
      }
    }
    return this.#context.fromServer(this.#relay, frame, { fallback: this.#fallback }, request);
  }
}
