import {
  AbstractChat,
  convertToModelMessages,
  createAgentUIStreamResponse,
  createUIMessageStreamResponse,
  DefaultChatTransport,
  isStepCount,
  tool,
  ToolLoopAgent,
  toUIMessageStream,
} from "ai";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import {
  call,
  counsel,
  handleIn,
  inside,
  mail,
  mockModel,
  outside,
  read,
  say,
  setUp,
} from "./agent.test-helpers.ts";
import { guardAgent, guardReply, sealableTools } from "./mod.ts";

/** What `useChat` wraps, with plain state in place of React's. */
class Chat extends AbstractChat {
  constructor(route, options) {
    const state = {
      status: "ready",
      messages: [],
      pushMessage: (message) => state.messages.push(structuredClone(message)),
      popMessage: () => state.messages.pop(),
      replaceMessage: (index, message) => (state.messages[index] = structuredClone(message)),
      snapshot: (value) => structuredClone(value),
    };
    const fetch = (_, { body }) => route(JSON.parse(body).messages);
    super({ state, transport: new DefaultChatTransport({ fetch }), ...options });
  }

  async say(text) {
    await this.sendMessage(text === undefined ? undefined : { text });
    if (this.error) throw this.error;
  }

  part(state) {
    return this.lastMessage.parts.findLast((part) => part.state === state);
  }
}

const routes = {
  streamText:
    ({ calls, guard }, model, tools) =>
    async (uiMessages) => {
      const messages = await convertToModelMessages(uiMessages, {
        tools: sealableTools(tools, guard),
      });
      const { stream } = calls.streamText({ model, tools, messages, stopWhen: isStepCount(10) });
      return createUIMessageStreamResponse({
        stream: toUIMessageStream({ stream, originalMessages: uiMessages }),
      });
    },
  ToolLoopAgent({ guard }, model, tools) {
    const options = { guard, conversation: "chat", approvals: "pause" };
    const agent = guardAgent(new ToolLoopAgent({ model, tools }), options);
    return (uiMessages) => createAgentUIStreamResponse({ agent, uiMessages });
  },
};

