// The sandbox has no network but this socket: an HTTP proxy to the hosts of its plan.
import { lookup } from "node:dns/promises";
import { createServer, type IncomingMessage, request, type ServerResponse } from "node:http";
import { BlockList, connect, createServer as listen, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import { expand, parseTemplate, type Region } from "@chaincaps/core/engine";

const regionsOf = (pattern: string): Region[] =>
  expand(parseTemplate(pattern), {}, { kinds: new Map(), files: undefined }).map(
    ({ region }) => region,
  );

/** This machine, and the addresses at which clouds hand out keys. */
const nearby = new BlockList();
for (const [net, bits] of [
  ["0.0.0.0", 8],
  ["127.0.0.0", 8],
  ["169.254.0.0", 16],
] as const)
  nearby.addSubnet(net, bits);
for (const [net, bits] of [
  ["::", 127],
  ["fe80::", 10],
] as const)
  nearby.addSubnet(net, bits, "ipv6");

function splice(a: Duplex, b: Duplex): void {
  for (const [from, to] of [
    [a, b],
    [b, a],
  ] as const)
    from.on("error", () => to.destroy()).pipe(to);
}

export class Gateway {
  /** The hosts that were asked for in vain. */
  readonly refused = new Set<string>();
  readonly #hosts: readonly Region[];
  readonly #waiting = new Map<string, Socket>();
  #count = 0;

  constructor(hosts: readonly string[]) {
    this.#hosts = hosts.flatMap(regionsOf);
  }

  #grantsOf(host: string, port: number, schemes: readonly string[]): Region[] {
    if (!/^[\w.-]+$/.test(host) || !(port > 0 && port < 65_536)) return [];
    const wanted = schemes.flatMap((scheme) => regionsOf(`url:${scheme}://${host}:${port}`));
    return this.#hosts.filter((grant) => wanted.some((one) => grant.contains(one)));
  }

  /** A wildcard opens nothing on this machine. */
  hasLocalPort(port: number): boolean {
    return ["localhost", "127.0.0.1"]
      .flatMap((host) => this.#grantsOf(host, port, ["http", "https"]))
      .some(({ path }) => typeof path[0] === "string");
  }

  /** Where to connect. The name is resolved once, so that it cannot change after the check. */
  async #addressOf(host: string, port: number, schemes: readonly string[]): Promise<string> {
    if (host === "localhost" && this.hasLocalPort(port)) return host;
    const grants = this.#grantsOf(host, port, schemes);
    if (grants.length > 0) {
      const { address, family } = await lookup(host);
      const isSpelled = grants.some(({ path }) => typeof path[0] === "string");
      if (isSpelled || !nearby.check(address, family === 6 ? "ipv6" : "ipv4")) return address;
    }
    this.refused.add(`${host}:${port}`);
    throw new Error("The host is not allowed.");
  }

  async #tunnel({ url = "" }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const [host = "", port = ""] = url.split(":");
    const visitor = host === "visitor" ? this.#waiting.get(port) : undefined;
    this.#waiting.delete(port);
    const schemes = port === "443" ? ["https"] : ["http", "https"];
    const server =
      visitor ?? connect(Number(port), await this.#addressOf(host, Number(port), schemes));
    client.write("HTTP/1.1 200 OK\r\n\r\n");
    server.write(head);
    splice(client, server);
  }

  /** Opens a port of the sandbox on this machine, and names each visitor for the sandbox to fetch. */
  #expose(port: number, response: ServerResponse): void {
    if (!this.hasLocalPort(port)) return void response.writeHead(403).end();
    const server = listen((visitor) => {
      const id = `v${++this.#count}`;
      this.#waiting.set(
        id,
        visitor.on("error", () => undefined),
      );
      response.write(`${id}\n`);
    });
    server.on("error", () => response.end()).listen(port, "127.0.0.1");
    response.on("close", () => server.close()).flushHeaders();
  }

  async #forward(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const { url = "", method, headers } = incoming;
    if (url.startsWith("/expose/")) return this.#expose(Number(url.slice(8)), response);
    const { protocol, host, hostname, pathname, search, port: given } = new URL(url);
    const port = Number(given || 80);
    const address = await this.#addressOf(hostname, port, protocol === "http:" ? ["http"] : []);
    const options = {
      host: address,
      port,
      method,
      path: pathname + search,
      headers: { ...headers, host },
    };
    const outgoing = request(options, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    incoming.pipe(outgoing.on("error", () => response.destroy()));
  }

  listen(socket: string): Promise<void> {
    const server = createServer({ requestTimeout: 0 }, (incoming, response) => {
      this.#forward(incoming, response).catch(() => response.writeHead(403).end());
    });
    server.on("connect", (incoming: IncomingMessage, client: Duplex, head: Buffer) => {
      client.on("error", () => undefined);
      this.#tunnel(incoming, client, head).catch(() =>
        client.end("HTTP/1.1 403 Forbidden\r\n\r\n"),
      );
    });
    return new Promise((resolve, reject) => server.on("error", reject).listen(socket, resolve));
  }
}
