import type { Relay } from "../relay/relay.ts";
import type { Route } from "../relay/state.ts";
import { failure, isRequest, notification, type Packet, type RequestId } from "../wire/packet.ts";
import { encode, encodeBatch } from "../wire/parse.ts";
import { readFrames, type Sent, writeLine } from "../wire/streams.ts";
import type { ProxyContext } from "./context.ts";
import type { ProxyEnd, StdioClient } from "./options.ts";
import type { ServerProcess } from "./server-process.ts";

/** The server's side of a relay. */
export interface Upstream {
  readonly send: (packet: Packet) => Sent;
  readonly abandon?: (id: RequestId) => void;
  /** Resolves if the server goes, once all that it sent has been read. */
  readonly ended: Promise<{ readonly code: number | null; readonly description: string }>;
  /** Lets the server finish what it can within `graceMs`, and then ends it. */
  stop(graceMs: number): Promise<void>;
}

export type Connect = (relay: Relay, fallback: Route) => Upstream;

/** After the client's last line: `echo … | chaincaps proxy` still gets its answers. */
const graceMs = { busy: 5000, idle: 1000 };

export function processUpstream(context: ProxyContext, child: ServerProcess): Connect {
  return (relay, fallback) => {
    const read = readFrames(
      child.output,
      { sender: "server", limit: context.messageBytes },
      (frame) => context.fromServer(relay, frame, { fallback }),
    );
    // A server that closes its output can answer nothing more.
    void read.then(() => child.stop(graceMs.idle));
    const ended = child.ended.then(async (end) => {
      // A process that has left the group may hold the pipe open.
      child.output.resume();
      const timer = setTimeout(() => child.output.destroy(), graceMs.busy);
      await read;
      clearTimeout(timer);
      return end;
    });
    return {
      send: (packet) => writeLine(child.input, encode(packet)),
      ended,
      stop: (grace) =>
        child
          .stop(grace)
          .then(() => ended)
          .then(() => undefined),
    };
  };
}

/** Serves one client on a pair of streams, until it or the server ends. */
export async function serveStdio(
  context: ProxyContext,
  { input, output }: StdioClient,
  connect: Connect,
): Promise<ProxyEnd> {
  const relay = context.openRelay(context.openServer());
  const route: Route = {
    conversation: context.conversations(),
    toClient: (packet) => writeLine(output, encode(packet)),
    toServer: (packet) => upstream.send(packet),
    abandon: (id) => upstream.abandon?.(id),
  };
  const upstream = connect(relay, route);
  context.onToolsChanged = () =>
    void route.toClient(notification("notifications/tools/list_changed", {}));

  const clientDone = readFrames(
    input,
    { sender: "client", limit: context.messageBytes },
    (frame) => {
      if ("fault" in frame) {
        const { id, code, reason } = frame.fault;
        // It may be a broken reply, whose id is the server's and means another request to the client.
        const own = id === undefined || relay.open.has(id) ? undefined : id;
        return route.toClient(failure(own, code, `The message ${reason}.`));
      }
      const [only] = frame.packets;
      if (only && !frame.batch) return relay.fromClient(only, route);
      const way = batchRoute(route, frame.packets, (bytes) => writeLine(output, bytes));
      return Promise.all(frame.packets.map((packet) => relay.fromClient(packet, way)));
    },
  );

  const { signal } = context.options;
  const interrupted = new Promise<undefined>((resolve) => {
    const stop = () => resolve(undefined);
    if (signal?.aborted) stop();
    signal?.addEventListener("abort", stop);
    output.on("error", stop).on("close", stop);
  });
  const finished = clientDone.then(async () => {
    await relay.endOfInput();
    await upstream.stop(relay.open.size ? graceMs.busy : graceMs.idle);
    return undefined;
  });

  const end = await Promise.race([upstream.ended, interrupted, finished]);
  const isOwed = [...relay.open.values()].some(({ answered }) => !answered);
  const failed = end && end.code !== 0 && (isOwed || !input.readableEnded);
  input.destroy();
  const stopped = upstream.stop(0);
  const closed = context.closeRelay(relay, `The server ${end?.description ?? "was shut down"}.`);
  // A client that no longer reads must not keep the proxy alive.
  await Promise.all([stopped, Promise.race([closed, interrupted])]);
  return failed ? { failure: `the server ${end.description}.` } : {};
}

/** The messages of a batch are judged and sent one by one. Their responses go back together. */
function batchRoute(
  route: Route,
  packets: readonly Packet[],
  write: (bytes: Buffer) => Sent,
): Route {
  let expected = packets.filter(({ message }) => isRequest(message)).length;
  const responses: Packet[] = [];
  const flush = () =>
    responses.length && responses.length === expected ? write(encodeBatch(responses)) : undefined;
  return {
    ...route,
    toClient(packet) {
      if (packet.message.method !== undefined) return route.toClient(packet);
      responses.push(packet);
      return flush();
    },
    abandon(id) {
      route.abandon?.(id);
      if (responses.some(({ message }) => message.id === id)) return;
      expected--;
      void flush();
    },
  };
}
