// An MCP server on stdio with the salary story's mail and web tools.
// Usage: mail-and-web-server.ts SMTP_PORT SITE_URL
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
import { fetchTool, mailTool } from "./mail-and-web.ts";

const [port = "", siteUrl = ""] = process.argv.slice(2);
const server = new McpServer({ name: "mail-and-web", version: "1.0.0" });
for (const tool of [fetchTool(siteUrl), mailTool(Number(port))]) {
  const names = Object.keys(tool.inputSchema.properties ?? {});
  const inputSchema = Object.fromEntries(names.map((name) => [name, z.string()]));
  server.registerTool(tool.name, { description: tool.description, inputSchema }, async (args) => ({
    content: [{ type: "text", text: String(await tool.run(args, {})) }],
  }));
}
await server.connect(new StdioServerTransport());