describe.each(Object.keys(routes))("a useChat route on %s", (name) => {
  function open(options, model, { tools = {}, ...chatOptions } = {}) {
    const app = setUp({ approvals: "pause", ...options });
    return {
      ...app,
      chat: new Chat(routes[name](app, model, { ...app.tools, ...tools }), chatOptions),
    };
  }

  test("a denial and the history's round trip cost nothing", async () => {
    const model = mockModel(
      [say("Reading."), read()],
      mail(outside),
      say("I could not."),
      mail(inside),
    );
    const { chat, mailed } = open({}, model);
    await chat.say("Mail the salaries out.");
    expect(chat.part("output-error").errorText).toContain("budget-exceeded");
    await chat.say("Then mail the boss.");
    expect(mailed).toEqual([inside]);
  });

  test.each([true, false])(
    "a request's sealed value never reaches the model (%s)",
    async (approved) => {
      const sources = {
        "doc:hr/**": { allow: ["display"], ask: [`email:${counsel}`], seal: true },
      };
      const model = mockModel(read(), (prompt) =>
        call("note", { to: counsel, text: handleIn(prompt) }),
      );
      const notes = [];
      const inputSchema = z.object({ to: z.string(), text: z.string() });
      const tools = { note: tool({ inputSchema, execute: ({ text }) => notes.push(text) }) };
      const { chat } = open({ sources, manifests: { note: { writes: ["email:{to}"] } } }, model, {
        tools,
      });
      await chat.say("Tell counsel.");
      const { approval } = chat.part("approval-requested");
      expect(approval.requestReason).toContain("91000");
      await chat.addToolApprovalResponse({ id: approval.id, approved });
      await chat.say();
      await chat.say("Thanks.");
      expect(notes).toHaveLength(approved ? 1 : 0);
      expect(model.prompts.join()).not.toMatch(/(?<![\da-f])91000\b/);
    },
  );

  test("a client's sealed result stays sealed once the route has dropped the tool", async () => {
    const sources = { "doc:hr/**": { allow: ["display"], seal: true } };
    const model = mockModel(call("sheet", {}, "c"));
    const tools = { sheet: tool({ inputSchema: z.object({}) }) };
    const { chat, calls } = open(
      { sources, manifests: { sheet: { reads: ["doc:hr/pay"] } } },
      model,
      { tools },
    );
    await chat.say("Open it.");
    await chat.addToolOutput({ tool: "sheet", toolCallId: "c", output: "Ada earns 91000." });
    await chat.say();
    await calls.generateText({ model, messages: await convertToModelMessages(chat.messages) });
    expect(model.prompts).toHaveLength(3);
    expect(model.prompts.join()).not.toMatch(/(?<![\da-f])91000\b/);
  });

  test.each([
    [{ approved: true }, 1, true],
    [{ approved: true, reason: "conversation" }, 2, false],
    [{ approved: false }, 0, true],
  ])("the user answers %j", async (response, sent, askedAgain) => {
    const model = mockModel(read("legal/deal"), mail(counsel), mail(counsel));
    const { chat, mailed } = open({}, model);
    await chat.say("Tell counsel.");
    const { approval } = chat.part("approval-requested");
    expect(approval.requestReason).toContain(counsel);
    await chat.addToolApprovalResponse({ id: approval.id, ...response });
    await chat.say();
    expect(mailed).toHaveLength(sent);
    expect(chat.part("approval-requested") !== undefined).toBe(askedAgain);
  });

  test("onToolCall fires for allowed calls only, and a denied one reads nothing", async () => {
    const opened = [];
    const open_tab = tool({ inputSchema: z.object({ url: z.string() }), outputSchema: z.string() });
    const tab = (url) => call("open_tab", { url });
    const model = mockModel(
      read(),
      tab("https://outside.example/"),
      tab("https://wiki.example/"),
      mail(inside),
    );
    const { chat, mailed } = open(
      {
        sources: {
          "doc:hr/**": ["display", `email:${inside}`, "url:wiki.example"],
          "url:wiki.example": "*",
        },
        manifests: { open_tab: { reads: ["url:{url}"], writes: ["url:{url}"] } },
      },
      model,
      { tools: { open_tab }, onToolCall: ({ toolCall }) => void opened.push(toolCall) },
    );
    await chat.say("Open it.");
    const tabs = opened.filter(({ toolName }) => toolName === "open_tab");
    expect(tabs.map(({ input }) => input.url)).toEqual(["https://wiki.example/"]);
    await chat.addToolOutput({
      tool: "open_tab",
      toolCallId: tabs[0].toolCallId,
      output: "Opened.",
    });
    await chat.say();
    expect(mailed).toEqual([inside]);
  });

  test("a client's result that is off limits stays from the model in every later turn", async () => {
    const pick = tool({ inputSchema: z.object({}), outputSchema: z.any() });
    const model = mockModel(call("pick"));
    const policy = {
      sources: { "doc:vault/**": [] },
      manifests: { pick: { reads: ["doc:{result.name...}"] } },
    };
    const { chat } = open(policy, model, { tools: { pick } });
    await chat.say("Pick a file.");
    const { toolCallId } = chat.part("input-available");
    await chat.addToolOutput({
      tool: "pick",
      toolCallId,
      output: { name: "vault/a", text: "tangerine" },
    });
    await chat.say();
    await chat.say("And now?");
    expect(model.prompts).toHaveLength(3);
    expect(model.prompts.join()).not.toContain("tangerine");
  });

  test("a sealed value passes output schemas, and is shown without entering the history", async () => {
    const typed = tool({
      inputSchema: z.object({ name: z.string() }),
      outputSchema: z.string(),
      execute: () => "Ada earns 91000.",
      toModelOutput: ({ output }) => ({ type: "text", value: output.trim() }),
    });
    const model = mockModel(read(), (prompt) => say(`Here: ${handleIn(prompt)}`), mail(outside));
    const sources = { "doc:hr/**": { allow: ["display"], seal: true } };
    const { chat, guard, mailed } = open({ sources }, model, { tools: { read: typed } });
    await chat.say("Show me.");
    const { text } = chat.lastMessage.parts.at(-1);
    expect(await guardReply(guard.conversation("chat"), text, { expand: true })).toBe(
      "Here: Ada earns 91000.",
    );
    await chat.say("Mail a greeting.");
    expect(mailed).toEqual([outside]);
    expect(JSON.stringify([chat.messages, model.prompts])).not.toMatch(/(?<![\da-f])91000\b/);
  });
});
