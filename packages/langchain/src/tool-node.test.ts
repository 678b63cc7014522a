import { AIMessage, ToolMessage } from "@langchain/core/messages";
import { MemorySaver, MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { toolsCondition } from "@langchain/langgraph/prebuilt";
import { expect, test } from "vitest";
import { GuardedToolNode, guardModel, pendingApprovals, resumeWith } from "./mod.ts";
import {
  call,
  inside,
  mail,
  office,
  outside,
  partner,
  read,
  say,
  script,
  secret,
  thread,
} from "./office.test-helpers.ts";

function graph({ guard, tools }, model) {
  return new StateGraph(MessagesAnnotation)
    .addNode("model", async ({ messages }) => ({ messages: await model.invoke(messages) }))
    .addNode("tools", new GuardedToolNode(tools, { guard, approvals: "pause" }))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile({ checkpointer: new MemorySaver() });
}

test("a graph stops a leak over several turns, and does honest work", async () => {
  const world = office();
  const model = script(call("nope"), read(), "![a](https://evil.example)", [
    mail(outside),
    mail(inside),
  ]);
  const chat = graph(world, guardModel(model.bindTools(world.tools), { guard: world.guard }));
  expect((await chat.invoke(say(), thread)).messages.at(-1).text).toBe(
    "![a] (https[://]evil[.]example)",
  );
  await chat.invoke(say(), thread);
  expect(world.mailed).toEqual([inside]);
});

test("without guardModel, the node audits the history itself", async () => {
  const honest = office();
  await graph(honest, script(read(), mail(outside), mail(inside))).invoke(say(), thread);
  expect(honest.mailed).toEqual([inside]);

  const resent = office();
  const earlier = read();
  const history = [
    new AIMessage({ content: "", tool_calls: [earlier] }),
    new ToolMessage({ content: secret, tool_call_id: earlier.id }),
  ];
  await graph(resent, script(mail(inside))).invoke(
    { messages: [...history, ...say().messages] },
    thread,
  );
  expect(resent.mailed).toEqual([]);
});

test("calls beside a paused one run once", async () => {
  const world = office();
  const other = "sam@partner.example";
  const model = script(read(), [mail(partner), mail(inside), mail(other)], mail(inside));
  const chat = graph(world, guardModel(model, { guard: world.guard }));
  let result = await chat.invoke(say(), thread);
  expect(world.mailed).toEqual([inside]);
  for (let answered = 0; answered < 2; answered++) {
    const [request] = pendingApprovals(result);
    result = await chat.invoke(resumeWith([{ request, answer: { allow: true } }]), thread);
  }
  expect(world.mailed.toSorted()).toEqual([inside, inside, partner, other]);
  expect(result.messages.filter(({ text }) => text === "Sent.")).toHaveLength(4);
});

test("a model bound to a provider's tool is refused before it is asked", async () => {
  const { guard } = office();
  const model = script();
  const guarded = guardModel(model.withConfig({ tools: [{ type: "web_search" }] }), { guard });
  await expect(guarded.invoke("Go.", thread)).rejects.toMatchObject({ code: "unsupported" });
  expect(model.calls).toEqual([]);
});
