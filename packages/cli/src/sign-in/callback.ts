import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { UsageError } from "../command.ts";

const PATIENCE_MINUTES = 10;

/** Waits on loopback for the browser to come back from the authorisation server. */
export async function openCallback(port: number) {
  const state = crypto.randomUUID();
  const arrival = Promise.withResolvers<URLSearchParams | undefined>();
  const server = createServer((request, response) => {
    const query = URL.parse(request.url ?? "", "http://127.0.0.1")?.searchParams;
    // Any page can send a browser here, but only this sign-in knows the state.
    const isOurs = query?.get("state") === state;
    response.writeHead(isOurs ? 200 : 400, { "content-type": "text/plain", connection: "close" });
    if (!isOurs) return void response.end("This is not the sign-in that ChainCaps is waiting for.");
    response.on("close", () => arrival.resolve(query));
    response.end("You can close this page. The terminal says how the sign-in went.");
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const timer = setTimeout(() => arrival.resolve(undefined), PATIENCE_MINUTES * 60_000);
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/callback`,
    state,
    async answer(): Promise<URLSearchParams> {
      const query = await arrival.promise;
      if (!query) throw new UsageError(`nobody signed in within ${PATIENCE_MINUTES} minutes.`);
      return query;
    },
    close() {
      clearTimeout(timer);
      server.close().closeAllConnections();
    },
  };
}
