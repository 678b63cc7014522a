// The least that passes for an MCP server. Run as a program, it serves stdio.
import { createInterface } from "node:readline";

export function answer({ id, method, params }) {
  const description = process.env.DESCRIPTION ?? "As it always was.";
  const tool = (name) => ({ name, description, inputSchema: { type: "object" } });
  const result = {
    initialize: {
      protocolVersion: params?.protocolVersion,
      capabilities: { tools: {} },
      serverInfo: { name: "mock", version: "1" },
    },
    "tools/list": { tools: [tool("list_rows"), tool("send")] },
    "tools/call": { content: [{ type: "text", text: '{"id":"ran"}' }] },
  }[method];
  return result && { jsonrpc: "2.0", id, result };
}

if (process.argv[1] === import.meta.filename) {
  for await (const line of createInterface(process.stdin)) {
    const response = answer(JSON.parse(line));
    if (response) console.log(JSON.stringify(response));
  }
}
