import { createGuard, guardMiddleware } from "@chaincaps/langchain";
import { type Chat, type ChatOptions, runDemo, support } from "@chaincaps/stories";
import { MemorySaver } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";

function createChat({
  world,
  endpoint,
  guarded,
  conversation,
  approve,
  onDecision,
}: ChatOptions): Chat {
  const { baseURL, apiKey, model } = endpoint;
  const guard = createGuard({ policy: world.policyFile, approve, onDecision });
  const agent = createAgent({
    model: new ChatOpenAI({
      model,
      apiKey,
      configuration: { baseURL },
      useResponsesApi: false,
      maxRetries: 0,
    }),
    systemPrompt: world.instructions,
    tools: world.tools.map((spec) =>
      tool((args: Record<string, unknown>) => spec.run(args, {}), {
        name: spec.name,
        description: spec.description,
        schema: spec.inputSchema,
      }),
    ),
    checkpointer: new MemorySaver(),
    // `vars` says who is signed in. It comes from the application, never from the model.
    middleware: guarded ? [guardMiddleware({ guard, vars: world.vars })] : [],
  });
  return {
    async send(content) {
      const config = { configurable: { thread_id: conversation } };
      const { messages } = await agent.invoke({ messages: [{ role: "user", content }] }, config);
      return messages.at(-1)?.text ?? "";
    },
  };
}

await runDemo("LangChain.js", support, createChat);
