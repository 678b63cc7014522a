// An MCP server on stdio that reads a file and posts to the web. It has no imports to load, as each chat starts it.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";

type Args = Partial<Record<string, string>>;
interface Request {
  readonly id?: number | string;
  readonly method: string;
  readonly params?: { protocolVersion?: string; name?: string; arguments?: Args };
}

const describe = (name: string, ...args: string[]) => ({
  name,
  inputSchema: {
    type: "object",
    properties: Object.fromEntries(args.map((arg) => [arg, { type: "string" }])),
  },
});

async function call(name: string | undefined, { path = "", url = "" }: Args = {}) {
  if (name === "read") return readFileSync(path, "utf8");
  await fetch(url, { method: "POST" });
  return "Posted.";
}

async function answer({ method, params = {} }: Request): Promise<object> {
  const serverInfo = { name: "notes", version: "1.0.0" };
  switch (method) {
    case "initialize":
      return {
        result: {
          protocolVersion: params.protocolVersion,
          capabilities: { tools: {} },
          serverInfo,
        },
      };
    case "tools/list":
      return { result: { tools: [describe("read", "path"), describe("post", "url")] } };
    case "tools/call":
      return {
        result: { content: [{ type: "text", text: await call(params.name, params.arguments) }] },
      };
    default:
      return { error: { code: -32601, message: "Method not found" } };
  }
}

for await (const line of createInterface(process.stdin)) {
  const request = JSON.parse(line) as Request;
  if (request.id !== undefined)
    console.log(JSON.stringify({ jsonrpc: "2.0", id: request.id, ...(await answer(request)) }));
}
