// Checked by `tsc`: the SDK's inference must survive the guard, with no cast.
import { createAgentUIStreamResponse, type LanguageModel, Output, tool, ToolLoopAgent } from "ai";
import { expectTypeOf } from "vitest";
import { z } from "zod";
import { type Guard, guardAgent, guardCalls, sealableTools } from "../src/mod.ts";

declare const guard: Guard;
declare const model: LanguageModel;

const tools = {
  weather: tool({
    inputSchema: z.object({ city: z.string() }),
    execute: ({ city }) => ({ city, degrees: 21 }),
  }),
};
type Weather = { city: string; degrees: number };

const { generateText, streamText } = guardCalls({ guard, conversation: "chat" });
const generated = await generateText({
  model,
  tools,
  prompt: "",
  output: Output.object({ schema: z.object({ warm: z.boolean() }) }),
  toolApproval: { weather: ({ city }) => (city === "Oslo" ? "denied" : undefined) },
});
expectTypeOf(generated.output).toEqualTypeOf<{ warm: boolean }>();
expectTypeOf(generated.staticToolResults[0]?.output).toEqualTypeOf<Weather | undefined>();

const streamed = await streamText({ model, tools, prompt: "" }).staticToolCalls;
expectTypeOf(streamed[0]?.input).toEqualTypeOf<{ city: string } | undefined>();

// @ts-expect-error -- there is no such tool
await generateText({ model, tools, prompt: "", activeTools: ["other"] });

const plain = new ToolLoopAgent({ model, tools, callOptionsSchema: z.object({ id: z.string() }) });
const agent = guardAgent(plain, { guard, conversation: ({ options }) => options.id });
expectTypeOf(agent).toEqualTypeOf(plain);
await createAgentUIStreamResponse({ agent, uiMessages: [], options: { id: "chat" } });

const simple = guardAgent(new ToolLoopAgent({ model, tools }), { guard, conversation: "chat" });
const { staticToolResults } = await simple.generate({ prompt: "" });
expectTypeOf(staticToolResults[0]?.output).toEqualTypeOf<Weather | undefined>();

expectTypeOf(sealableTools(tools, guard)).toEqualTypeOf(tools);
