import { parseArgs } from "node:util";
import { configuredEndpoint } from "@chaincaps/stories";
import { buildPage } from "./build-page.ts";
import { startPlayground } from "./server.ts";

const USAGE = "Usage: npm run playground [-- --port PORT]";
const DEFAULT_PORT = 4747;

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: { port: { type: "string" }, help: { type: "boolean", short: "h" } },
  });
  if (values.help) return console.log(USAGE);
  const port = Number(values.port ?? DEFAULT_PORT);
  if (!/^\d*$/.test(values.port ?? "") || port > 65_535) {
    throw new Error("--port takes a number from 0 to 65535.");
  }
  process.env.MASTRA_TELEMETRY_DISABLED ??= "1";
  process.env.MASTRA_OFFLINE ??= "1";

  const endpoint = configuredEndpoint();
  const options = { endpoint, page: await buildPage(), paceMs: 500 };
  const playground = await startPlayground({ ...options, port }).catch((error: unknown) => {
    const taken = (error as NodeJS.ErrnoException).code === "EADDRINUSE";
    if (taken && values.port === undefined) return startPlayground(options);
    throw error;
  });
  for (const signal of ["SIGINT", "SIGTERM"]) {
    process.on(signal, () => void playground.close().finally(() => process.exit()));
  }
  console.log(`The ChainCaps playground is at ${playground.url}`);
  console.log(`The model is ${endpoint?.model ?? "scripted"}. Stop with Ctrl+C.`);
}

await main().catch((error: unknown) => {
  console.error(`${error instanceof Error ? error.message : String(error)}\n${USAGE}`);
  process.exitCode = 2;
});
