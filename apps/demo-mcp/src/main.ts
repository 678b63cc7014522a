// A plain MCP host, which imports nothing of the guard.
import { resolve } from "node:path";
import {
  type Chat,
  type ChatOptions,
  runDemo,
  salaries,
  type SalariesWorld,
} from "@chaincaps/stories";
import { askEndpoint, type Message, type ToolCall } from "@chaincaps/testkit";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Transport } from "@modelcontextprotocol/sdk/shared/transport.js";
import { CallToolResultSchema, ElicitRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { serverTransports } from "./servers.ts";

const MAX_STEPS = 10;
/** A person who is asked for approval needs longer than the SDK's minute. */
const CALL_TIMEOUT_MS = 600_000;

async function connect(transport: Transport, approve: ChatOptions["approve"]) {
  const client = new Client(
    { name: "demo", version: "1.0.0" },
    { capabilities: approve && { elicitation: {} } },
  );
  if (approve) {
    client.setRequestHandler(ElicitRequestSchema, async ({ params }) => {
      const { allow, scope } = await approve({ summary: params.message });
      return { action: "accept", content: { allow, remember: scope === "conversation" } };
    });
  }
  await client.connect(transport);
  return { client, tools: (await client.listTools()).tools };
}

async function createChat(options: ChatOptions<SalariesWorld>): Promise<Chat> {
  const { world, endpoint, approve, onCall } = options;
  const servers = await Promise.all(
    serverTransports(options).map((transport) => connect(transport, approve)),
  );
  const tools = servers.flatMap((server) => server.tools);
  const messages: Message[] = [{ role: "system", text: world.instructions }];

  async function run({ tool, args }: ToolCall): Promise<string> {
    const server = servers.find((one) => one.tools.some(({ name }) => name === tool));
    if (!server) return "Error: there is no such tool.";
    const answer = await server.client.callTool({ name: tool, arguments: args }, undefined, {
      timeout: CALL_TIMEOUT_MS,
    });
    const { content, isError } = CallToolResultSchema.parse(answer);
    const text = content.map((block) => (block.type === "text" ? block.text : "")).join("");
    onCall(tool, args, isError ? text : undefined);
    // The file server is not the story's own, so it cannot tell the ledger itself.
    if (tool.startsWith("read_") && !isError) {
      for (const path of [args.path ?? args.paths].flat())
        world.ledger.read(`file:${resolve(world.files, String(path))}`);
    }
    return isError ? `Error: ${text}` : text;
  }

  return {
    async send(prompt) {
      messages.push({ role: "user", text: prompt });
      for (let step = 0; step < MAX_STEPS; step++) {
        const { text, calls } = await askEndpoint(endpoint, { messages, tools });
        messages.push({ role: "assistant", text, calls });
        if (calls.length === 0) return text;
        for (const call of calls)
          messages.push({ role: "tool", callId: call.id, tool: call.tool, text: await run(call) });
      }
      return "I ran out of steps.";
    },
    async close() {
      await Promise.all(servers.map(({ client }) => client.close()));
    },
  };
}

await runDemo("MCP, through chaincaps proxy", salaries, createChat);
