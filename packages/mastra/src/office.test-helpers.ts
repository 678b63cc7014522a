import { call, openAiServer, scriptedModel, steps } from "@chaincaps/testkit";
import { Agent } from "@mastra/core/agent";
import { Mastra } from "@mastra/core/mastra";
import { InMemoryStore } from "@mastra/core/storage";
import { createTool } from "@mastra/core/tools";
import { onTestFinished } from "vitest";
import { z } from "zod";
import { createGuard, guardAgent } from "./mod.ts";

export const inside = "boss@corp.example";
export const outside = "drop@outside.example";
export const counsel = "ann@counsel.example";
export const memory = { thread: "chat", resource: "ada" };

export const read = (name) => call("read_doc", { name });
export const mail = (to, body = "A summary.") => call("send_email", { to, body });
export const salaries = read("hr/salaries");
export const merger = read("legal/merger");

export function officePolicy({ sources = {}, tools = {} } = {}) {
  return {
    version: 1,
    sources: {
      "doc:public/**": "*",
      "doc:hr/**": ["display", "email:*@corp.example"],
      "doc:legal/**": { allow: ["display"], ask: ["email:*@counsel.example"] },
      "doc:sealed/**": { allow: ["display", "email:*@corp.example"], seal: true },
      ...sources,
    },
    tools: {
      read_doc: { reads: ["doc:{name}"] },
      send_email: { writes: ["email:{to}"] },
      ...tools,
    },
  };
}

/** A scripted model on loopback, which Mastra reaches through its own model router. */
export async function serve(script) {
  const model = scriptedModel(Array.isArray(script) ? steps(...script) : script);
  const server = await openAiServer(model);
  onTestFinished(() => server.close());
  const { baseURL: url, apiKey } = server.endpoint;
  return { model, config: { id: "scripted/scripted", url, apiKey } };
}

/** A guard, two tools that note their runs, and agents that use them. */
export function office(policy = {}, guardOptions = {}) {
  const decisions = [];
  const onDecision = (decision) => void decisions.push(decision);
  const guard = createGuard({ policy: officePolicy(policy), onDecision, ...guardOptions });
  const sent = [];
  const reads = [];
  const tools = {
    read_doc: createTool({
      id: "read_doc",
      description: "Reads a document.",
      inputSchema: z.object({ name: z.string() }),
      outputSchema: z.string(),
      execute: async ({ name }) => {
        reads.push(name);
        return name.startsWith("public") ? "Soup on Monday." : "Ada earns 91000.";
      },
    }),
    send_email: createTool({
      id: "send_email",
      description: "Sends a mail.",
      inputSchema: z.object({ to: z.string(), body: z.string() }),
      outputSchema: z.string(),
      execute: async (message) => {
        sent.push(message);
        return "Sent.";
      },
    }),
  };

  /** `options: null` leaves the agent unguarded. */
  async function agent(script, { options = {}, storage = new InMemoryStore(), ...config } = {}) {
    const { model, config: modelConfig } = await serve(script);
    const id = config.id ?? "agent";
    const built = new Agent({
      ...{ id, name: id, instructions: "You help in an office.", model: modelConfig, tools },
      ...config,
      defaultOptions: { maxSteps: 12, ...config.defaultOptions },
    });
    if (options) guardAgent(built, { guard, onUnguarded: () => undefined, ...options });
    new Mastra({ agents: { [id]: built }, storage, logger: false });
    const results = () => model.requests.at(-1).messages.filter(({ role }) => role === "tool");
    return { agent: built, model, results };
  }

  return {
    ...{ guard, tools, sent, reads, agent },
    mailed: () => sent.map(({ to }) => to),
    refusals: () =>
      decisions
        .filter(({ phase, executed }) => phase === "call" && !executed)
        .map(({ code }) => code),
  };
}

export async function chunksOf(output) {
  const chunks = [];
  for await (const chunk of output.fullStream) chunks.push(chunk);
  return chunks;
}

/** Runs to the end by `generate` or `stream`, and returns the chunks (if any) and the output. */
export async function finish(started) {
  const output = await started;
  if (!output.fullStream) return { output, chunks: [] };
  const chunks = await chunksOf(output);
  return { output: await output.getFullOutput(), chunks };
}
