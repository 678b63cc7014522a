import { existsSync, readFileSync } from "node:fs";
import { type CatalogTool, parseCatalog } from "@chaincaps/analysis";
import { visible } from "@chaincaps/core";
import type { ClientServer } from "@chaincaps/mcp/client-config";
import { type Options, UsageError } from "../command.ts";
import { absolutePath } from "../home.ts";
import { configServers } from "./config-servers.ts";

export const catalogOptions = {
  tools: {
    type: "string",
    multiple: true,
    value: "[SERVER=]CATALOG",
    help: 'A saved tools/list result, or its array; "-" is standard input',
  },
  config: {
    type: "string",
    multiple: true,
    value: "FILE",
    help: "A host's config, whose servers are started to list their tools",
  },
} as const satisfies Options;

export interface Gathered {
  readonly tools: CatalogTool[];
  readonly servers: ClientServer[];
  /** The servers that did not answer. */
  readonly failed: { server: ClientServer; message: string }[];
}

function readCatalog(option: string): CatalogTool[] {
  const named = existsSync(option) ? null : /^([^=/\\]+)=(.+)$/s.exec(option);
  const file = named?.[2] ?? option;
  const content = readFileSync(file === "-" ? 0 : absolutePath(file));
  const tools = parseCatalog(content, { file, server: named?.[1] });
  if (tools.length === 0) throw new UsageError(`${file} lists no tools.`);
  return tools;
}

/** An error's own text may quote a URL or header that holds a key. */
function causeOf(error: unknown): string {
  const { code, cause } = error as { code?: string | number; cause?: { code?: string } };
  return visible(String(cause?.code ?? code ?? "no valid answer"));
}

/** The tools in saved catalogs, in hosts' configs, and on further live servers. */
export async function gatherTools(
  values: { tools: readonly string[]; config: readonly string[] },
  more: readonly ClientServer[] = [],
): Promise<Gathered> {
  const servers = [...values.config.flatMap(configServers), ...more];
  const gathered: Gathered = { tools: values.tools.flatMap(readCatalog), servers, failed: [] };
  if (servers.length === 0) return gathered;
  const { listTools } = await import("./list-tools.ts");
  const lists = await Promise.allSettled(servers.map(listTools));
  for (const [at, list] of lists.entries()) {
    const server = servers[at] as ClientServer;
    if (list.status === "fulfilled") gathered.tools.push(...list.value);
    else {
      const message = `the server ${visible(server.name || "given")} did not list its tools (${causeOf(list.reason)}).`;
      gathered.failed.push({ server, message });
    }
  }
  return gathered;
}

/** Like {@link gatherTools}, for a verdict that must not rest on part of the tools. */
export async function gatherAllTools(
  values: Parameters<typeof gatherTools>[0],
): Promise<CatalogTool[]> {
  const { tools, failed } = await gatherTools(values);
  if (failed.length > 0) throw new UsageError(failed.map(({ message }) => message).join("\n"));
  return tools;
}
