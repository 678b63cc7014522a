import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { httpPeer, type Peer, stdioPeer } from "./clients.ts";
import { interleave, ratioOf, type Row, rowOf } from "./measure.ts";

const near = (path: string, base = import.meta.url) => fileURLToPath(new URL(path, base));
const echo = [process.execPath, near("peers/echo-server.mjs")];
const pipe = [near("peers/byte-pipe.mjs"), ...echo];

/** Every call reads a restricted source and writes to a checked destination. */
const POLICY = `version: 1
sources:
  "doc:**": [display, "email:*@corp.example"]
tools:
  echo: { reads: "doc:{name}", writes: "email:{to}" }
`;

const sizes = [
  { name: "100 B", bytes: 100, calls: 200, warmUp: 40 },
  { name: "100 KB", bytes: 100_000, calls: 20, warmUp: 3 },
  { name: "5 MB", bytes: 5_000_000, calls: 1, warmUp: 1 },
];
type Size = (typeof sizes)[number];

/** The payload goes both ways, and each answer is checked. */
function calls(peer: Peer, { bytes, calls }: Size) {
  const line = 'A line of a document, with "quotes" in it.\n';
  const text = line.repeat(Math.ceil(bytes / line.length)).slice(0, bytes);
  return async () => {
    for (let n = 0; n < calls; n++) {
      const args = { name: `plans/${n % 10}`, to: `user${n}@corp.example`, text };
      const answer = (await peer.send("tools/call", { name: "echo", arguments: args })) as {
        result?: { content?: { text?: string }[] };
      };
      if (answer.result?.content?.[0]?.text !== text)
        throw new Error(`No echo came back: ${JSON.stringify(answer).slice(0, 300)}`);
    }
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
  readonly target: number;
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
      for (const [at, { reference, target }] of rivals.entries()) {
        rows.push(
          rowOf(
            { work: `${work}, ${size.name}`, reference, target },
            ratioOf(own, others[at]),
            size.calls,
          ),
        );
      }
    }
    return rows;
  } finally {
    await Promise.all(peers.map((peer) => peer.close()));
  }
}

/** Measures the built command, enforcing, with its default SQLite store and audit log. */
export async function proxyRows(rounds: number): Promise<Row[]> {
  const root = near("../../../../");
  const build = ["run", "build", "--filter=@chaincaps/cli", "--output-logs=errors-only"];
  execFileSync(process.execPath, [join(root, "node_modules/turbo/bin/turbo"), ...build], {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
  const folder = mkdtempSync(join(tmpdir(), "chaincaps-speed-"));
  const env = { ...process.env, CHAINCAPS_HOME: join(folder, "state"), CHAINCAPS_STORE: "" };
  writeFileSync(join(folder, "policy.yaml"), POLICY);
  const proxy = (...flags: string[]) => [
    join(root, "packages/cli/bin/chaincaps.js"),
    "proxy",
    "--policy",
    join(folder, "policy.yaml"),
    ...flags,
    "--",
    ...echo,
  ];
  const onStdio = (args: readonly string[]) => () => stdioPeer(args, env);
  const onHttp = (args: (port: string) => string[]) => async () => {
    const port = await freePort();
    return httpPeer(args(String(port)), env, port);
  };
  const startUp = (args: readonly string[]) => async () => {
    const start = performance.now();
    const peer = await stdioPeer(args, env);
    const time = performance.now() - start;
    await peer.close();
    return time;
  };
  const mcpProxy = near("bin/mcp-proxy.mjs", import.meta.resolve("mcp-proxy"));
  const bridge = (port: string) => [
    mcpProxy,
    "--host",
    "127.0.0.1",
    "--port",
    port,
    "--server",
    "stream",
    "--no-eventStore",
    "--",
    ...echo,
  ];
  try {
    const stdio = await compare(
      "stdio proxy",
      onStdio(proxy()),
      [
        { reference: "a byte pipe", target: 1.75, start: onStdio(pipe) },
        {
          reference: "an SDK relay",
          target: 1,
          start: onStdio([near("peers/sdk-relay.mjs"), ...echo]),
        },
        {
          reference: "@civic/passthrough-mcp-server",
          target: 1,
          start: onStdio([near("peers/civic-relay.mjs"), ...echo]),
        },
      ],
      rounds,
    );
    const http = await compare(
      "HTTP proxy",
      onHttp((port) => proxy("--listen", port)),
      [{ reference: "mcp-proxy", target: 1, start: onHttp(bridge) }],
      rounds,
    );
    const [ours, piped] = await interleave([startUp(proxy()), startUp(pipe)], rounds, 2);
    return [
      ...stdio,
      ...http,
      rowOf(
        { work: "Proxy start to first answer", reference: "a byte pipe", target: 2 },
        ratioOf(ours, piped),
        1,
      ),
    ];
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
