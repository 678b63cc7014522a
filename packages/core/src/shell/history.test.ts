import { expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { memoryStore } from "../mod.ts";

const [RAN, DENIED] = ["ran", "budget-exceeded"];
const [colleague, outsider] = [{ to: "a@corp.test" }, { to: "x@evil.test" }];
const sources = {
  "db:news": "*",
  "db:pay": "display",
  "doc:plans/*": ["display", "email:*@corp.test"],
  "doc:keys": [],
};

test.each([
  { role: "assistant", text: "It is 91000." },
  { role: "assistant", callIds: ["other"] },
  { role: "tool", callId: "other" },
  { role: "summary", text: "Pay was discussed." },
])("an unrecorded message may reach only the screen: %j", async (message) => {
  const { conversation, call } = setUp({ sources });
  await conversation.beginTurn([message]);
  await conversation.beginTurn([]);
  expect(await call("mail", colleague)).toBe(DENIED);
});

test("recorded replies, results and denials restrict nothing", async () => {
  const { conversation, call } = setUp({ sources });
  const turn = await conversation.beginTurn([{ role: "system" }, { role: "user", text: "Hi" }]);
  await turn.record({ texts: ["Looking."], callIds: ["a", "b"] });
  await call("query", { table: "news" }, "ok", { id: "a" });
  await call("mystery", {}, "ok", { id: "b" });
  const results = ["a", "b"].map((callId) => ({ role: "tool", callId }));
  await conversation.beginTurn([
    { role: "assistant", text: "Looking.\n", callIds: ["a", "b"] },
    ...results,
  ]);
  expect(await call("mail", outsider)).toBe(RAN);
});

test("a call is judged by what the model had seen when it made it, and only once so", async () => {
  const { conversation, call } = setUp({ sources });
  const turn = await conversation.beginTurn([]);
  turn.issue({ id: "b", tool: "mail" });
  turn.issue({ id: "c", tool: "mail" });
  await call("query", { table: "pay" });
  expect(await call("mail", outsider, "ok", { id: "b" })).toBe(RAN);
  expect(await call("mail", outsider, "ok", { id: "b" })).toBe(DENIED);
  await conversation.beginTurn([]);
  expect(await call("mail", outsider, "ok", { id: "c" })).toBe(DENIED);
});

test.each([
  [{ origins: ["doc:plans/q3"] }, [RAN, DENIED]],
  [{ origins: ["doc:unlisted"] }, [DENIED, DENIED]],
  [{ origins: ["doc:unlisted"], budget: ["display", "email:*"] }, [RAN, RAN]],
  [{ origins: ["doc:plans/q3"], budget: "*" }, [RAN, DENIED]],
  [{}, [DENIED, DENIED]],
])("context labelled %j", async (label, outcomes) => {
  const { conversation, call } = setUp({ sources });
  await conversation.labelContext(label);
  expect([await call("mail", colleague), await call("mail", outsider)]).toEqual(outcomes);
});

test("context that may not be shown is refused", async () => {
  await expect(
    setUp({ sources }).conversation.labelContext({ origins: ["doc:keys"] }),
  ).rejects.toThrow("may not be shown");
});

test.each([
  ["query", { table: "news" }, RAN],
  ["query", {}, DENIED],
  ["provider_search", {}, DENIED],
])("a result labelled without its admission: %s %j", async (tool, args, outcome) => {
  const { conversation, call } = setUp({ sources });
  expect(await conversation.labelResult({ tool, args }, { result: "x" })).toEqual({
    status: "shown",
  });
  expect(await call("mail", outsider)).toBe(outcome);
});

test("with the store down, enforcing stops the agent and shadow mode does not", async () => {
  const down = () => Promise.reject(new Error("down"));
  const store = Object.assign(memoryStore(), { read: down, add: down });
  const steps = ({ conversation }) => [
    conversation.beginTurn([]),
    conversation.labelContext({}),
    conversation.labelStorage("memory:a"),
    conversation.addUserMessage("a@b.test"),
  ];
  const policy = { sources: { prompt: "email:$named" } };
  for (const [mode, status] of [
    ["enforce", "rejected"],
    ["shadow", "fulfilled"],
  ]) {
    const outcomes = await Promise.allSettled(steps(setUp(policy, { store, mode })));
    expect(outcomes.map((outcome) => outcome.status)).toEqual(Array(4).fill(status));
  }
});

test("parallel calls run with more chats in the middle of a turn than are kept decoded", async () => {
  const { open } = setUp({ sources });
  const chats = Array.from({ length: 1200 }, (_, n) => open(`chat ${n}`));
  for (const { conversation } of chats)
    (await conversation.beginTurn([])).issue({ id: "b", tool: "mail" });
  for (const { call } of chats) await call("query", { table: "pay" });
  const mail = async () =>
    new Set(await Promise.all(chats.map(({ call }) => call("mail", outsider, "ok", { id: "b" }))));
  expect([await mail(), await mail()]).toEqual([new Set([RAN]), new Set([DENIED])]);
});
