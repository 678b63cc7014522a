import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { ProxyContext } from "../proxy/context.ts";
import type { Listener, ProxyEnd } from "../proxy/options.ts";
import { errorCodes } from "../wire/packet.ts";
import { parseFrame } from "../wire/parse.ts";
import { readBody } from "../wire/streams.ts";
import { Exchange } from "./exchange.ts";
import { mediaType, mismatchedHeader } from "./headers.ts";
import { ProcessBackend } from "./process-backend.ts";
import { RemoteBackend } from "./remote-backend.ts";

const loopbackNames = ["localhost", "127.0.0.1", "[::1]"];

/** Serves Streamable HTTP on loopback until the proxy is told to stop. */
export async function listen(context: ProxyContext, listener: Listener): Promise<ProxyEnd> {
  const { server: target, signal, warn } = context.options;
  const backend =
    "url" in target ? new RemoteBackend(context, target) : new ProcessBackend(context, target);
  const hosts = new Set([
    ...loopbackNames,
    ...(listener.allowedHosts ?? []).map((name) => name.toLowerCase()),
  ]);
  const paths = new Set(["/mcp", "/mcp/", "/", ...("url" in target ? [target.url.pathname] : [])]);

  async function serve(exchange: Exchange): Promise<void> {
    const { method = "", url = "", headers } = exchange.request;
    // A web page can make a browser call loopback, by its own origin or by a rebound name.
    const isAllowed = (address: string) => hosts.has(URL.parse(address)?.hostname ?? "");
    if (/[@/\\]/.test(headers.host ?? "") || !isAllowed(`http://${headers.host ?? ""}`)) {
      return exchange.refuse(403, "The Host header is not allowed.");
    }
    if (headers.origin !== undefined && !isAllowed(headers.origin)) {
      return exchange.refuse(403, "The Origin header is not allowed.");
    }
    if (!paths.has(url.replace(/\?.*/s, ""))) return exchange.refuse(404, "The endpoint is /mcp.");
    if (!["POST", "GET", "DELETE", "OPTIONS"].includes(method)) {
      exchange.headers = { allow: "GET, POST, DELETE" };
      return exchange.refuse(405, "Method not allowed.");
    }

    const header = listener.conversationHeader?.toLowerCase();
    const values = header
      ? exchange.request.headersDistinct[header]
      : [context.options.conversation];
    if (values?.length !== 1 || !values[0]) {
      return exchange.refuse(400, `Exactly one ${header ?? "conversation"} header is required.`);
    }
    exchange.conversation = values[0];
    if (method === "POST") await readMessages(exchange, context.messageBytes);
    if (exchange.isOpen) await backend.serve(exchange);
  }

  const server = createServer({ keepAliveTimeout: 65_000 }, (request, response) => {
    const exchange = new Exchange(request, response);
    serve(exchange).catch((error: unknown) => {
      if (exchange.isOpen)
        warn(`a request failed (${(error as NodeJS.ErrnoException).code ?? "unknown error"}).`);
      exchange.refuse(500, "The proxy could not serve this request.", errorCodes.internal);
    });
  });
  await once(server.listen(listener.port, listener.host), "listening");
  const host = listener.host === "::1" ? "[::1]" : listener.host;
  listener.onListening?.(`http://${host}:${(server.address() as AddressInfo).port}/mcp`);

  if (!signal?.aborted) await (signal ? once(signal, "abort") : once(server, "close"));
  server.close();
  await backend.close();
  server.closeAllConnections();
  return {};
}

/** Reads a POST's messages into the exchange, or refuses it. No body passes uninspected. */
async function readMessages(exchange: Exchange, limit: number): Promise<void> {
  const { headers } = exchange.request;
  const charset =
    /;\s*charset\s*=\s*"?([^";\s]*)/i.exec(headers["content-type"] ?? "")?.[1] ?? "utf-8";
  const encoding = headers["content-encoding"]?.toLowerCase() ?? "identity";
  if (
    mediaType(headers) !== "application/json" ||
    !/^utf-?8$/i.test(charset) ||
    encoding !== "identity"
  ) {
    return exchange.refuse(415, "The body must be uncompressed application/json in UTF-8.");
  }
  const tooLong = Number(headers["content-length"]) > limit;
  const body = tooLong ? undefined : await readBody(exchange.request, limit);
  if (!body) return exchange.refuse(413, `The message is over the limit of ${limit} bytes.`);

  const frame = parseFrame(body, "client");
  if ("fault" in frame)
    return exchange.refuse(400, `The message ${frame.fault.reason}.`, frame.fault.code);
  exchange.expect(frame.packets, frame.batch);
  if (frame.batch && (exchange.header("mcp-protocol-version") ?? "") >= "2025-06-18") {
    return exchange.refuse(400, "This revision of the protocol has no batches.");
  }
  for (const { message } of frame.packets) {
    const header = mismatchedHeader(headers, message, false);
    if (header) {
      return exchange.refuse(
        400,
        `The ${header} header disagrees with the body.`,
        errorCodes.headerMismatch,
      );
    }
  }
}
