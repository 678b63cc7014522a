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
