// @civic/passthrough-mcp-server with no hooks.
import { PassthroughContext } from "@civic/passthrough-mcp-server";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";

// It logs each request to standard output, which would corrupt the protocol and cost it time.
console.log = () => undefined;

const [command, ...args] = process.argv.slice(2);
await new PassthroughContext().connect(
  new StdioServerTransport(),
  new StdioClientTransport({ command, args }),
);
