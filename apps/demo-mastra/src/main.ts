import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { createGuard, guardAgent } from "@chaincaps/mastra";
import { type Chat, type ChatOptions, notes, runDemo } from "@chaincaps/stories";
import { Agent, type MastraDBMessage } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";

function createChat({
  world,
  endpoint,
  guarded,
  conversation,
  approve,
  onDecision,
}: ChatOptions): Chat {
  const plain = new Agent({
    id: "notes",
    name: "Notes assistant",
    instructions: world.instructions,
    model: createOpenAICompatible({ name: "demo", ...endpoint }).chatModel(endpoint.model),
    tools: Object.fromEntries(
      world.tools.map((spec) => [
        spec.name,
        createTool({
          id: spec.name,
          description: spec.description,
          inputSchema: spec.inputSchema,
          execute: async (args) => await spec.run(args as Record<string, unknown>, {}),
        }),
      ]),
    ),
  });
  const guard = createGuard({ policy: world.policyFile, approve, onDecision });
  const agent = guarded ? guardAgent(plain, { guard, conversation }) : plain;

  let history: MastraDBMessage[] = [];
  return {
    async send(content) {
      const result = await agent.generate([...history, { role: "user", content }], {
        maxSteps: 10,
      });
      history = result.messages;
      return result.text;
    },
  };
}

await runDemo("Mastra", notes, createChat);
