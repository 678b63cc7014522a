import type { IncomingHttpHeaders } from "node:http";
import { listen, type LoopbackServer } from "./listen.ts";

export interface ReceivedRequest {
  readonly method: string;
  /** Path and query, as sent. */
  readonly path: string;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

export interface HttpListener extends LoopbackServer {
  readonly received: readonly ReceivedRequest[];
}

/**
 * Starts a loopback web server that records each request before it answers.
 *
 * @example
 * const site = await httpListener(() => "Welcome");
 * await fetch(`${site.url}/?q=1`);
 * site.received[0]?.path; // "/?q=1"
 */
export async function httpListener(
  answer: (request: ReceivedRequest) => Response | string | Promise<Response | string> = () => "ok",
): Promise<HttpListener> {
  const received: ReceivedRequest[] = [];
  const server = await listen(async ({ method = "GET", url = "/", headers }, body, response) => {
    const request = { method, path: url, headers, body };
    received.push(request);
    const answered = await answer(request);
    const reply = typeof answered === "string" ? new Response(answered) : answered;
    response.writeHead(reply.status, Object.fromEntries(reply.headers));
    response.end(Buffer.from(await reply.arrayBuffer()));
  });
  return { ...server, received };
}
