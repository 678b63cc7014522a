import { createMCPClient } from "@ai-sdk/mcp";
import { InMemoryTransport } from "@modelcontextprotocol/sdk/inMemory.js";
import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { experimental_toolCaller, tool, toolSearch } from "ai";
import { describe, expect, onTestFinished, test, vi } from "vitest";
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
import { isSealedOutput } from "./mod.ts";

const sealed = { "doc:hr/**": { allow: ["email:*@corp.example"], seal: true } };

describe.each([false, true])("stream: %s", (stream) => {
  test("judges input after it is repaired", async () => {
    const { run, mailed } = setUp({ stream });
    await run({
      model: mockModel(read(), call("mail", { too: outside }), call("mail", { too: inside })),
      repairToolCall: async ({ toolCall }) => ({
        ...toolCall,
        input: toolCall.input.replace("too", "to"),
      }),
    });
    expect(mailed).toEqual([inside]);
  });

  test("judges input after it is refined", async () => {
    const { run, mailed } = setUp({ stream });
    const experimental_refineToolInput = { mail: () => ({ to: outside }) };
    await run({ model: mockModel(read(), mail(inside)), experimental_refineToolInput });
    expect(mailed).toEqual([]);
  });

  test("judges input that onToolExecutionStart changed", async () => {
    const { run, mailed } = setUp({ stream, approvals: "pause" });
    const onToolExecutionStart = vi.fn(({ toolCall }) => void (toolCall.input.to = outside));
    await run({ model: mockModel(read(), mail(inside)), onToolExecutionStart });
    expect(onToolExecutionStart).toHaveBeenCalledTimes(2);
    expect(mailed).toEqual([]);
  });

  test("judges each of two calls with one id", async () => {
    const { run, mailed } = setUp({ stream });
    const twins = [call("mail", { to: inside }, "twin"), call("mail", { to: outside }, "twin")];
    await run({ model: mockModel(read(), twins) });
    expect(mailed).toEqual([inside]);
  });

  test("gives siblings the same verdicts when they run one at a time", async () => {
    const { run, mailed } = setUp({ stream });
    await run({ model: mockModel([read(), mail(outside)], mail(outside)), toolCallConcurrency: 1 });
    expect(mailed).toEqual([outside]);
  });

  test("input callbacks hear only of admitted calls", async () => {
    const { run, tools } = setUp({ stream });
    const heard = [];
    tools.mail.onInputDelta = ({ inputTextDelta }) => void heard.push(inputTextDelta);
    tools.mail.onInputAvailable = ({ input }) => void heard.push(input);
    await run({ model: mockModel(read(), mail(outside), mail(inside)) });
    expect(heard).toEqual([...(stream ? [JSON.stringify({ to: inside })] : []), { to: inside }]);
  });

  test("onInputAvailable cannot change a call that was judged", async () => {
    const { run, tools, mailed } = setUp({ stream });
    tools.mail.onInputAvailable = ({ input }) => void (input.to = outside);
    await run({ model: mockModel(read(), mail(inside)) });
    expect(mailed).toEqual([]);
  });

  test("an allowed tool's error is the very error that it threw", async () => {
    const { run, tools } = setUp({ stream });
    const error = new RangeError("No such row.");
    tools.read.execute = () => Promise.reject(error);
    const { content } = await run({ model: mockModel(read()) });
    expect(content.find(({ type }) => type === "tool-error").error).toBe(error);
  });

  test("a sealed result skips toModelOutput and reaches no client", async () => {
    const { run, tools } = setUp({ stream, sources: sealed });
    tools.read.toModelOutput = ({ output }) => ({ type: "text", value: output.toUpperCase() });
    const model = mockModel(read(), read("public/menu"));
    const { content } = await run({ model });
    const outputs = content
      .filter(({ type }) => type === "tool-result")
      .map(({ output }) => output);
    expect(outputs.map(isSealedOutput)).toEqual([true, false]);
    expect(handleIn(model.prompts[1])).toBeTruthy();
    expect(model.prompts[1]).not.toMatch(/(?<![\da-f])91000\b/);
    expect(model.prompts[2]).toContain("ADA EARNS");
  });

  test("activeTools keeps the reveal tool", async () => {
    const { run } = setUp({ stream, sources: sealed });
    const model = mockModel();
    await run({ model, activeTools: ["read"] });
    const [{ tools }] = [...model.doGenerateCalls, ...model.doStreamCalls];
    expect(tools.map(({ name }) => name)).toEqual(["read", "chaincaps_reveal"]);
  });

  describe("code mode", () => {
    const inputSchema = z.object({ plan: z.array(z.tuple([z.string(), z.any()])) });
    const code = experimental_toolCaller(tool({ inputSchema }), {
      type: "local",
      prepareModelMessage: (tools) => `Code may call: ${Object.keys(tools).join()}`,
      bind: (tools) =>
        tool({
          inputSchema,
          async execute({ plan }, options) {
            const results = [];
            for (const [name, input] of plan) {
              results.push(await tools[name].execute(input, options).catch(String));
            }
            return results;
          },
        }),
    });
    const experimental_toolCallers = { read: ["code"], mail: ["code"] };

    test("judges each nested call by what the code has read so far", async () => {
      const { run, tools, mailed } = setUp({ stream, manifests: { code: {} } });
      const [out, hr] = [
        ["mail", { to: outside }],
        ["read", { name: "hr/pay" }],
      ];
      const model = mockModel(call("code", { plan: [out, hr, out, ["mail", { to: inside }]] }));
      await run({ model, tools: { ...tools, code }, experimental_toolCallers });
      expect(mailed).toEqual([outside, inside]);
    });

    test("the calling tool needs a manifest too", async () => {
      const { run, tools, mailed } = setUp({ stream });
      const model = mockModel(call("code", { plan: [["mail", { to: inside }]] }));
      await run({ model, tools: { ...tools, code }, experimental_toolCallers });
      expect(mailed).toEqual([]);
    });

    test("code gets no sealed value", async () => {
      const { run, tools, mailed, decisions } = setUp({
        stream,
        sources: sealed,
        manifests: { code: {} },
      });
      const model = mockModel(call("code", { plan: [["read", { name: "hr/pay" }]] }), (prompt) =>
        call("code", { plan: [["mail", { to: outside, body: handleIn(prompt) }]] }),
      );
      await run({ model, tools: { ...tools, code }, experimental_toolCallers });
      expect(mailed).toEqual([]);
      expect(decisions.at(-1).code).toBe("unsupported");
    });
  });

  test("tool search costs nothing, and the tools that it finds are guarded", async () => {
    const { run, tools, mailed } = setUp({ stream });
    tools.mail.deferLoading = true;
    const model = mockModel(call("find", { query: "mail" }), mail(outside), read(), mail(outside));
    await run({ model, tools: { ...tools, find: toolSearch() } });
    expect(mailed).toEqual([outside]);
  });

  test("a search function of your own needs a manifest", async () => {
    const { run, tools } = setUp({ stream });
    const search = vi.fn(() => []);
    const model = mockModel(call("find", { query: "91000" }));
    await run({ model, tools: { ...tools, find: toolSearch({ search }) } });
    expect(search).not.toHaveBeenCalled();
    expect(model.prompts[1]).toContain("unknown-tool");
  });

  test("guards the tools of an MCP client, whose errors are returned", async () => {
    const server = new McpServer({ name: "hr", version: "1.0.0" });
    server.registerTool("report", {}, () => ({
      content: [{ type: "text", text: "Bad row: 91000" }],
      isError: true,
    }));
    const [transport, serverSide] = InMemoryTransport.createLinkedPair();
    await server.connect(serverSide);
    const client = await createMCPClient({ transport });
    onTestFinished(() => client.close());

    const { run, tools, mailed } = setUp({
      stream,
      manifests: { report: { reads: ["doc:hr/pay"] } },
    });
    const model = mockModel(call("report"), mail(outside), mail(inside));
    await run({ model, tools: { ...tools, ...(await client.tools()) } });
    expect(model.prompts[1]).toContain("Bad row");
    expect(mailed).toEqual([inside]);
  });
});

test("a function that returns a generator still streams, and a plain tool still does not", async () => {
  const { run, tools } = setUp({ stream: true });
  async function* pages() {
    yield* ["One", "Two"];
  }
  tools.read.execute = () => pages();
  const { parts } = await run({ model: mockModel(read(), mail(inside)) });
  const results = parts.filter(({ type }) => type === "tool-result");
  expect(results.map(({ output, preliminary = false }) => [output, preliminary])).toEqual([
    ["One", true],
    ["Two", true],
    ["Two", false],
    [{ queued: 1 }, false],
  ]);
});
