import { RunnableLambda } from "@langchain/core/runnables";
import { expect, test, vi } from "vitest";
import { z } from "zod";
import * as adapter from "./mod.ts";
import { inside, mail, office, outside, read, secret, thread } from "./office.test-helpers.ts";

const { guardTools } = adapter;

test("exports", () => {
  expect(Object.keys(adapter).sort()).toEqual([
    "ChainCapsError",
    "GuardedToolNode",
    "createGuard",
    "definePolicy",
    "guardMiddleware",
    "guardModel",
    "guardReply",
    "guardRetriever",
    "guardSummarization",
    "guardTools",
    "isChainCapsError",
    "loadPolicy",
    "manifestsOf",
    "memoryStore",
    "parsePolicy",
    "pendingApprovals",
    "replyFilter",
    "resumeWith",
    "revealTool",
    "withManifest",
  ]);
});

test("every entrance of a tool is guarded", async () => {
  const { guard, tools, mailed } = office();
  const [reader, mailer] = guardTools(tools, { guard, conversation: "chat" });
  expect(await reader.invoke({ name: "salaries" })).toBe(secret);

  const args = { to: outside, body: secret };
  for (const enter of [
    () => mailer.invoke(args),
    () => mailer.call(args),
    () => mailer.func(args),
    () => mailer.batch([args]),
    () => mailer.stream(args),
    () => mailer.withConfig({ tags: ["a"] }).invoke(args),
  ]) {
    await expect(enter()).rejects.toMatchObject({ code: "budget-exceeded" });
  }
  expect(await mailer.invoke(mail(outside))).toMatchObject({ status: "error" });
  expect(await mailer.invoke(mail(inside))).toMatchObject({ content: "Sent." });
  expect(mailed).toEqual([inside]);
});

test("so is every entrance of a runnable that serves as a tool", async () => {
  const { guard } = office();
  const run = vi.fn();
  const schema = z.object({ to: z.string() });
  const [mailer] = guardTools([RunnableLambda.from(run).asTool({ name: "mail", schema })], {
    guard,
    conversation: "chat",
  });
  await guard.conversation("chat").labelContext({ origins: ["doc:salaries"] });
  for (const enter of [
    (args) => mailer.invoke(args),
    (args) => mailer.batch([args]),
    (args) => mailer.stream(args),
    (args) => mailer.withConfig({ tags: ["a"] }).invoke(args),
  ]) {
    await expect(enter({ to: outside })).rejects.toMatchObject({ code: "budget-exceeded" });
    expect(run).not.toHaveBeenCalled();
    await enter({ to: inside });
    expect(run).toHaveBeenCalledOnce();
    run.mockClear();
  }
});

test("each thread has its own budget, and none is an error", async () => {
  const { guard, tools, mailed } = office();
  const [reader, mailer] = guardTools(tools, { guard });
  await reader.invoke(read(), thread);
  await mailer.invoke(mail(outside), thread);
  await expect(mailer.invoke(mail(outside))).rejects.toMatchObject({
    code: "missing-conversation",
  });
  expect(mailed).toEqual([]);
  await mailer.invoke(mail(outside), { configurable: { thread_id: "other" } });
  expect(mailed).toEqual([outside]);
});

test("tools with no manifest are listed", () => {
  const onUnguarded = vi.fn();
  const guard = adapter.createGuard({ policy: { version: 1, tools: { read: {} } } });
  guardTools(office().tools, { guard, onUnguarded });
  expect(onUnguarded.mock.calls).toEqual([[["mail"]]]);
});
