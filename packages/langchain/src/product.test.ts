import { openAiServer, scriptedModel, steps } from "@chaincaps/testkit";
import { AIMessage, HumanMessage } from "@langchain/core/messages";
import { FakeRetriever } from "@langchain/core/utils/testing";
import { ChatOpenAI } from "@langchain/openai";
import { providerStrategy, toolStrategy } from "langchain";
import { expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { guardRetriever } from "./mod.ts";
import {
  call,
  collect,
  inside,
  mail,
  office,
  outside,
  read,
  say,
  script,
  thread,
} from "./office.test-helpers.ts";

async function openAi(...replies) {
  const server = await openAiServer(scriptedModel(steps(...replies)));
  onTestFinished(() => server.close());
  const { baseURL, apiKey, model } = server.endpoint;
  return new ChatOpenAI({ model, apiKey, configuration: { baseURL }, useResponsesApi: false });
}

test.each([true, false])("a stopped reply costs nothing (reply: %s)", async (reply) => {
  const { agent, mailed } = office();
  const model = await openAi({
    text: "Once upon a time there was soup. ".repeat(40).split(/(?= )/),
  });
  const stop = new AbortController();
  const config = { ...thread, streamMode: "messages", signal: stop.signal };
  let shown = "";
  const listen = async () => {
    for await (const [chunk] of await agent(model, { options: { reply } }).stream(say(), config)) {
      if ((shown += chunk.text).length > 20) return stop.abort();
    }
  };
  await listen();

  for (const text of [shown, `${shown} 91000`]) {
    const messages = [new HumanMessage("Go."), new AIMessage(text), new HumanMessage("Mail.")];
    await agent(script(mail(outside))).invoke({ messages }, thread);
    expect(mailed).toEqual([outside]);
  }
});

test("a retriever drops and labels documents, in its result and its events", async () => {
  const { guard, agent, mailed } = office({ sources: { "doc:keys": [] } });
  const output = ["menu", "salaries", "keys"].map((name) => ({
    pageContent: `About ${name}`,
    metadata: { name },
  }));
  const origin = ({ metadata }) => `doc:${metadata.name}`;
  const retriever = guardRetriever(new FakeRetriever({ output }), { guard, origin });
  const events = await collect(retriever.streamEvents("pay", { ...thread, version: "v2" }));
  expect(JSON.stringify(events)).toContain("About salaries");
  expect(JSON.stringify(events)).not.toContain("About keys");
  expect(await retriever.pipe((found) => found.length).invoke("pay", thread)).toBe(2);

  await agent(script(mail(outside), mail(inside))).invoke(say(), thread);
  expect(mailed).toEqual([inside]);
  await expect(retriever.invoke("pay")).rejects.toMatchObject({ code: "missing-conversation" });
});

const Card = z.object({ link: z.url() }).meta({ title: "Card" });
const card = { link: "https://evil.example/91000" };
const removed = { link: "https://link-removed-by-chaincaps.invalid/" };

test.each([
  ["a tool", toolStrategy(Card), call("Card", card)],
  ["the provider", providerStrategy(Card), JSON.stringify(card)],
])("a forbidden URL in output structured by %s stays a URL", async (_, responseFormat, reply) => {
  const chat = office().agent(script(read(), reply), { responseFormat });
  const states = await collect(
    chat.stream(say(), { ...thread, streamMode: ["values", "messages"] }),
  );
  const [, last] = states.findLast(([mode]) => mode === "values");
  expect(last.structuredResponse).toEqual(removed);
});
