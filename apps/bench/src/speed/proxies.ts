import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { httpPeer, type Peer, stdioPeer } from "./clients.ts";
import { echo, near, withProxy } from "./command.ts";
import { interleave, quantile, ratioOf, type Row, rowOf } from "./measure.ts";

// The small calls come first, so that every proxy's code is compiled before any is timed.
const sizes = [
  { name: "100 B", bytes: 100, calls: 75, warmUp: 80 },
  { name: "100 KB", bytes: 100_000, calls: 15, warmUp: 3 },
  { name: "5 MB", bytes: 5_000_000, calls: 1, warmUp: 1 },
];
type Size = (typeof sizes)[number];

/** The median round trip of a batch. The payload goes both ways, and each answer is checked. */
function calls(peer: Peer, { bytes, calls }: Size) {
  const line = 'A line of a document, with "quotes" in it.\n';
  const text = line.repeat(Math.ceil(bytes / line.length)).slice(0, bytes);
  return async () => {
    const times: number[] = [];
    for (let n = 0; n < calls; n++) {
      const start = performance.now();
      const args = { name: `plans/${n % 10}`, to: `user${n}@corp.example`, text };
      const answer = (await peer.send("tools/call", { name: "echo", arguments: args })) as {
        result?: { content?: { text?: string }[] };
      };
      times.push(performance.now() - start);
      if (answer.result?.content?.[0]?.text !== text)
        throw new Error(`No echo came back: ${JSON.stringify(answer).slice(0, 300)}`);
    }
    return quantile(times, 0.5);
  };
}

async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

interface Rival {
  readonly reference: string;
  start(): Promise<Peer>;
}

async function compare(
  work: string,
  ours: () => Promise<Peer>,
  rivals: readonly Rival[],
  rounds: number,
): Promise<Row[]> {
  const peers: Peer[] = [];
  const rows: Row[] = [];
  try {
    peers.push(await ours());
    for (const rival of rivals) peers.push(await rival.start());
    for (const size of sizes) {
      const [own, ...others] = await interleave(
        peers.map((peer) => calls(peer, size)),
        rounds,
        size.warmUp,
      );
      for (const [at, { reference }] of rivals.entries()) {
        rows.push(rowOf({ work: `${work}, ${size.name}`, reference }, ratioOf(own, others[at]), 1));
      }
    }
    return rows;
  } finally {
    await Promise.all(peers.map((peer) => peer.close()));
  }
}

export function stdioRows(rounds: number): Promise<Row[]> {
  return withProxy((proxy, env) => {
    const relay = (name: string) => () => stdioPeer([near(`peers/${name}.mjs`), ...echo], env);
    const rivals = [
      { reference: "a byte pipe", start: relay("byte-pipe") },
      { reference: "an SDK relay", start: relay("sdk-relay") },
      { reference: "@civic/passthrough-mcp-server", start: relay("civic-relay") },
    ];
    return compare("stdio proxy", () => stdioPeer(proxy(), env), rivals, rounds);
  });
}

export function httpRows(rounds: number): Promise<Row[]> {
  const mcpProxy = near("bin/mcp-proxy.mjs", import.meta.resolve("mcp-proxy"));
  // Without its store of events it keeps no more than we do, and is faster.
  const flags = ["--host", "127.0.0.1", "--server", "stream", "--no-eventStore"];
  return withProxy((proxy, env) => {
    const listening = (args: (port: string) => string[]) => async () => {
      const port = await freePort();
      return httpPeer(args(String(port)), env, port);
    };
    const start = listening((port) => [mcpProxy, "--port", port, ...flags, "--", ...echo]);
    const ours = listening((port) => proxy("--listen", port));
    return compare("HTTP proxy", ours, [{ reference: "mcp-proxy", start }], rounds);
  });
}

export function startRows(rounds: number): Promise<Row[]> {
  return withProxy(async (proxy, env) => {
    const startUp = (args: readonly string[]) => async () => {
      const start = performance.now();
      const peer = await stdioPeer(args, env);
      const time = performance.now() - start;
      await peer.close();
      return time;
    };
    const pipe = [near("peers/byte-pipe.mjs"), ...echo];
    const [ours, piped] = await interleave([startUp(proxy()), startUp(pipe)], rounds, 2);
    const head = { work: "Proxy start to first answer", reference: "a byte pipe" };
    return [rowOf(head, ratioOf(ours, piped), 1)];
  });
}
