import { existsSync } from "node:fs";
import type { CatalogTool } from "@chaincaps/analysis";
import { visible } from "@chaincaps/core";
import { readWhole } from "@chaincaps/core/engine";
import type { ClientServer } from "@chaincaps/mcp/client-config";
import { type Options, UsageError } from "../command.ts";
import { absolutePath } from "../home.ts";
import { warn } from "../output.ts";
import {
  asStarted,
  type Configured,
  configEntries,
  type NamedServer,
  type StartedServer,
} from "./config-servers.ts";
import { oneForEachName, soundTools } from "./sound-tools.ts";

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
  readonly entries: Configured[];
  readonly servers: StartedServer[];
  /** The servers whose tools stay unknown. */
  readonly failed: { server: NamedServer; message: string }[];
}

function readCatalog(option: string): CatalogTool[] {
  const named = existsSync(option) ? null : /^([^=/\\]+)=(.+)$/s.exec(option);
  const file = named?.[2] ?? option;
  const content = readWhole(file === "-" ? 0 : absolutePath(file));
  const tools = soundTools(content, file, named?.[1]);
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
  const entries = values.config.flatMap(configEntries);
  const tools = values.tools.flatMap(readCatalog);
  const servers: StartedServer[] = [];
  const failed: Gathered["failed"] = [];
  const called = ({ name }: NamedServer) => `the server ${visible(name || "given")}`;
  const fail = (server: NamedServer, what: string) =>
    failed.push({ server, message: `${called(server)} ${what}.` });

  for (const entry of entries) {
    const { name, server, obstacle } = entry;
    try {
      if (server) servers.push(asStarted(entry, server));
      else fail({ name }, `cannot be started: ${obstacle?.reason}`);
    } catch (error) {
      const { path = "a file" } = error as NodeJS.ErrnoException;
      fail(server ?? { name }, `needs ${visible(path)}, which cannot be read (${causeOf(error)})`);
    }
  }
  servers.push(...more);

  const lists = await Promise.allSettled(
    servers.map(async (server) => (await import("./list-tools.ts")).listTools(server)),
  );
  for (const [at, list] of lists.entries()) {
    const server = servers[at] as ClientServer;
    if (list.status === "rejected")
      fail(server, `did not list its tools (${causeOf(list.reason)})`);
    else if (list.value.length === 0) warn(`${called(server)} lists no tools.`);
    else tools.push(...list.value);
  }
  return { tools: oneForEachName(tools), entries, servers, failed };
}

/** Like {@link gatherTools}, for a verdict that must not rest on part of the tools. */
export async function gatherAllTools(
  values: Parameters<typeof gatherTools>[0],
): Promise<Pick<Gathered, "tools" | "entries">> {
  const { tools, entries, failed } = await gatherTools(values);
  // An entry that we cannot make out is not behind the proxy, so no policy bears on it.
  const silent = failed.filter(({ server }) => server.transport);
  if (silent.length > 0) throw new UsageError(silent.map(({ message }) => message).join("\n"));
  return { tools, entries };
}
