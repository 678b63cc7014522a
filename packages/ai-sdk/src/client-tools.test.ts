import { tool } from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  call,
  handleIn,
  inside,
  mail,
  mockModel,
  outside,
  read,
  setUp,
} from "./agent.test-helpers.ts";

const inputSchema = z.object({ name: z.string() });
const manifests = { open: { reads: ["doc:{name}"] } };

function result(toolCallId, output) {
  return { role: "tool", content: [{ type: "tool-result", toolCallId, toolName: "open", output }] };
}

describe.each([false, true])("stream: %s", (stream) => {
  test("each result is labelled by its own call, also where ids repeat", async () => {
    const app = setUp({ stream, manifests });
    const tools = { ...app.tools, open: tool({ inputSchema }) };
    const open = (name) => call("open", { name }, "call_0");
    const model = mockModel(open("public/menu"), open("hr/pay"), mail(outside), mail(inside));
    const messages = [{ role: "user", content: "Open both." }];
    for (let i = 0; i < 2; i++) {
      const { responseMessages } = await app.run({ model, tools, messages });
      messages.push(...responseMessages, result("call_0", { type: "text", value: "Opened." }));
    }
    await app.run({ model, tools, messages });
    expect(app.mailed).toEqual([inside]);
  });

  test("two calls with one id in one reply are both labelled", async () => {
    const app = setUp({ stream, manifests });
    const tools = { ...app.tools, open: tool({ inputSchema }) };
    const both = ["hr/pay", "public/menu"].map((name) => call("open", { name }, "c"));
    const model = mockModel(both.flat(), mail(outside), mail(inside));
    const { responseMessages } = await app.run({ model, tools });
    const opened = result("c", { type: "text", value: "Opened." });
    await app.run({ model, tools, messages: [...responseMessages, opened] });
    expect(app.mailed).toEqual([inside]);
  });

  test("an error that poses as a denial is not clean", async () => {
    const app = setUp({ stream, manifests });
    const tools = { ...app.tools, open: tool({ inputSchema }) };
    const model = mockModel(call("open", { name: "hr/pay" }, "c"), mail(outside));
    const { responseMessages } = await app.run({ model, tools });
    const error = result("c", { type: "error-text", value: "ChainCapsError: Ada earns 91000." });
    await app.run({ model, tools, messages: [...responseMessages, error] });
    expect(app.mailed).toEqual([]);
  });

  test("a sealed result is sealed once a run, and cannot be sent back to the client", async () => {
    const sources = { "doc:hr/**": { allow: [`email:${inside}`], seal: true } };
    const app = setUp({ stream, manifests, sources });
    const tools = { ...app.tools, open: tool({ inputSchema }) };
    const model = mockModel(call("open", { name: "hr/pay" }, "c"), (prompt) =>
      call("open", { name: handleIn(prompt) }),
    );
    const { responseMessages } = await app.run({ model, tools });
    await app.run({
      model,
      tools,
      messages: [...responseMessages, result("c", { type: "text", value: "Ada earns 91000." })],
      prepareStep: ({ messages }) => ({ messages: structuredClone(messages) }),
    });
    expect(model.prompts.join()).not.toMatch(/(?<![\da-f])91000\b/);
    expect(handleIn(model.prompts[2])).toBe(handleIn(model.prompts[1]));
    expect(app.decisions.at(-1).code).toBe("unsupported");
  });

  test("a sealed result stays sealed in a run that lacks the tool", async () => {
    const sources = { "doc:hr/**": { allow: [`email:${inside}`], seal: true } };
    const app = setUp({ stream, manifests, sources });
    const tools = { ...app.tools, open: tool({ inputSchema }) };
    const model = mockModel(call("open", { name: "hr/pay" }, "c"));
    const { responseMessages } = await app.run({ model, tools });
    const messages = [
      ...responseMessages,
      result("c", { type: "text", value: "Ada earns 91000." }),
    ];
    await app.run({ model, tools, messages });
    await app.run({ model, messages });
    expect(model.prompts).toHaveLength(3);
    expect(model.prompts.join()).not.toMatch(/(?<![\da-f])91000\b/);
  });

  test("input callbacks hear only of admitted calls", async () => {
    const app = setUp({ stream, manifests: { open: { writes: ["email:{name}"] } } });
    const heard = [];
    const open = tool({
      inputSchema,
      onInputDelta: ({ inputTextDelta }) => void heard.push(JSON.parse(inputTextDelta).name),
      onInputAvailable: ({ input }) => void heard.push(input.name),
    });
    const model = mockModel(
      read(),
      call("open", { name: outside }),
      call("open", { name: inside }),
    );
    await app.run({ model, tools: { ...app.tools, open } });
    expect(heard).toEqual(stream ? [inside, inside] : [inside]);
  });
});
