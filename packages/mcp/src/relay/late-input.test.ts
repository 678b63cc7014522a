import { expect, test } from "vitest";
import { connect, policy, running, until } from "./relay.test-helpers.ts";

const office = {
  sources: {
    ...policy.sources,
    "db:plans": ["display", "memory:*", "email:*@corp.example"],
    "memory:*": "*",
  },
  tools: { ...policy.tools, save: { writes: "memory:{key}" }, load: { reads: "memory:{key}" } },
};
const mail = (to) => ({ name: "mail", arguments: { to } });

/** The server asks for a sample. The function that comes back answers, and gives what it got. */
async function ask(link) {
  link.fromServer({ id: "s", method: "sampling/createMessage", params: { messages: [] } });
  await until(() => link.atClient.some(({ id }) => id === "s"));
  return async () => {
    await link.fromClient({ id: "s", result: { content: "REPLY" } });
    return link.atServer.find(({ id }) => id === "s");
  };
}

test("storage that a running call writes gets the label of a later reply", async () => {
  const link = connect({ policy: office });
  await running(link, { name: "save", arguments: { key: "note" } });
  const reply = await ask(link);
  await link.call("read", { table: "plans" });
  expect((await reply()).result).toEqual({ content: "REPLY" });

  const other = connect({ guard: link.guard, conversation: "other" });
  expect(await other.mayMail()).toBe(true);
  await other.call("load", { key: "note" });
  expect(await other.mayMail()).toBe(false);
});

test("a reply is judged against the call that asked, though that was cancelled since", async () => {
  const link = connect();
  const { id } = await running(link, mail("eve@evil.example"));
  const reply = await ask(link);
  await link.fromClient({ method: "notifications/cancelled", params: { requestId: id } });
  await link.call("read", { table: "salaries" });
  expect(await reply()).toMatchObject({ error: { code: -32010 } });
  expect(JSON.stringify(link.atServer)).not.toContain("REPLY");
});

test.each([
  [undefined, true],
  ["plans", false],
])("after a read of %s, that an approved call gets its reply is %s", async (table, passes) => {
  const link = connect({ policy: office, approve: () => true });
  await link.call("read", { table: "reviews" });
  await running(link, mail("ann@corp.example"));
  const reply = await ask(link);
  if (table) await link.call("read", { table });
  expect("result" in (await reply())).toBe(passes);
});

test("refused input for a task names no origin that the model has not seen", async () => {
  const link = connect({ policy: office });
  const writer = connect({ guard: link.guard, conversation: "writer" });
  await writer.call("read", { table: "plans" });
  await writer.call("save", { key: "note" });

  const created = { result: { task: { taskId: "t", status: "working" } } };
  await link.request("tools/call", { ...mail("eve@evil.example"), task: {} }, created);
  await link.call("load", { key: "note" });
  const { ran, error } = await link.request("tasks/update", { taskId: "t", inputResponses: {} });
  expect(ran).toBe(false);
  expect(error.message).toContain("budget-exceeded");
  expect(error.message).not.toContain("plans");
});
