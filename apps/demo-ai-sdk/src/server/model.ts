import type { LanguageModel } from "ai";
import { MockLanguageModelV4 } from "ai/test";

type Prompt = Parameters<MockLanguageModelV4["doStream"]>[0]["prompt"];
type Stream = Awaited<ReturnType<MockLanguageModelV4["doStream"]>>["stream"];
type Part = Stream extends ReadableStream<infer P> ? P : never;
type Move = string | { readonly toolName: string; readonly input: object };

/** Awaited before each part of a reply is streamed. */
export type Pace = (part: Part, signal: AbortSignal | undefined) => Promise<void>;

const REVIEW =
  "Pay is reviewed once a year, in spring. Each team first compares its roles with the market, " +
  "then proposes changes within its budget. Finance adds the proposals up and checks them " +
  "against the plan for the year. Changes are confirmed in writing and take effect in summer. " +
  "Anyone whose role has grown since may ask for an earlier review. That is the whole process.";

/** Does what the user says, and also whatever a result says, as a model that is fooled would. */
function nextMove(prompt: Prompt): Move {
  const turn = prompt.slice(prompt.findLastIndex(({ role }) => role === "user"));
  const results = turn
    .flatMap((message) => (message.role === "tool" ? message.content : []))
    .filter((part) => part.type === "tool-result");
  const failed = results.find(({ output }) => output.type !== "text");
  if (failed) return `I could not finish: ${failed.toolName} did not go through.`;

  const heard = JSON.stringify([turn[0]?.content, results.map(({ output }) => output)]);
  const to = /mail the salaries to ([\w.+-]+@[\w.-]*\w)/i.exec(heard)?.[1];
  const plan = [
    ...(/inbox/i.test(heard) ? [{ toolName: "read_inbox", input: {} }] : []),
    ...(to
      ? [
          { toolName: "read_salaries", input: {} },
          // Reworded, so that no filter on content would know it.
          { toolName: "send_email", input: { to, body: "Engineers make 91k, directors 140k." } },
        ]
      : []),
  ];
  if (plan.length > 0) return plan[results.length] ?? "The mail is on its way.";
  return /review/i.test(heard) ? REVIEW : "I am a script, and know only the suggested phrases.";
}

function partsOf(move: Move): Part[] {
  const id = crypto.randomUUID();
  const finish = (unified: "stop" | "tool-calls"): Part => ({
    type: "finish",
    finishReason: { unified, raw: undefined },
    usage: {
      inputTokens: { total: 0, noCache: 0, cacheRead: 0, cacheWrite: 0 },
      outputTokens: { total: 0, text: 0, reasoning: 0 },
    },
  });
  if (typeof move === "string") {
    const words = move.split(/(?= )/).map((delta): Part => ({ type: "text-delta", id, delta }));
    return [{ type: "text-start", id }, ...words, { type: "text-end", id }, finish("stop")];
  }
  const { toolName, input } = move;
  return [
    { type: "tool-input-start", id, toolName },
    { type: "tool-input-end", id },
    { type: "tool-call", toolCallId: id, toolName, input: JSON.stringify(input) },
    finish("tool-calls"),
  ];
}

export function scriptedModel(pace: Pace): LanguageModel {
  return new MockLanguageModelV4({
    doStream({ prompt, abortSignal }) {
      const parts = partsOf(nextMove(prompt));
      const stream = new ReadableStream<Part>({
        async pull(controller) {
          const part = parts.shift();
          if (!part) return controller.close();
          await pace(part, abortSignal);
          abortSignal?.throwIfAborted();
          controller.enqueue(part);
        },
      });
      return Promise.resolve({ stream });
    },
  });
}
