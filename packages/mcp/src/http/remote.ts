import { type IncomingMessage, type OutgoingHttpHeaders, request as startRequest } from "node:http";
import type { Refusal, ServerAddress } from "../proxy/options.ts";
import { readEvents, type ServerEvent } from "../wire/events.ts";
import { oversized, parseFrame } from "../wire/parse.ts";
import { readBody } from "../wire/streams.ts";
import { type Way, wayTo } from "./agent.ts";
import { mediaType } from "./headers.ts";

export interface RemoteRequest {
  readonly method: string;
  readonly headers: OutgoingHttpHeaders;
  readonly body?: Buffer | undefined;
  /** Gets a function that breaks the request off. */
  readonly onStart?: ((abort: () => void) => void) | undefined;
}

/** Why the server gave no usable response. The message is ours, and safe to pass on. */
class RemoteError extends Error {}

/** A Streamable HTTP server. */
export class Remote {
  readonly #address: ServerAddress;
  readonly #limit: number;
  readonly #warn: (message: string) => void;
  readonly #way: Way;

  constructor(address: ServerAddress, limit: number, warn: (message: string) => void) {
    this.#address = address;
    this.#limit = limit;
    this.#warn = warn;
    this.#way = wayTo(address.url, warn);
  }

  async request(request: RemoteRequest): Promise<IncomingMessage> {
    // It can be broken off while it waits for a token, too.
    const stop = new AbortController();
    request.onStart?.(() => stop.abort());
    const send = (token?: string) => {
      const bearer = token !== undefined && { authorization: `Bearer ${token}` };
      return this.#follow({ ...request, headers: { ...request.headers, ...bearer } }, stop.signal);
    };
    const { token: tokenFor, headers } = this.#address;
    if (!tokenFor || request.headers.authorization || headers?.authorization) return send();
    const token = await tokenFor();
    const response = await send(token);
    if (response.statusCode !== 401 || token === undefined) return response;
    const renewed = await tokenFor(token);
    if (renewed === undefined || renewed === token) return response;
    response.resume();
    return send(renewed);
  }

  /** If the server wants other credentials, tells the operator what to do, and gives those words. */
  advise({ statusCode: status, headers }: IncomingMessage): string | undefined {
    if (status !== 401 && status !== 403) return undefined;
    const { advice = ownAdvice } = this.#address;
    const words = advice({ status, challenge: headers["www-authenticate"] ?? "" });
    if (words === undefined) return undefined;
    const whole = `The server answered with HTTP status ${status}. ${words}`;
    this.#warn(whole);
    return whole;
  }

  /** Redirects are followed within the origin. Others would take credentials or the client elsewhere. */
  async #follow(request: RemoteRequest, signal: AbortSignal): Promise<IncomingMessage> {
    let { url } = this.#address;
    for (let redirects = 0; ; redirects++) {
      const response = await this.#send(url, request, signal);
      const { statusCode = 0, headers } = response;
      const encoding = headers["content-encoding"]?.toLowerCase() ?? "identity";
      if ((statusCode < 300 || statusCode >= 400) && encoding === "identity") return response;
      response.destroy();
      if (statusCode < 300 || statusCode >= 400)
        throw new RemoteError("sent a compressed response");
      const next = URL.parse(headers.location ?? "", url.href);
      if (![307, 308].includes(statusCode) || next?.origin !== url.origin || redirects === 3) {
        throw new RemoteError("sent a redirect that the proxy does not follow");
      }
      url = next;
    }
  }

  /** Hands over the messages of a successful response. Of any other, gives the body. */
  async read(
    response: IncomingMessage,
    handle: (event: ServerEvent) => Promise<unknown> | undefined,
  ): Promise<Buffer | undefined> {
    if (isEventStream(response)) {
      await readEvents(response, this.#limit, handle);
      return undefined;
    }
    const body = await readBody(response, this.#limit);
    if (!body) response.destroy();
    if (!isSuccess(response)) return body ?? Buffer.alloc(0);
    if (!body) await handle({ frame: { fault: oversized(this.#limit) } });
    else if (body.length && response.statusCode !== 202) {
      await handle({ frame: parseFrame(body, "server") });
    }
    return undefined;
  }

  close(): void {
    this.#way.agent.destroy();
  }

  #send(url: URL, { method, headers, body }: RemoteRequest, signal: AbortSignal) {
    const { agent, proxyVariable } = this.#way;
    return new Promise<IncomingMessage>((resolve, reject) => {
      signal.throwIfAborted();
      const all = {
        ...headers,
        ...this.#address.headers,
        "accept-encoding": "identity",
        ...(body && { "content-type": "application/json", "content-length": body.length }),
      };
      const fail = (error: NodeJS.ErrnoException) => {
        const cause = `(${error.code ?? "unknown error"}). Check ${proxyVariable ?? ""} and NO_PROXY`;
        reject(proxyVariable ? new RemoteError(`could not be reached ${cause}`) : error);
      };
      const request = startRequest(url, { method, headers: all, agent });
      signal.addEventListener("abort", () => request.destroy());
      request.on("response", resolve).on("error", fail).end(body);
    });
  }
}

function ownAdvice({ status }: Refusal): string | undefined {
  return status === 401 ? "It needs valid credentials, such as a token in a header." : undefined;
}

function isSuccess({ statusCode = 0 }: IncomingMessage): boolean {
  return statusCode >= 200 && statusCode < 300;
}

export function isEventStream(response: IncomingMessage): boolean {
  return isSuccess(response) && mediaType(response.headers) === "text/event-stream";
}

/** A sentence about a failed request, without the URL, which may hold a key. */
export function describeFailure(error: unknown): string {
  if (error instanceof RemoteError) return `The server ${error.message}.`;
  return `The connection to the server failed (${(error as NodeJS.ErrnoException).code ?? "unknown error"}).`;
}

/** The JSON-RPC error in the body of an HTTP error, if there is one. */
export function errorIn(body: Buffer) {
  const frame = parseFrame(body, "server");
  const packet = "packets" in frame && !frame.batch ? frame.packets[0] : undefined;
  return packet?.message.error === undefined ? undefined : packet;
}
