import http, {
  type ClientRequest,
  type IncomingMessage,
  type OutgoingHttpHeaders,
} from "node:http";
import https from "node:https";
import type { ServerAddress } from "../proxy/options.ts";
import { readEvents, type ServerEvent } from "../wire/events.ts";
import { oversized, parseFrame } from "../wire/parse.ts";
import { readBody } from "../wire/streams.ts";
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
  readonly #protocol: typeof http | typeof https;
  readonly #agent: http.Agent;

  constructor(address: ServerAddress, limit: number) {
    this.#address = address;
    this.#limit = limit;
    this.#protocol = address.url.protocol === "https:" ? https : http;
    // With a timeout of its own, the agent also honours the server's shorter one for idle sockets.
    this.#agent = new this.#protocol.Agent({ keepAlive: true, timeout: 60_000 });
  }

  /** Redirects are followed within the origin. Others would take credentials or the client elsewhere. */
  async request(request: RemoteRequest): Promise<IncomingMessage> {
    let { url } = this.#address;
    for (let redirects = 0; ; redirects++) {
      const response = await this.#send(url, request);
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
    this.#agent.destroy();
  }

  #send(url: URL, { method, headers, body, onStart }: RemoteRequest): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const all = {
        ...headers,
        ...this.#address.headers,
        "accept-encoding": "identity",
        ...(body && { "content-type": "application/json", "content-length": body.length }),
      };
      const request: ClientRequest = this.#protocol.request(url, {
        method,
        headers: all,
        agent: this.#agent,
      });
      onStart?.(() => request.destroy());
      request.on("response", resolve).on("error", reject).end(body);
    });
  }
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
