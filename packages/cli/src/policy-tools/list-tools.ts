import type { CatalogTool } from "@chaincaps/analysis";
import type { ClientServer } from "@chaincaps/mcp/client-config";
import {
  Client,
  type StandardSchemaV1,
  StreamableHTTPClientTransport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { fetchWithCredentials } from "../sign-in/credentials.ts";
import { soundTools } from "./sound-tools.ts";

/** A first `npx` has a package to download. */
const timeout = 60_000;
const MAX_PAGES = 1000;

/** The SDK's own schema would reject a whole page for one entry. */
const anyPage: StandardSchemaV1<unknown, { tools?: unknown; nextCursor?: unknown }> = {
  "~standard": { version: 1, vendor: "chaincaps", validate: (value) => ({ value: value ?? {} }) },
};

function transportTo(server: ClientServer) {
  if (server.transport !== "stdio") {
    // The proxy cannot guard such a server either.
    if (server.transport === "sse") throw Object.assign(new Error(), { code: "legacy SSE" });
    const [url, { headers }] = [new URL(server.url), server];
    const fetch = fetchWithCredentials({ url, headers });
    return new StreamableHTTPClientTransport(url, { requestInit: { headers }, fetch });
  }
  const { command, args, cwd } = server;
  // The store's URL may hold its password.
  const { CHAINCAPS_STORE, ...inherited } = process.env as Record<string, string>;
  return new StdioClientTransport({
    command,
    args,
    cwd,
    env: { ...inherited, ...server.env },
    stderr: "ignore",
  });
}

/** Starts or connects to a server, and asks for its tools. It calls none of them. */
export async function listTools(server: ClientServer): Promise<CatalogTool[]> {
  // Some servers list a tool only to clients that could serve it.
  const capabilities = { sampling: {}, elicitation: {} };
  const client = new Client({ name: "chaincaps", version: "1" }, { capabilities });
  const tools: unknown[] = [];
  try {
    await client.connect(transportTo(server), { timeout });
    if (!client.getServerCapabilities()?.tools) return [];
    let cursor: string | undefined;
    for (let page = 0; page === 0 || (cursor && page < MAX_PAGES); page++) {
      const request = { method: "tools/list", params: cursor ? { cursor } : {} };
      const result = await client.request(request, anyPage, { timeout });
      if (!Array.isArray(result.tools)) throw new Error("The answer holds no list.");
      tools.push(...(result.tools as unknown[]));
      cursor = typeof result.nextCursor === "string" ? result.nextCursor : undefined;
    }
  } finally {
    await client.close();
  }
  const name = server.name || undefined;
  return soundTools(JSON.stringify(tools), `the list of ${name ?? "the server"}`, name);
}
