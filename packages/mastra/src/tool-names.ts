import type { Call, Guard } from "@chaincaps/core";
import { isRecord } from "./guarded.ts";

interface McpMetadata {
  readonly serverName: string;
  readonly serverInstructions?: string;
  readonly forwardInstructions?: boolean;
}

/** Remembers which MCP server each tool is from, as the tools that Mastra builds no longer say. */
export class McpTools {
  readonly #guard: Guard;
  readonly #servers = new Map<string | undefined, McpMetadata>();

  constructor(guard: Guard) {
    this.#guard = guard;
  }

  learn(tools: object): void {
    for (const tool of Object.values(tools)) {
      if (!isRecord(tool) || typeof tool.id !== "string" || !isRecord(tool.mcpMetadata)) continue;
      this.#servers.set(tool.id, tool.mcpMetadata as unknown as McpMetadata);
    }
  }

  /**
   * `server/tool` finds a tool whether the model knows it as `server_tool` or as `tool`. `shown` is
   * what Mastra renames it to for the model, as `albums_list` for `albums.list`.
   */
  identify(name: string, id: string | undefined, shown = name): Omit<Call, "args"> {
    const alias = shown === name ? undefined : shown;
    const server = this.#servers.get(id)?.serverName;
    if (server === undefined || !id?.startsWith(`${server}_`)) return { tool: name, alias };
    const bare = id.slice(server.length + 1);
    const keyOf = (tool: string) => this.#guard.manifestKey(tool, server);
    // A key with no server in it may mean another tool of that bare name, so it comes last.
    const scoped = [bare, bare.replace(/[^\w-]/g, "_")].filter((one) => keyOf(one)?.includes("/"));
    const spelledOut = scoped.find((one) => keyOf(one)?.endsWith(`/${one}`));
    if (!spelledOut && this.#guard.manifestKey(name) === name) return { server, alias, tool: name };
    return { server, alias, tool: spelledOut ?? scoped[0] ?? (keyOf(name) ? name : bare) };
  }

  /** The server, if Mastra puts its instructions in the system prompt. */
  instructor(id: string | undefined): string | undefined {
    const server = this.#servers.get(id);
    return server?.forwardInstructions && server.serverInstructions ? server.serverName : undefined;
  }
}
