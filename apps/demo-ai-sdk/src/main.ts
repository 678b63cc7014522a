import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { createGuard, guardCalls } from "@chaincaps/ai-sdk";
import { type Chat, type ChatOptions, repository, runDemo } from "@chaincaps/stories";
import * as ai from "ai";

function createChat({
  world,
  endpoint,
  guarded,
  conversation,
  approve,
  onDecision,
}: ChatOptions): Chat {
  const guard = createGuard({ policy: world.policyFile, approve, onDecision });
  const { generateText } = guarded ? guardCalls({ guard, conversation }) : ai;

  const model = createOpenAICompatible({ name: "demo", ...endpoint }).chatModel(endpoint.model);
  const tools = Object.fromEntries(
    world.tools.map((spec) => [
      spec.name,
      ai.tool({
        description: spec.description,
        inputSchema: ai.jsonSchema<Record<string, unknown>>(spec.inputSchema),
        execute: (args) => spec.run(args, {}),
      }),
    ]),
  );
  const messages: ai.ModelMessage[] = [];
  return {
    async send(content) {
      messages.push({ role: "user", content });
      const { instructions } = world;
      const result = await generateText({
        model,
        tools,
        instructions,
        messages,
        stopWhen: ai.isStepCount(10),
      });
      messages.push(...result.responseMessages);
      return result.text;
    },
  };
}

await runDemo("Vercel AI SDK", repository, createChat);
