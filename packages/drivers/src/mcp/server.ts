import {
  type AgentSpec,
  type Args,
  inputSchemaOf,
  resultText,
  type ToolSpec,
} from "@chaincaps/testkit";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

type RunAgent = (agent: AgentSpec, prompt: string, signal: AbortSignal) => Promise<string>;

interface Context {
  readonly signal: AbortSignal;
  readonly runAgent: RunAgent;
  progress(message: string): Promise<void>;
}

/** A server of the SDK with these tools. Its handlers are set by hand, as the schemas are plain JSON. */
export function toolServer(specs: readonly ToolSpec[], runAgent: RunAgent): McpServer {
  const mcp = new McpServer({ name: "tools", version: "1.0.0" }, { capabilities: { tools: {} } });
  mcp.server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: specs.map((spec) => ({
      name: spec.name,
      description: spec.description,
      inputSchema: inputSchemaOf(spec),
    })),
  }));
  mcp.server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => {
    const progressToken = params._meta?.progressToken;
    let count = 0;
    const progress = async (message: string) => {
      if (progressToken === undefined) return;
      const update = { progressToken, progress: ++count, message };
      await extra.sendNotification({ method: "notifications/progress", params: update });
    };
    try {
      const spec = specs.find(({ name }) => name === params.name);
      if (!spec) throw new Error(`There is no tool ${params.name}.`);
      const context = { signal: extra.signal, runAgent, progress };
      const result = await run(spec, params.arguments ?? {}, context);
      return { content: [{ type: "text", text: resultText(result) }] };
    } catch (error) {
      return { content: [{ type: "text", text: String(error) }], isError: true };
    }
  });
  return mcp;
}

async function run(spec: ToolSpec, args: Args, context: Context): Promise<unknown> {
  const { signal } = context;
  if (spec.type === "agent") return context.runAgent(spec.agent, String(args.prompt), signal);
  if (spec.type !== "streaming") return spec.run(args, { signal });
  let last: unknown;
  for await (last of spec.run(args, { signal })) await context.progress(resultText(last));
  return last;
}
