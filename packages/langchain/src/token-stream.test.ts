import { call, openAiServer, scriptedModel, steps } from "@chaincaps/testkit";
import { AIMessage } from "@langchain/core/messages";
import { ChatOpenAI } from "@langchain/openai";
import { initChatModel } from "langchain";
import { describe, expect, onTestFinished, test } from "vitest";
import { collect, office, read, say, script, thread } from "./office.test-helpers.ts";

const text = "Pay is high. ![a](https://evil.example/91000) See https://evil.example/91000";
const defused =
  "Pay is high. ![a] (https[://]evil[.]example/91000) See https[://]evil[.]example/91000";

const models = {
  ChatOpenAI: (fields) => new ChatOpenAI(fields),
  "ChatOpenAI that always streams": (fields) => new ChatOpenAI({ ...fields, streaming: true }),
  initChatModel: (fields) => initChatModel(`openai:${fields.model}`, fields),
};

describe.each(Object.entries(models))("%s", (_, makeModel) => {
  async function start() {
    const reply = { text: text.match(/.{1,3}/g) };
    const server = await openAiServer(
      scriptedModel(steps(call("read", { name: "salaries" }), reply)),
    );
    onTestFinished(() => server.close());
    const { baseURL, apiKey, model } = server.endpoint;
    const fields = { model, apiKey, configuration: { baseURL }, useResponsesApi: false };
    const world = office();
    return { ...world, chat: world.agent(await makeModel(fields)) };
  }

  test("stream mode messages", async () => {
    const { chat, decisions } = await start();
    const parts = await collect(chat.stream(say(), { ...thread, streamMode: "messages" }));
    const tokens = parts.filter(([{ type }]) => type === "ai").map(([message]) => message.text);
    expect(tokens.join("")).toBe(defused);
    expect(tokens).toContain("Pay");
    expect(decisions.filter(({ verdict }) => verdict === "deny")).toHaveLength(1);
  });

  test("events, version 2", async () => {
    const events = await collect(
      (await start()).chat.streamEvents(say(), { ...thread, version: "v2" }),
    );
    const tokens = events.filter(({ event }) => event === "on_chat_model_stream");
    expect(tokens.map(({ data }) => data.chunk.text).join("")).toBe(defused);
    expect(JSON.stringify(events)).not.toContain("https://evil");
  });

  test("events, version 3", async () => {
    const run = await (await start()).chat.streamEvents(say(), { ...thread, version: "v3" });
    let shown = "";
    for await (const message of run.messages)
      for await (const token of message.text) shown += token;
    expect(shown).toBe(defused);
    expect((await run.output).messages.at(-1).text).toBe(defused);
    expect(JSON.stringify(await collect(run))).not.toContain("https://evil");
  });
});

test("a link is defused whether text blocks are shown joined or apart", async () => {
  const reply = (...texts) =>
    new AIMessage({ content: texts.map((part) => ({ type: "text", text: part })) });
  for (const parts of [
    ["![a](ht", "tp:evil.example)"],
    ["```\n", "![a](http:evil.example)"],
  ]) {
    const { messages } = await office()
      .agent(script(read(), reply(...parts)))
      .invoke(say(), thread);
    expect(messages.at(-1).text).toContain("![a] (http[:]evil[.]example)");
  }
});
