import { type AgentSpec, type Args, inputSchemaOf, type ToolSpec } from "@chaincaps/testkit";
import { jsonSchema, type Tool, type ToolSet } from "ai";

type RunAgent = (agent: AgentSpec, prompt: string, signal?: AbortSignal) => Promise<string>;

export function sdkTools(specs: readonly ToolSpec[], runAgent: RunAgent): ToolSet {
  return Object.fromEntries(specs.map((spec) => [spec.name, sdkTool(spec, runAgent)]));
}

function sdkTool(spec: ToolSpec, runAgent: RunAgent): Tool {
  const inputSchema = jsonSchema<Args>(inputSchemaOf(spec));
  const { description } = spec;
  const outputSchema = jsonSchema({});
  switch (spec.type) {
    case "provider": {
      const id = `scripted.${spec.name}` as const;
      return {
        type: "provider",
        isProviderExecuted: true,
        id,
        args: {},
        inputSchema,
        outputSchema,
      };
    }
    case "client":
      return { description, inputSchema, outputSchema };
    case "agent":
      return {
        description,
        inputSchema,
        execute: ({ prompt }: Args, { abortSignal }) =>
          runAgent(spec.agent, String(prompt), abortSignal),
      };
    default:
      return {
        description,
        inputSchema,
        execute: (args: Args, { abortSignal }) => spec.run(args, { signal: abortSignal }),
      };
  }
}
