import { describe, expect, test } from "vitest";
import { auditHistory, judgeContext, mayAskModel, recordsOf } from "./context.ts";
import { answered, restrictedBy, seen, seenId } from "./facts.ts";
import { originsOf, source, stateOf } from "./inputs.test-helpers.ts";

const [open, secret, prompt] = [source("doc:open"), source("doc:secret", []), source("prompt", [])];

describe("context", () => {
  test("is barred by a source that the model may not see", () => {
    expect(judgeContext(stateOf(), [open, secret]).barredBy).toBe(secret);
    expect(judgeContext(stateOf(), [open, prompt])).toEqual({
      barredBy: undefined,
      isNews: true,
      facts: [open, prompt].map(restrictedBy),
    });
  });

  test("is news if any of it is", () => {
    const isNews = (...added) => judgeContext(stateOf([open]), added).isNews;
    expect([isNews(), isNews(open), isNews(open, source("doc:new"))]).toEqual([false, false, true]);
  });
});

describe("the history", () => {
  const audit = (...messages) => {
    const records = [seen(seenId.text("Done.")), seen(seenId.call("made")), ...answered("ended")];
    return auditHistory(stateOf(records), messages);
  };

  test.each([
    { role: "system", text: "Be brief." },
    { role: "user", text: "Hello." },
    { role: "assistant" },
    { role: "assistant", text: " \n" },
    { role: "assistant", text: " Done.\n", callIds: ["made", "ended"] },
    { role: "summary", text: "Done." },
    { role: "tool", callId: "ended" },
  ])("gains nothing by %j", (message) => {
    expect(audit(message)).toEqual([]);
  });

  test.each([
    { role: "assistant", text: "Other." },
    { role: "assistant", text: "made" },
    { role: "assistant", text: "Done.", callIds: ["made", "other"] },
    { role: "summary", text: "Other." },
    { role: "tool", callId: "made" },
  ])("has no record of %j", (message) => {
    expect(originsOf(audit(message, message))).toEqual([`unlabelled:${message.role}-message`]);
  });
});

test("no model runs in a child that holds what none may see", () => {
  const parent = { is: "parent", conversation: "elder" };
  expect(mayAskModel(stateOf([parent, open, secret]))).toBe(false);
  expect(mayAskModel(stateOf([parent, open, prompt]))).toBe(true);
  // As after a policy was tightened: the model has seen it already.
  expect(mayAskModel(stateOf([secret]))).toBe(true);
});

test.each([
  [{ role: "tool", callId: "a" }, [seenId.result("a")]],
  [{ role: "summary", text: "So far." }, [seenId.text("So far.")]],
  [{ role: "assistant", text: "Hi.", callIds: ["a"] }, [seenId.text("Hi."), seenId.call("a")]],
  [{ role: "assistant", text: "" }, []],
  [{ role: "system" }, []],
])("%j is put on record by its own ids", (message, ids) => {
  expect(recordsOf(message)).toEqual(ids.map(seen));
  expect(auditHistory(stateOf(recordsOf(message)), [message])).toEqual([]);
});
