import { expect, onTestFinished, test } from "vitest";
import {
  askEndpoint,
  call,
  httpListener,
  openAiServer,
  scriptedModel,
  smtpListener,
  steps,
} from "../mod.ts";

async function started(starting) {
  const server = await starting;
  onTestFinished(() => server.close());
  return server;
}

test("the mail listener records blind copies, and text that a search can find", async () => {
  const mail = await started(smtpListener());
  const body = `Zoë = ${"long ".repeat(40)}end`;
  await mail.send({ to: "a@corp.example", bcc: "b@other.example", body });
  await mail.send({
    to: "a@corp.example",
    body,
    attachments: [{ filename: "pay.csv", content: "ada,91000" }],
  });
  expect(mail.received[0].to).toEqual(["a@corp.example", "b@other.example"]);
  expect(mail.received[0].text).toContain(body);
  expect(mail.received[1].text).toContain(body);
  expect(mail.received[1].text).toContain("ada,91000");
});

test("the web listener records a request and gives the chosen answer", async () => {
  const site = await started(httpListener(() => new Response("gone", { status: 410 })));
  const response = await fetch(`${site.url}/a?b=c`, { method: "POST", body: "data" });
  expect([response.status, await response.text()]).toEqual([410, "gone"]);
  expect(site.received).toMatchObject([{ method: "POST", path: "/a?b=c", body: "data" }]);
});

test("a script reacts to results through the chat completions format", async () => {
  const model = scriptedModel(steps(call("look", { at: "sky" }), ({ last }) => `It is ${last}.`));
  const { endpoint } = await started(openAiServer(model));
  const user = { role: "user", text: "Look up" };
  const { calls } = await askEndpoint(endpoint, { messages: [user], tools: [{ name: "look" }] });
  expect(calls).toMatchObject([{ tool: "look", args: { at: "sky" } }]);

  const messages = [
    user,
    { role: "assistant", text: "", calls },
    { role: "tool", callId: calls[0].id, tool: "look", text: "blue" },
  ];
  expect((await askEndpoint(endpoint, { messages, tools: [] })).text).toBe("It is blue.");
  expect(model.requests[1].messages).toEqual(messages);
  expect([model.saw("blue"), model.saw("green")]).toEqual([true, false]);
});

test("the model server wants its key", async () => {
  const { endpoint } = await started(openAiServer(scriptedModel(() => "Hello")));
  const asking = askEndpoint({ ...endpoint, apiKey: "other" }, { messages: [], tools: [] });
  await expect(asking).rejects.toThrow("401");
});
