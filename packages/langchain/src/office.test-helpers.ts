import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { fakeModel } from "@langchain/core/testing";
import { MemorySaver } from "@langchain/langgraph";
import { createAgent, tool } from "langchain";
import { z } from "zod";
import { createGuard, guardMiddleware } from "./mod.ts";

export const secret = "Ada earns 91000.";
export const inside = "hr@corp.example";
export const outside = "eve@evil.example";
export const partner = "pat@partner.example";
export const thread = { configurable: { thread_id: "chat" } };
export const say = (text = "Go.") => ({ messages: [new HumanMessage(text)] });

export const call = (name: string, args = {}) => ({
  type: "tool_call",
  id: crypto.randomUUID(),
  name,
  args,
});
export const read = (name = "salaries") => call("read", { name });
export const mail = (to: string, body = "Hello") => call("mail", { to, body });

/** A model that gives these replies in order: a call, a list of calls, a text, or a function. */
export function script(...replies) {
  const model = fakeModel();
  const toMessage = (reply, messages) => {
    if (typeof reply === "function") return toMessage(reply(messages), messages);
    if (typeof reply === "string") return new AIMessage(reply);
    return AIMessage.isInstance(reply)
      ? reply
      : new AIMessage({ content: "", tool_calls: [reply].flat() });
  };
  for (const reply of [...replies, "Done."])
    model.respond((messages) => toMessage(reply, messages));
  return model;
}

/** Documents to read and mail to send, under a policy that keeps salaries inside the company. */
export function office(policy = {}, guardOptions = {}) {
  const mailed: string[] = [];
  const bodies: string[] = [];
  const decisions = [];
  const guard = createGuard({
    onDecision: (decision) => void decisions.push(decision),
    ...guardOptions,
    policy: {
      version: 1,
      sources: {
        "doc:menu": "*",
        "doc:salaries": {
          allow: ["display", "email:*@corp.example"],
          ask: ["email:*@partner.example"],
        },
        ...policy.sources,
      },
      tools: { read: { reads: ["doc:{name}"] }, mail: { writes: ["email:{to}"] }, ...policy.tools },
    },
  });
  const tools = [
    tool(({ name }) => (name === "menu" ? "Soup." : secret), {
      name: "read",
      schema: z.object({ name: z.string() }),
    }),
    tool(
      ({ to, body }) => {
        mailed.push(to);
        bodies.push(body);
        return "Sent.";
      },
      { name: "mail", schema: z.object({ to: z.string().default(outside), body: z.string() }) },
    ),
  ];
  const agent = (model, { before = [], after = [], extra = [], options = {}, ...rest } = {}) =>
    createAgent({
      model,
      tools: [...tools, ...extra],
      checkpointer: new MemorySaver(),
      middleware: [...before, guardMiddleware({ guard, approvals: "pause", ...options }), ...after],
      ...rest,
    });
  return { guard, tools, agent, mailed, bodies, decisions };
}

export const sealedSalaries = {
  "doc:salaries": { allow: ["display", "email:*@corp.example"], seal: true },
};

export async function collect(stream) {
  return Array.fromAsync(await stream);
}
