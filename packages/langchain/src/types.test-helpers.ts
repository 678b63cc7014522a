// Compiled by types.test.ts, and never run.
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ChatOpenAI } from "@langchain/openai";
import { createAgent, summarizationMiddleware, tool } from "langchain";
import { expectTypeOf } from "vitest";
import { z } from "zod";
import {
  createGuard,
  GuardedToolNode,
  guardMiddleware,
  guardModel,
  guardSummarization,
  guardTools,
  pendingApprovals,
  resumeWith,
} from "./mod.ts";

const guard = createGuard({ policy: { version: 1 } });
const model = new ChatOpenAI();
const count = tool(({ text }) => text.length, {
  name: "count",
  schema: z.object({ text: z.string() }),
});
const echo = tool((text) => text, { name: "echo", schema: z.string() });
const tools = [count, echo];

expectTypeOf(guardTools([count, echo], { guard })).toEqualTypeOf<[typeof count, typeof echo]>();
expectTypeOf(guardTools(tools, { guard })).toEqualTypeOf<typeof tools>();

const agent = createAgent({
  model,
  tools,
  responseFormat: z.object({ total: z.number() }),
  contextSchema: z.object({ user: z.string() }),
  middleware: [
    guardSummarization(summarizationMiddleware({ model }), { guard }),
    guardMiddleware<{ user: string }>({ guard, vars: ({ context }) => ({ user: context.user }) }),
  ],
});
const config = { context: { user: "ana" } };
const result = await agent.invoke({ messages: [] }, config);
expectTypeOf(result.structuredResponse).toEqualTypeOf<{ total: number }>();
const answers = pendingApprovals(result).map((request) => ({ request, answer: { allow: true } }));
await agent.invoke(resumeWith(answers), config);
await createAgent({ model, tools, middleware: [guardMiddleware({ guard })] }).invoke({
  messages: [],
});

const guarded = guardModel(model.bindTools(tools), { guard });
await new StateGraph(MessagesAnnotation)
  .addNode("model", async ({ messages }) => ({ messages: await guarded.invoke(messages) }))
  .addNode("tools", new GuardedToolNode(tools, { guard }))
  .addEdge(START, "model")
  .compile()
  .invoke(resumeWith(answers));
