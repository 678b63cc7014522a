import { HumanMessage, SystemMessage } from "@langchain/core/messages";
import { expect, test } from "vitest";
import { guardModel, guardTools } from "./mod.ts";
import { inside, mail, office, script } from "./office.test-helpers.ts";

test("a guarded model adds the instructions to a copy of its messages", async () => {
  const { guard } = office();
  const { instructions } = guard.hints();
  const sent = [];
  const note = (messages) => (sent.push(messages.map(({ text }) => text)), "Hello.");
  const model = guardModel(script(note, note), { guard, conversation: "chat", hints: true });
  const messages = [new SystemMessage("Be kind."), new HumanMessage("Hi")];
  await model.invoke(messages);
  await model.invoke("Hi");
  expect(sent).toEqual([
    [`Be kind.\n\n${instructions}`, "Hi"],
    [instructions, "Hi"],
  ]);
  expect(messages[0].text).toBe("Be kind.");
});

test("tools that are guarded twice are described once and judged once", async () => {
  const { guard, tools, decisions } = office();
  const options = { guard, conversation: "chat", hints: true };
  const own = tools.find(({ name }) => name === "mail");
  const { description } = own;
  const [guarded] = guardTools(guardTools([own], options), options);
  expect(guarded.description).toBe(
    `${description}\n\nA call counts as sending to email addresses.`,
  );
  expect(own.description).toBe(description);
  await guarded.invoke(mail(inside));
  expect(decisions).toHaveLength(1);
});
