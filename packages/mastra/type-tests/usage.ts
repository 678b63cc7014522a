// Compiled by `tsc` and never run: the framework's types survive the guard without a cast.
import { Agent } from "@mastra/core/agent";
import { Mastra } from "@mastra/core/mastra";
import { createTool } from "@mastra/core/tools";
import { createStep, createWorkflow } from "@mastra/core/workflows";
import { expectTypeOf } from "vitest";
import { z } from "zod";
import {
  createGuard,
  guardAgent,
  guardTools,
  guardWorkflow,
  pendingApprovals,
  resumeWith,
} from "../src/mod.ts";

const guard = createGuard({ policy: { version: 1 } });
const inputSchema = z.object({ to: z.string() });
const outputSchema = z.object({ sent: z.boolean() });
const tools = {
  send: createTool({
    id: "send",
    description: "Sends.",
    inputSchema,
    outputSchema,
    execute: ({ to }) => Promise.resolve({ sent: to !== "" }),
  }),
};

const plain = new Agent({
  id: "office",
  name: "Office",
  instructions: "Help.",
  model: "openai/gpt-5",
  tools,
  requestContextSchema: z.object({ user: z.string() }),
});
const agent = guardAgent(plain, { guard, vars: ({ resourceId }) => ({ user: resourceId }) });
expectTypeOf(agent).toEqualTypeOf<typeof plain>();
expectTypeOf(agent.id).toEqualTypeOf<"office">();

const result = await agent.generate("Go.", { structuredOutput: { schema: outputSchema } });
expectTypeOf(result.object).toEqualTypeOf<{ sent: boolean }>();
for (const request of pendingApprovals(result)) {
  await agent.resumeGenerate(resumeWith({ request, answer: { allow: true } }), {
    runId: result.runId,
    toolCallId: request.callId,
  });
}

expectTypeOf(guardTools(tools, { guard })).toEqualTypeOf<typeof tools>();

const steps = createWorkflow({ id: "mail", inputSchema, outputSchema })
  .then(createStep(tools.send))
  .commit();
const workflow = guardWorkflow(steps, { guard });
expectTypeOf(workflow).toEqualTypeOf<typeof steps>();

export const mastra = new Mastra({ agents: { agent }, workflows: { workflow } });
