import { describe, expect, test } from "vitest";
import { caller, setUp } from "../guard.test-helpers.ts";
import { memoryStore } from "../mod.ts";
import { ANY_ARGUMENTS } from "../template/hole.ts";

const ASK = "approval-required";

describe("a cap", () => {
  const policy = {
    sources: { prompt: "refund:a" },
    tools: { refund: { writes: "refund:{id}", cap: 2 }, agent: { isolate: true } },
  };
  const times = (count, one) => Promise.all(Array.from({ length: count }, (_, at) => one(at)));

  test("counts the calls that ran, in each conversation, until a reset", async () => {
    const { call, open, conversation } = setUp(policy);
    const got = [];
    for (const id of ["a", "b", "a", "a"]) got.push(await call("refund", { id }));
    expect(got).toEqual(["ran", "budget-exceeded", "ran", ASK]);
    const { reasons } = await conversation.check({ tool: "refund", args: { id: "a" } });
    expect(reasons).toMatchObject([{ code: "limit-exceeded" }]);
    expect(await open("two").call("refund", { id: "a" })).toBe("ran");
    await conversation.reset();
    expect(await call("refund", { id: "a" })).toBe("ran");
  });

  test("holds for calls at once, through several guards", async () => {
    const store = memoryStore();
    const got = await times(6, () => setUp(policy, { store }).call("refund", { id: "a" }));
    expect(got.sort()).toEqual([ASK, ASK, ASK, ASK, "ran", "ran"]);
  });

  test("asks for each further call", async () => {
    const asked = [];
    const approve = ({ summary }) => asked.push(summary) && { allow: true, scope: "conversation" };
    const { call } = setUp(policy, { approve });
    for (let made = 0; made < 4; made++) expect(await call("refund", { id: "a" })).toBe("ran");
    expect(asked).toEqual([1, 2].map(() => expect.stringContaining("a cap of 2 calls")));
  });

  test("is shared with isolated sub-agents, and goes into a fork", async () => {
    const { conversation, open } = setUp(policy);
    const got = await times(3, async () =>
      caller(await conversation.isolate()).call("refund", { id: "a" }),
    );
    expect(got.sort()).toEqual([ASK, "ran", "ran"]);
    await conversation.fork("two");
    expect(await open("two").call("refund", { id: "a" })).toBe(ASK);
  });

  test("is reported in shadow mode", async () => {
    const { run } = setUp(policy, { mode: "shadow" });
    const got = await times(3, async () => (await run("refund", { id: "a" })).decision.verdict);
    expect(got.sort()).toEqual(["allow", "allow", "ask"]);
  });

  test("keeps a provider's tool off offer", async () => {
    const { conversation } = setUp({ tools: { search: { cap: 5 } } });
    expect((await conversation.check({ tool: "search", args: ANY_ARGUMENTS })).verdict).toBe("ask");
  });
});
