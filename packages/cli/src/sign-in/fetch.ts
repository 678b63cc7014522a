import { once } from "node:events";
import { type IncomingMessage, request as startRequest } from "node:http";
import { Readable } from "node:stream";
import { wayTo } from "@chaincaps/mcp/proxy";
import { warn } from "../output.ts";

export type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

/** A `fetch` that takes the way that the proxy takes, which Node's own does not. It follows no redirect. */
export const fetchLikeProxy: Fetch = async (address, init) => {
  const url = new URL(address);
  const asked = new Request(url, init);
  const body = asked.body ? Buffer.from(await asked.arrayBuffer()) : undefined;
  const request = startRequest(url, {
    method: asked.method,
    headers: { "user-agent": "chaincaps", ...Object.fromEntries(asked.headers) },
    agent: wayTo(url, warn).agent,
    signal: init?.signal ?? undefined,
  });
  // A later error also ends the response's body, and is reported there.
  request.on("error", () => undefined).end(body);
  const [response] = (await once(request, "response")) as [IncomingMessage];
  const headers = Object.entries(response.headersDistinct).flatMap(([name, values = []]) =>
    values.map((value): [string, string] => [name, value]),
  );
  const status = response.statusCode ?? 0;
  if (![204, 205, 304].includes(status))
    return new Response(Readable.toWeb(response) as ReadableStream, { status, headers });
  response.resume();
  return new Response(null, { status, headers });
};
