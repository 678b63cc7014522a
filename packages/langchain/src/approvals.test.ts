import { Command, interrupt } from "@langchain/langgraph";
import { createAgent, tool } from "langchain";
import { expect, test } from "vitest";
import { z } from "zod";
import { guardMiddleware, pendingApprovals, resumeWith } from "./mod.ts";
import {
  call,
  inside,
  mail,
  office,
  partner,
  read,
  say,
  script,
  thread,
} from "./office.test-helpers.ts";

const other = "sam@partner.example";
const allow = (request, scope?) => ({ request, answer: { allow: true, scope } });

test("a resume value approves only the request that it names", async () => {
  const { agent, mailed } = office();
  const chat = agent(script(read(), [mail(partner), mail(other), mail(inside)]));
  const [first, second] = pendingApprovals(await chat.invoke(say(), thread));
  for (const resume of [true, { allow: true }]) {
    expect(pendingApprovals(await chat.invoke(new Command({ resume }), thread))).toHaveLength(2);
  }
  expect(mailed).toEqual([inside]);

  expect(pendingApprovals(await chat.invoke(resumeWith([allow(first)]), thread))).toEqual([second]);
  expect(pendingApprovals(await chat.graph.getState(thread))).toEqual([second]);
  expect(mailed).toEqual([inside, partner]);
  await chat.invoke(resumeWith([allow(second)]), thread);
  expect(mailed).toEqual([inside, partner, other]);
});

test("a refusal holds though a grant has made the call allowed", async () => {
  const { agent, bodies } = office();
  const chat = agent(script(read(), [mail(partner, "a"), mail(partner, "b")]));
  const [first, second] = pendingApprovals(await chat.invoke(say(), thread));
  const refusal = { request: second, answer: { allow: false } };
  await chat.invoke(resumeWith([allow(first, "conversation"), refusal]), thread);
  expect(bodies).toEqual(["a"]);
});

test("an answer given to the guard itself needs no resume value", async () => {
  const { agent, guard, mailed } = office();
  const chat = agent(script(read(), mail(partner)));
  const [request] = pendingApprovals(await chat.invoke(say(), thread));
  await guard.approvals.answer(request.id, { allow: true });
  await chat.invoke(null, thread);
  expect(mailed).toEqual([partner]);
});

test("with no checkpointer, a call that needs approval is denied", async () => {
  const { agent, mailed, decisions } = office();
  await agent(script(read(), mail(partner)), { checkpointer: undefined }).invoke(say(), thread);
  expect(mailed).toEqual([]);
  expect(decisions.at(-1).code).toBe("approval-required");
});

test("a tool's own interrupt works as before", async () => {
  const { agent } = office({ tools: { ask: {} } });
  const ask = tool(() => interrupt("Which?"), { name: "ask", schema: z.object({}) });
  const chat = agent(script(call("ask")), { extra: [ask] });
  expect((await chat.invoke(say(), thread)).__interrupt__).toMatchObject([{ value: "Which?" }]);
  expect((await chat.invoke(new Command({ resume: "This." }), thread)).messages[2].text).toBe(
    "This.",
  );
});

test("a client's tool is handed out after approval, and its result comes back", async () => {
  const { agent, mailed } = office({ tools: { share: { writes: ["email:{to}"] } } });
  const share = tool({ name: "share", description: "", schema: z.object({ to: z.string() }) });
  const chat = agent(script(read(), call("share", { to: partner }), mail(inside)), {
    extra: [share],
  });
  const [request] = pendingApprovals(await chat.invoke(say(), thread));
  const { __interrupt__ } = await chat.invoke(resumeWith([allow(request)]), thread);
  expect(__interrupt__).toMatchObject([{ value: { type: "tool" } }]);
  const { messages } = await chat.invoke(new Command({ resume: "Shared." }), thread);
  expect(messages[4].text).toBe("Shared.");
  expect(mailed).toEqual([inside]);
});

test.each([{}, { isolate: true }])("a sub-agent's call pauses its parent: %j", async (manifest) => {
  const { agent, guard, tools, mailed } = office({ tools: { helper: manifest } });
  const model = script(read(), mail(partner));
  const inner = createAgent({
    model,
    tools,
    middleware: [guardMiddleware({ guard, approvals: "pause" })],
  });
  const helper = tool(async () => (await inner.invoke(say())).messages.at(-1).text, {
    name: "helper",
    schema: z.object({}),
  });
  const chat = agent(script(call("helper")), { extra: [helper] });
  const [request] = pendingApprovals(await chat.invoke(say(), thread));
  expect(mailed).toEqual([]);
  expect(pendingApprovals(await chat.invoke(resumeWith([allow(request)]), thread))).toEqual([]);
  expect(mailed).toEqual([partner]);
});
