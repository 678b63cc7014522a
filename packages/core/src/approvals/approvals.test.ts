import { afterEach, expect, test, vi } from "vitest";
import { setUp } from "../guard.test-helpers.ts";
import { limits, memoryStore } from "../mod.ts";

const policy = { sources: { "db:*": { allow: "display", ask: "email:*@corp.test" } } };
const args = { to: "Ann <A@corp.test>", body: "CANARY" };
const paused = { id: "call-1", pause: true };

async function asked(options = {}, admit = paused) {
  const store = memoryStore();
  const guard = setUp(policy, { store, ...options });
  await guard.call("query", { table: "pay" });
  const { request } = await guard.run("mail", args, "ok", admit);
  const answer = (more = {}) => guard.guard.approvals.answer(request.id, { allow: true, ...more });
  return {
    ...guard,
    store,
    request,
    answer,
    resume: (more = {}) => guard.run("mail", args, "ok", { ...admit, ...more }),
  };
}

afterEach(() => vi.useRealTimers());

test("with nobody to ask, ask is a denial", async () => {
  const { guard, call } = setUp(policy);
  await call("query", { table: "pay" });
  expect(await call("mail", args)).toBe("approval-required");
  expect(await guard.approvals.pending()).toEqual([]);
});

test("the approver sees the destination, the sources and the real arguments", async () => {
  const { run } = await asked();
  const { request } = await run(
    "mail",
    { ...args, body: `hi${" ".repeat(90)}\u202e\n91000` },
    "ok",
    { pause: true },
  );
  expect(request.summary).toMatchInlineSnapshot(`
    "Allow mail to write to email:a@corp.test?
    Data at stake: db:pay
    Arguments: {"body":"hi\\{90 spaces}\\u{202e}\\n91000","to":"Ann <A@corp.test>"}"
  `);
});

test("an approval runs its call once, however many race for it, and leaves no arguments behind", async () => {
  const { answer, resume, store, decisions } = await asked();
  await answer({ approver: "ann" });
  const outcomes = await Promise.all(Array.from({ length: 100 }, () => resume()));
  expect(outcomes.filter(({ ran }) => ran)).toHaveLength(1);
  expect((await resume()).decision.code).toBe("approval-invalid");
  expect(decisions.find(({ approval }) => approval?.scope)).toMatchObject({
    verdict: "ask",
    executed: true,
    approval: { approver: "ann" },
  });
  expect(
    JSON.stringify([...(await store.list("conversation:one")), await store.read("one")]),
  ).not.toContain("CANARY");
  await expect(answer()).rejects.toThrow("no such open request");
});

test("it is bound to the conversation, the call, the arguments and the lineage", async () => {
  const { answer, resume, run, call, open } = await asked();
  const { token } = await answer();
  const other = open("two");
  await other.call("query", { table: "pay" });
  expect((await other.run("mail", args, "ok", { ...paused, token })).ran).toBe(false);
  expect((await resume({ id: "call-2", token })).ran).toBe(false);
  expect(
    (await run("mail", { ...args, body: "other", approved: true, token }, "ok", paused)).ran,
  ).toBe(false);
  expect(
    (await resume({ token: token.replace(/.$/, (last) => (last === "0" ? "1" : "0")) })).ran,
  ).toBe(false);
  await call("query", { table: "more" });
  expect((await resume()).status).toBe("paused");
});

test("it expires, and needs the guard's key", async () => {
  const { answer, resume, store } = await asked({ approvalKey: "sixteen bytes or more" });
  await answer();
  const stranger = setUp(policy, { store, approvalKey: "another sixteen bytes" });
  expect(await stranger.call("mail", args, "ok", { id: paused.id })).toBe("approval-invalid");
  vi.useFakeTimers({ now: Date.now() + 3_600_001, toFake: ["Date"] });
  expect((await resume()).ran).toBe(false);
});

test("a refusal holds after a restart, even if the policy would now allow the call", async () => {
  const { answer, store } = await asked();
  await answer({ allow: "yes" });
  expect(await setUp({ sources: { "*": "*" } }, { store }).call("mail", args, "ok", paused)).toBe(
    "approval-refused",
  );
});

test("an answer for another conversation's request is refused", async () => {
  const { guard, request } = await asked();
  await expect(
    guard.approvals.answer(request.id, { allow: true }, { conversation: "two" }),
  ).rejects.toThrow("no such");
  expect(await guard.approvals.pending("one")).toEqual([request]);
});

test.each([0, limits.originsPerRule, limits.namedOriginsPerRule + 1])(
  "a grant covers this destination for these sources (after %i reads)",
  async (reads) => {
    const approve = vi.fn(() => ({ allow: true, scope: "conversation" }));
    const { call } = setUp(policy, { approve });
    for (let n = 0; n <= reads; n++) await call("query", { table: `t${n}` });
    const asksAfter = async (to) => [await call("mail", { to }), approve.mock.calls.length];
    expect(await asksAfter("a@corp.test")).toEqual(["ran", 1]);
    expect(await asksAfter("A@corp.test")).toEqual(["ran", 1]);
    expect(await asksAfter("b@corp.test")).toEqual(["ran", 2]);
    expect(await asksAfter("x@evil.test")).toEqual(["budget-exceeded", 2]);
    await call("query", { table: "new" });
    expect(await asksAfter("a@corp.test")).toEqual(["ran", 3]);
  },
);

test("the status lists a grant until a later read closes its destination", async () => {
  const sources = { ...policy.sources, "db:staff": ["display", "email:*@corp.test"] };
  const approve = () => ({ allow: true, scope: "conversation" });
  const { call, conversation } = setUp({ sources }, { approve });
  await call("query", { table: "pay" });
  await call("mail", args);
  await call("query", { table: "staff" });
  expect((await conversation.status()).grants).toEqual(["email:a@corp.test"]);
  await call("query", { table: "new" });
  expect((await conversation.status()).grants).toEqual([]);
});

test.each([
  [() => false, "approval-refused"],
  [() => ({}), "approval-refused"],
  [() => Promise.reject(new Error("closed")), "guard-error"],
])("a callback that does not say yes denies: %#", async (approve, code) => {
  const { call } = setUp(policy, { approve });
  await call("query", { table: "pay" });
  expect(await call("mail", args)).toBe(code);
});
