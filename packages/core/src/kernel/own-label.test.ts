import { expect, test } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { memoryStore } from "../mod.ts";

const policy = { sources: { "db:*": ["display", "file:*", "email:$named"], "file:*": "*" } };
const [ann, draft] = ["ann@partner.example", { path: "/srv/drafts/a.md" }];

async function drafted(store = memoryStore()) {
  const world = setUp(policy, { store });
  await world.call("query", { table: "offer" });
  await world.call("write", draft);
  return world;
}

async function mailsAfterReading({ call, conversation }) {
  await call("query", { table: "offer" });
  await call("read", draft);
  await conversation.addUserMessage(`Mail it to ${ann}.`);
  expect(await call("mail", { to: "eve@out.example" })).toBe("budget-exceeded");
  return [await call("mail", { to: ann }), await call("mail", { to: ann, attach: draft.path })];
}

test("a conversation's own draft freezes nothing for it, also after a restart", async () => {
  const store = memoryStore();
  await drafted(store);
  expect(await mailsAfterReading(setUp(policy, { store }))).toEqual(["ran", "ran"]);
});

const frozen = ["budget-exceeded", "budget-exceeded"];

test("it stays frozen for another conversation that has read and written the same", async () => {
  const other = (await drafted()).open("two");
  await other.call("query", { table: "offer" });
  await other.call("write", draft);
  expect(await mailsAfterReading(other)).toEqual(frozen);
});

test("it stays frozen after a reset", async () => {
  const world = await drafted();
  await world.conversation.reset();
  expect(await mailsAfterReading(world)).toEqual(frozen);
});
