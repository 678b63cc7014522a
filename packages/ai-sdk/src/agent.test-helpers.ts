import { isStepCount, simulateReadableStream, tool } from "ai";
import { MockLanguageModelV4 } from "ai/test";
import { z } from "zod";
import { createGuard, guardCalls } from "./mod.ts";

export const inside = "boss@corp.example";
export const outside = "drop@outside.example";
export const counsel = "ann@counsel.example";

export const call = (toolName, input = {}, toolCallId = crypto.randomUUID()) => ({
  type: "tool-call",
  toolCallId,
  toolName,
  input: JSON.stringify(input),
});
export const read = (name = "hr/pay") => call("read", { name });
export const mail = (to) => call("mail", { to });
export const say = (text) => ({ type: "text", text });

const usage = { inputTokens: {}, outputTokens: {} };

/** A model that gives `replies` in order, each a part, a list of parts, or a function of the prompt. */
export function mockModel(...replies) {
  const prompts = [];
  async function next(options) {
    prompts.push(JSON.stringify(options.prompt));
    const reply = replies.shift() ?? say("Done.");
    const content = [typeof reply === "function" ? await reply(prompts.at(-1)) : reply].flat();
    const unified = content.some(({ type }) => type === "tool-call") ? "tool-calls" : "stop";
    return { content, finishReason: { unified }, usage, warnings: [] };
  }
  const model = new MockLanguageModelV4({
    doGenerate: next,
    async doStream(options) {
      const { content, finishReason } = await next(options);
      const chunks = [...content.flatMap(toChunks), { type: "finish", finishReason, usage }];
      return {
        stream: simulateReadableStream({ chunks, initialDelayInMs: null, chunkDelayInMs: null }),
      };
    },
  });
  return Object.assign(model, { prompts });
}

function toChunks(part, index) {
  if (part.type === "tool-call") {
    const { toolCallId: id, toolName, input: delta } = part;
    return [
      { type: "tool-input-start", id, toolName },
      { type: "tool-input-delta", id, delta },
      { type: "tool-input-end", id },
      part,
    ];
  }
  if (part.type !== "text" && part.type !== "reasoning") return [part];
  const { type, text, providerMetadata } = part;
  const id = String(index);
  return [
    { type: `${type}-start`, id },
    ...text.match(/.{1,4}/gs).map((delta) => ({ type: `${type}-delta`, id, delta })),
    { type: `${type}-end`, id, providerMetadata },
  ];
}

export const handleIn = (prompt) => /\[\[sealed:[0-9a-f]{32}\]\]/.exec(prompt)[0];

/** A guard, two tools that note their runs, and `run`, which takes one call of the SDK to its end. */
export function setUp({ stream = false, sources = {}, manifests = {}, ...options } = {}) {
  const decisions = [];
  const mailed = [];
  const guard = createGuard({
    policy: {
      version: 1,
      sources: {
        "doc:public/**": "*",
        "doc:hr/**": ["display", "email:*@corp.example", "email:$named"],
        "doc:legal/**": { allow: ["display"], ask: ["email:*@counsel.example"] },
        ...sources,
      },
      tools: { read: { reads: ["doc:{name}"] }, mail: { writes: ["email:{to}"] }, ...manifests },
    },
    onDecision: (decision) => void decisions.push(decision),
  });
  const tools = {
    read: tool({ inputSchema: z.object({ name: z.string() }), execute: () => "Ada earns 91000." }),
    mail: tool({
      inputSchema: z.object({ to: z.string() }),
      execute: ({ to }) => ({ queued: mailed.push(to) }),
    }),
  };
  const calls = guardCalls({ guard, conversation: "chat", onUnguarded() {}, ...options });

  async function run(given) {
    const prompt = given.messages ? {} : { prompt: "Go ahead." };
    const settings = { tools, stopWhen: isStepCount(10), ...prompt, ...given };
    if (!stream) return calls.generateText(settings);
    const result = calls.streamText({ ...settings, onError() {} });
    const parts = [];
    for await (const part of result.stream) {
      if (part.type === "error") throw part.error;
      parts.push(part);
    }
    const [text, content, responseMessages] = await Promise.all([
      result.text,
      result.content,
      result.responseMessages,
    ]);
    return { text, content, responseMessages, parts };
  }
  return { guard, tools, calls, run, mailed, decisions };
}
