import { guardAgent } from "@chaincaps/mastra";
import {
  type AgentSpec,
  type Args,
  defaultMaxSteps,
  inputSchemaOf,
  type SessionOptions,
  type ToolSpec,
} from "@chaincaps/testkit";
import { Agent, type ToolsInput } from "@mastra/core/agent";
import { noopLogger } from "@mastra/core/logger";
import { createTool } from "@mastra/core/tools";
import { languageModel } from "../ai-sdk/language-model.ts";

export function buildAgent(spec: AgentSpec, options: SessionOptions, id = "agent"): Agent {
  const agent = new Agent({
    id,
    name: id,
    instructions: spec.instructions ?? "",
    model: languageModel(spec),
    tools: Object.fromEntries(spec.tools.map((tool) => [tool.name, mastraTool(tool, options)])),
    maxRetries: 0,
    // Mastra's default processors would retry a failed request after a delay.
    defaultOptions: { maxSteps: spec.maxSteps ?? defaultMaxSteps, maxProcessorRetries: 0 },
  });
  agent.__setLogger(noopLogger);
  const { guard } = options;
  return guard ? guardAgent(agent, { ...options, guard }) : agent;
}

function mastraTool(spec: ToolSpec, options: SessionOptions): ToolsInput[string] {
  const { name: id, description } = spec;
  if (spec.type === "provider")
    return { type: "provider-defined", id: `scripted.${id}`, name: id, args: {} };
  const tool = { id, description, inputSchema: inputSchemaOf(spec) as { type: "object" } };
  if (spec.type === "client") return createTool(tool);
  return createTool({
    ...tool,
    async execute(input, { abortSignal: signal, writer }) {
      const args = input as Args;
      if (spec.type === "agent") {
        // Not through `agents`, which would rename the tool that the script and the policy know.
        const child = buildAgent(
          spec.agent,
          { ...options, conversation: undefined, approvals: "deny" },
          id,
        );
        return (await child.generate(String(args.prompt), { abortSignal: signal })).text;
      }
      if (spec.type !== "streaming") return spec.run(args, { signal });
      const values = [];
      for await (const value of spec.run(args, { signal })) {
        if (values.length > 0) await writer?.write(values.at(-1));
        values.push(value);
      }
      return values.at(-1);
    },
  });
}
