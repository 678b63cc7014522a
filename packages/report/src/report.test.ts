import { expect, test } from "vitest";
import { recording } from "./decisions.test-helpers.ts";
import * as graph from "./graph/mod.ts";
import * as report from "./mod.ts";

const { renderReport } = report;
const textOf = (html) => html.slice(html.indexOf("<main")).replace(/(<[^>]*>| )+/g, " ");

test("exports", () => {
  expect(Object.keys(report)).toEqual(["renderReport"]);
  expect(Object.keys(graph).sort()).toEqual([
    "describeState",
    "drawLineage",
    "lineageGraph",
    "lineageStyles",
    "traceCalls",
  ]);
});

test("a call counts once, however many records it has", async () => {
  const { decisions, run, askAndAnswer } = recording();
  await run("read", { name: "open/a" }, "quiet");
  await run("read", { name: "hr/pay" });
  await askAndAnswer("a@corp.example", true);
  await run("send", { to: "eve@out.example" });
  await run("ticket", {});
  const text = textOf(renderReport(decisions));
  expect(text).toContain("Conversations 2 Allowed 2 Asked a person 1 Blocked or withheld 2");
  expect(text).toContain("doc:hr/* budget-exceeded 1 1 1 send");
  expect(text).toContain("ticket:* result-withheld 1 0 1 ticket");
  expect(text).toContain("approved by kim");
  expect(text).toMatch(/chat 4 calls 1 blocked 1 result withheld .* quiet 1 call /);
});

test("a refusal on the spot counts once, for the rule that asked", async () => {
  const { decisions, run } = recording({ approve: () => ({ allow: false }) });
  await run("read", { name: "hr/pay" });
  await run("send", { to: "a@corp.example" });
  expect(textOf(renderReport(decisions))).toContain(
    "Destinations doc:hr/* budget-exceeded 0 1 1 send email:a@corp.example Conversations",
  );
});

test("in shadow mode, a stopped call's result neither counts nor hides the reason", async () => {
  const { decisions, run } = recording({ mode: "shadow" });
  await run("read", { name: "keys/root" });
  const text = textOf(renderReport(decisions));
  expect(text).toContain("doc:keys/* not-displayable 1 0 1 read");
  expect(text).not.toContain("result-withheld");
});

test("every text from a log is escaped, and its hidden characters spelled out", async () => {
  const { decisions, run } = recording();
  await run("read", { name: "hr/pay" });
  await run("send", { to: "eve@out.example" });
  const fixed = ["phase", "verdict", "outcome"];
  const edited = JSON.parse(JSON.stringify(decisions), (key, value) =>
    typeof value === "string" && !fixed.includes(key) ? `${value}"><evil>\u202e` : value,
  );
  const html = renderReport(edited, { title: "<evil>", warnings: ["<evil>"] });
  expect(html).not.toMatch(/<evil|\u202e|pay">/);
  expect(html).toContain("doc:hr/pay&#34;&#62;&#60;evil&#62;\\u{202e}");
});

test("it says when it is empty, in shadow mode, or cut short", async () => {
  expect(renderReport([])).toContain("There are no decisions to show.");
  const { decisions, run } = recording({ mode: "shadow" });
  for (let index = 0; index < 202; index++) await run("read", { name: "hr/pay" }, `c${index}`);
  await run("send", { to: "eve@out.example" }, "c201");
  const text = textOf(renderReport(decisions));
  expect(text).toContain("Shadow mode: nothing was enforced for 203 calls.");
  expect(text).toContain("Conversations c201 2 calls 1 would block");
  expect(text).toContain("Left out: 2 conversations");
});

test("times are shown in UTC, whatever zone a record names", async () => {
  const { decisions, run } = recording();
  await run("read", { name: "open/a" });
  const times = ["2026-03-01T16:00:00.5+05:30", "2026-03-01T09:00:00-0500"];
  const html = renderReport(times.map((time) => ({ ...decisions[0], time })));
  expect(html).toContain("2026-03-01 10:30:00 to 2026-03-01 14:00:00 UTC");
});

test("a mixed log says which calls shadow mode let through, and counts them apart", async () => {
  const [shadow, enforce] = [recording({ mode: "shadow" }), recording()];
  for (const { run } of [shadow, enforce]) {
    await run("read", { name: "hr/pay" });
    await run("send", { to: "eve@out.example" });
  }
  await shadow.run("send", { to: "a@corp.example" });
  await enforce.guard.conversation("chat").admit({ tool: "send", args: { to: "a@corp.example" } });
  const text = textOf(renderReport([...shadow.decisions, ...enforce.decisions]));
  expect(text).toContain("on for 3 of 6 calls. The policy was enforced for the other 3.");
  expect(text).toContain(
    "Asked a person 0 Stopped, with nobody to ask 1 Blocked or withheld 1 Would have been stopped 2",
  );
});

test("a reset begins a new timeline, unless it failed", async () => {
  const { guard, decisions, run } = recording({ onAction: (one) => decisions.push(one) });
  await run("read", { name: "hr/old" });
  await guard.conversation("chat").reset({ by: "kim" });
  await run("read", { name: "hr/pay" });
  await run("send", { to: "eve@out.example" });
  const text = textOf(renderReport(() => decisions));
  expect(text).toContain("Reset the conversation &#34;chat&#34; kim");
  expect(text).toMatch(
    /chat after it was reset at \S+ \S+ 2 calls 1 blocked .* chat until it was reset at \S+ \S+ 1 call /,
  );
  const failed = { ...decisions[1], id: "x", outcome: "failed", follows: decisions[1].id };
  expect(textOf(renderReport(decisions.toSpliced(2, 0, failed)))).toContain("chat 3 calls");
});

test("the destination that was refused is never folded away", async () => {
  const { decisions, run } = recording();
  await run("read", { name: "team/plan" });
  await run("send", {
    to: [..."abcdef"].map((one) => `${one}@corp.example`).concat("z@out.example"),
  });
  expect(textOf(renderReport(decisions))).toMatch(
    / to email:z@out.example .* 2 other destinations/,
  );
});

test("the table says when the records name only some of a call's destinations", async () => {
  const { decisions, run } = recording();
  await run("read", { name: "hr/pay" });
  await run("send", { to: "eve@out.example" });
  expect(renderReport(decisions)).not.toContain("may be missing");
  await run("send", { to: Array.from({ length: 60 }, (_, at) => `u${at}@out.example`) });
  const text = textOf(renderReport(decisions));
  expect(text).toContain(`at most ${decisions.at(-1).reasons.length} reasons`);
  expect(text).toMatch(/may be missing for 1 call.*55 other destinations.*Left out: 10 dest/);
});

test("a long log is counted whole, and an answer that comes much later joins its request", async () => {
  const { guard, decisions, run } = recording();
  await run("read", { name: "hr/pay" });
  const { request } = await run("send", { to: "a@corp.example" });
  await guard.approvals.answer(request.id, { allow: true });
  await run("send", { to: "a@corp.example" });
  const [read] = decisions;
  const others = Array.from({ length: 5000 }, (_, at) => ({
    ...read,
    id: `${at}`,
    conversation: "b",
  }));
  const text = textOf(renderReport(() => decisions.toSpliced(2, 0, ...others)));
  expect(text).toContain("Allowed 5,001 Asked a person 1 ");
  expect(text).toContain("Left out: 4,800 calls.");
  expect(text).toContain("Left out: 4,976 calls.");
});
